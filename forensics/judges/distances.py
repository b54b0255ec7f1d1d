"""Distances by one matrix product. SciPy's are slower, and slow to import for one prediction."""

import numpy as np


def squared_distances(these: np.ndarray, those: np.ndarray, dtype: type = float) -> np.ndarray:
    these, those = these.astype(dtype, copy=False), those.astype(dtype, copy=False)
    squares = these @ (-2 * those.T)
    squares += (these * these).sum(axis=1)[:, None]
    squares += (those * those).sum(axis=1)
    return np.maximum(squares, 0, out=squares)
