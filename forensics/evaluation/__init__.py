"""Metrics, and the trials and comparisons that they score."""
