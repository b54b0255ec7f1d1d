"""Standardise and reduce features, a block at a time."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace

import dask.array as da
import numpy as np
from dask_ml.decomposition import IncrementalPCA
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import StandardScaler

from forensics.judges.pipeline import export
from forensics.judges.pipeline.steps import Affine, Rbf, Step, transform
from forensics.recipes.recipe import Reduction

# Exact kernel methods hold a matrix of this many rows squared.
EXACT_KERNEL_ROWS = 6000
_LANDMARKS = 1000
_EXPANDED_BLOCK_ROWS = 4000


def lazily_transformed(steps: Sequence[Step], values: da.Array) -> da.Array:
    width = transform(steps, np.zeros((1, values.shape[1]), np.float32)).shape[1]
    if any(isinstance(step, Rbf) for step in steps):
        values = values.rechunk((tuple(_split_evenly(values.chunks[0])), -1))
    return values.map_blocks(
        _Transform(steps), chunks=(values.chunks[0], (width,)), meta=np.empty((0, 0))
    )


class _Transform:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps

    def __call__(self, block: np.ndarray) -> np.ndarray:
        return transform(self.steps, block)


def _split_evenly(sizes: Sequence[int]) -> Iterator[int]:
    for size in sizes:
        yield from map(len, np.array_split(np.empty(size, bool), -(-size // _EXPANDED_BLOCK_ROWS)))


def _fit_scaler(values: da.Array) -> list[Step]:
    # Not dask-ml's scaler, which turns a constant column into ±1.
    scaler = StandardScaler()
    for block in values.blocks:
        scaler.partial_fit(block.compute().astype(np.float64))
    return export.scaler_steps(scaler)


def fit_pca(values: da.Array, reduction: Reduction) -> list[Step]:
    # Every component is kept until the end, so the result is exact and not an approximation.
    incremental = IncrementalPCA(svd_solver="full")
    for block in values.blocks:
        incremental.partial_fit(block.persist())
    shares = np.asarray(incremental.explained_variance_ratio_)
    enough = np.searchsorted(np.cumsum(shares), 1 - (reduction.error or 0)) + 1
    count = int(min(reduction.components or enough, len(shares)))
    axes = np.array(incremental.components_)[:count]
    largest = axes[np.arange(count), np.abs(axes).argmax(axis=1)]
    axes *= np.sign(largest)[:, None]
    return export.pca_steps(SimpleNamespace(components_=axes, mean_=np.asarray(incremental.mean_)))


def fit_landmarks(sample: np.ndarray, gamma: float, seed: int) -> list[Step]:
    nystroem = Nystroem(gamma=gamma, n_components=min(_LANDMARKS, len(sample)), random_state=seed)
    return export.nystroem_steps(nystroem.fit(sample))


def _fit_reduction(
    reduction: Reduction, steps: list[Step], values: da.Array, sample: np.ndarray, seed: int
) -> list[Step]:
    if reduction.method == "kpca":
        scaled, gamma = transform(steps, sample), 1 / sample.shape[1]
        if values.shape[0] <= EXACT_KERNEL_ROWS:
            exact = KernelPCA(reduction.components, kernel="rbf", gamma=gamma, eigen_solver="dense")
            return [*steps, *export.kernel_pca_steps(exact.fit(scaled))]
        steps = [*steps, *fit_landmarks(scaled, gamma, seed)]
    if reduction.method == "none":
        return steps
    return [*steps, *fit_pca(lazily_transformed(steps, values), reduction)]


def fit_reductions(
    wanted: Sequence[Reduction], values: da.Array, sample: np.ndarray, seed: int
) -> Iterator[tuple[Reduction, list[Step]]]:
    """Each reduction's steps up to the classifier; its sizes share one fit.

    `sample` is all of `values`, where that fits in memory.
    """
    scaling = _fit_scaler(values)
    fitted: dict[tuple[str, float | None], list[Step]] = {}
    for reduction in sorted(dict.fromkeys(wanted), key=lambda each: -(each.components or 0)):
        family = reduction.method, reduction.error
        if family not in fitted:
            fitted[family] = _fit_reduction(reduction, scaling, values, sample, seed)
        *steps, last = fitted[family]
        kept = last.first(reduction.components) if isinstance(last, Affine) else last
        yield reduction, [*steps, kept]
