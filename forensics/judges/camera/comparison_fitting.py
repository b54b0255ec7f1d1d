"""Plan the fitting of a comparison on the cluster. Only sums of rows ever leave a worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.delayed import Delayed

from forensics.judges.camera.calibration import Weights
from forensics.judges.camera.comparison import (
    CODECS,
    GRIDLESS,
    HEVC,
    Comparison,
    References,
    codecs_of,
)
from forensics.judges.camera.frames import Frames
from forensics.judges.camera.hevc import HevcDetector
from forensics.judges.camera.moments import Means
from forensics.judges.camera.panel import Panel
from forensics.judges.camera.panel_fitting import Sums, planned_panel, planned_total
from forensics.judges.camera.priors import Priors

_FEWEST_PHOTOS = 3


@dataclass(frozen=True)
class Lessons:
    """A row for each training picture."""

    values: da.Array
    labels: np.ndarray  # positions among the judge's
    photos: np.ndarray
    variants: np.ndarray
    groups: np.ndarray  # a label with one group has one for each photo
    unaltered: str  # the variant that shows how each photo was saved
    names: tuple[str, ...]  # by label
    makers: tuple[str, ...]

    def blockwise(
        self, work: Callable[..., Any], chosen: np.ndarray, *columns: np.ndarray, **shared: Any
    ) -> Iterator[Delayed]:
        """`work` on each block of the chosen rows, with those rows of the columns."""
        positions = np.flatnonzero(chosen)
        if len(positions):
            part = self.values[positions]
            blocks = part.to_delayed(optimize_graph=False).ravel()
            for block, at in zip(
                blocks, np.split(positions, np.cumsum(part.chunks[0])), strict=False
            ):
                yield dask.delayed(work)(block, *(column[at] for column in columns), **shared)


def _codecs(values: np.ndarray, detector: HevcDetector) -> np.ndarray:
    frames = Frames.of(values)
    return codecs_of(frames, detector.read(frames)[0])


def _sums(values: np.ndarray, references: np.ndarray, has_table: np.ndarray) -> Sums:
    return Sums.of(Frames.of(values).pictures, references, has_table)


def _looks(values: np.ndarray, references: np.ndarray, detector: HevcDetector, count: int) -> Means:
    frames = Frames.of(values)
    return Means.of(np.hstack([detector.read(frames)[1], frames.grains]), references, count)


def _comparison(references: References, priors: Priors, panel: Panel, looks: Means) -> Comparison:
    views = priors.of_jpeg.aimed_at(looks), priors.of_hevc.aimed_at(looks)
    return Comparison(references, priors.detector, panel, Weights(), *views)


class Planner:
    """Sums each fold's rows once, for comparisons that learn from any of the folds."""

    def __init__(self, lessons: Lessons, folds: np.ndarray, priors: Priors, seed: int) -> None:
        self.lessons, self.folds, self.seed = lessons, folds, seed
        self.priors = dask.delayed(priors, traverse=False)
        self.is_unaltered = lessons.variants == lessons.unaltered
        found = lessons.blockwise(_codecs, self.is_unaltered, detector=self.priors.detector)
        photos, labels = lessons.photos[self.is_unaltered], lessons.labels[self.is_unaltered]
        codecs = np.zeros(lessons.photos.max() + 1, int)
        codecs[photos] = np.concatenate(dask.compute(*found))
        counts = np.zeros((len(lessons.names), CODECS), int)
        np.add.at(counts, (labels, codecs[photos]), 1)
        usual = counts.argmax(axis=1)
        # Among a label's JPEGs or HEICs, a gridless photo is one whose codec left too faint a mark.
        codecs[photos] = np.where(codecs[photos] == GRIDLESS, usual[labels], codecs[photos])
        pairs, self.row_references = np.unique(
            lessons.labels * CODECS + codecs[lessons.photos], return_inverse=True
        )
        named = [
            maker or f"\n{name}" for name, maker in zip(lessons.names, lessons.makers, strict=True)
        ]
        (labels, codecs), makers = (
            np.divmod(pairs, CODECS),
            np.unique(named, return_inverse=True)[1],
        )
        is_solid = (counts[labels, codecs] >= _FEWEST_PHOTOS) | (codecs == usual[labels])
        self.references = References(labels, codecs, is_solid, makers[labels])

    @cached_property
    def _sums(self) -> dict[tuple[str, int], Delayed]:
        has_table, sums = self.references.codecs != HEVC, {}
        for variant in np.unique(self.lessons.variants).tolist():
            own = self.lessons.variants == variant
            for fold in np.unique(self.folds[own]).tolist():
                chosen = own & (self.folds == fold)
                parts = self.lessons.blockwise(
                    _sums, chosen, self.row_references, has_table=has_table
                )
                sums[variant, fold] = planned_total(list(parts))
        return sums

    def comparison(self, without: int | None = None) -> Delayed:
        """A `Comparison` that has learnt from every fold but one."""
        parts: dict[str, list[Delayed]] = {}
        for (variant, fold), sums in self._sums.items():
            if fold != without:
                parts.setdefault(variant, []).append(sums)
        totals = {variant: planned_total(each) for variant, each in parts.items()}
        looks = self.lessons.blockwise(
            _looks,
            self.is_unaltered & (self.folds != without),
            self.row_references,
            detector=self.priors.detector,
            count=len(self.references.labels),
        )
        panel = planned_panel(totals, self.lessons.unaltered, self.seed)
        return dask.delayed(_comparison)(
            self.references, self.priors, panel, planned_total(list(looks))
        )
