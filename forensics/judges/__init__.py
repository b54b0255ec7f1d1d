"""Judges: the fitted parts that turn rows of features into verdicts."""
