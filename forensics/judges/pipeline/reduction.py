"""Standardise and reduce features, a block at a time. The fitted steps are plain scikit-learn."""

from collections.abc import Iterator, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask_ml.decomposition import IncrementalPCA
from sklearn.decomposition import PCA, KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import StandardScaler

from forensics.judges.pipeline.judge import transform
from forensics.recipes.recipe import Reduction

# Exact kernel methods hold a matrix of this many rows squared.
EXACT_KERNEL_ROWS = 6000
_LANDMARKS = 1000
_EXPANDED_BLOCK_ROWS = 4000


def lazily_transformed(steps: Sequence[Any], values: da.Array) -> da.Array:
    width = transform(steps, np.zeros((1, values.shape[1]), np.float32)).shape[1]
    if any(isinstance(step, Nystroem | KernelPCA) for step in steps):
        values = values.rechunk((tuple(_split_evenly(values.chunks[0])), -1))
    return values.map_blocks(
        _Transform(steps), chunks=(values.chunks[0], (width,)), meta=np.empty((0, 0))
    )


class _Transform:
    def __init__(self, steps: Sequence[Any]) -> None:
        self.steps = steps

    def __call__(self, block: np.ndarray) -> np.ndarray:
        return transform(self.steps, block)


def _split_evenly(sizes: Sequence[int]) -> Iterator[int]:
    for size in sizes:
        yield from map(len, np.array_split(np.empty(size, bool), -(-size // _EXPANDED_BLOCK_ROWS)))


def fit_scaler(values: da.Array) -> StandardScaler:
    # Not dask-ml's scaler, which turns a constant column into ±1.
    scaler = StandardScaler()
    for block in values.blocks:
        scaler.partial_fit(block.compute().astype(np.float64))
    return scaler


def fit_pca(values: da.Array, reduction: Reduction) -> PCA:
    # Every component is kept until the end, so the result is exact and not an approximation.
    incremental = IncrementalPCA(svd_solver="full")
    for block in values.blocks:
        incremental.partial_fit(block.persist())
    shares = np.asarray(incremental.explained_variance_ratio_)
    enough = np.searchsorted(np.cumsum(shares), 1 - (reduction.error or 0)) + 1
    count = int(min(reduction.components or enough, len(shares)))
    axes = np.array(incremental.components_)[:count]
    largest = axes[np.arange(count), np.abs(axes).argmax(axis=1)]
    pca = PCA(count)
    pca.components_ = axes * np.sign(largest)[:, None]
    pca.mean_ = np.asarray(incremental.mean_)
    pca.explained_variance_ = np.asarray(incremental.explained_variance_)[:count]
    pca.n_components_, pca.n_features_in_ = axes.shape
    return pca


def fit_landmarks(sample: np.ndarray, gamma: float, seed: int) -> Nystroem:
    landmarks = min(_LANDMARKS, len(sample))
    return Nystroem(gamma=gamma, n_components=landmarks, random_state=seed).fit(sample)


def fit_reduction(
    reduction: Reduction, scaler: StandardScaler, values: da.Array, sample: np.ndarray, seed: int
) -> list[Any]:
    """The steps up to the classifier. `sample` is all of `values`, where that fits in memory."""
    if reduction.method == "none":
        return [scaler]
    steps = [scaler]
    if reduction.method == "kpca":
        scaled, gamma = transform(steps, sample), 1 / sample.shape[1]
        if values.shape[0] <= EXACT_KERNEL_ROWS:
            exact = KernelPCA(reduction.components, kernel="rbf", gamma=gamma, eigen_solver="dense")
            return [scaler, exact.fit(scaled)]
        steps.append(fit_landmarks(scaled, gamma, seed))
    return [*steps, fit_pca(lazily_transformed(steps, values), reduction)]
