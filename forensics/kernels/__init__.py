"""Numba kernels that the cues and the feature sets share."""
