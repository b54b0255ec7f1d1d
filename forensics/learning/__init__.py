"""Splits, recipes, judges, metrics and the model folder."""
