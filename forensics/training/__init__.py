"""Fit a recipe on one side of a split, and measure it on the other."""
