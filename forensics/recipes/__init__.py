"""Recipes, and the TOML files of the named ones."""
