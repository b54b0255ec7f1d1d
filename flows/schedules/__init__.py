"""Serving flows on a schedule."""
