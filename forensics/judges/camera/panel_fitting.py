"""Fit a panel from sums, so that it learns from any number of rows."""

import functools
import itertools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import dask
import numpy as np
from dask.delayed import Delayed

from forensics.features.traces import PARTS
from forensics.features.traces.statistics import SPECTRA
from forensics.judges.camera.discriminant import Discriminant, Whitening
from forensics.judges.camera.moments import Moments
from forensics.judges.camera.panel import Expert, Panel
from forensics.judges.camera.patterns import PatternTemplates
from forensics.judges.camera.pictures import Pictures, statistics_of
from forensics.judges.camera.tables import SeenTables, TableBook

_HISTORY = PARTS["history"].stop
_STATISTICS = slice(_HISTORY, None)
_PROCESSING = slice(_HISTORY + PARTS["statistics"].stop - PARTS["statistics"].start)
_WHITENING = Whitening()
_AT_ONCE = 4


@dataclass(frozen=True)
class Sums:
    """What a panel needs to know of the pictures of one variant."""

    statistics: Moments  # after the history
    patterns: Moments
    tables: SeenTables

    @classmethod
    def of(cls, pictures: Pictures, classes: np.ndarray, has_table: np.ndarray) -> Self:
        """`has_table` says of each class whether its camera wrote JPEGs."""
        count, jpeg = len(has_table), has_table[classes]
        statistics = np.hstack([pictures.means[:, PARTS["history"]], statistics_of(pictures.means)])
        patterns = np.column_stack([pictures.patterns, np.sqrt(pictures.tiles)])
        return cls(
            Moments.of(statistics, classes, count),
            Moments.of(patterns, classes, count),
            SeenTables.of(pictures.tables[jpeg], classes[jpeg], np.ones(jpeg.sum(), int)),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.statistics + other.statistics,
            self.patterns + other.patterns,
            self.tables + other.tables,
        )


def total[T](parts: Iterable[T]) -> T:
    return functools.reduce(operator.add, parts)


def planned_total(parts: list[Delayed]) -> Delayed:
    """Added in a fixed tree, so that few parts are held at once and every run rounds alike."""
    while len(parts) > 1:
        parts = [dask.delayed(total)(list(some)) for some in itertools.batched(parts, _AT_ONCE)]
    return parts[0]


def _book(unaltered: Sums) -> TableBook:
    return TableBook.fit(unaltered.tables, len(unaltered.patterns.classes.counts))


def _expert(sums: Sums, book: TableBook, is_unaltered: bool, seed: int) -> Expert:
    return Expert(
        Discriminant.fit(sums.statistics.columns(_STATISTICS), _WHITENING, seed),
        PatternTemplates.fit(sums.patterns),
        is_unaltered or book.is_kept_in(sums.tables),
    )


def _panel(
    names: Sequence[str], sums: list[Sums], book: TableBook, experts: list[Expert], seed: int
) -> Panel:
    # Every variant counts alike, though the unaltered one may have far more photos.
    rows = float(np.median([each.statistics.rows for each in sums]))
    even = [each.statistics.weighing(rows) for each in sums]
    general = total(even).columns(_STATISTICS)
    gate = total(each.columns(_PROCESSING).as_class(at, len(even)) for at, each in enumerate(even))
    return Panel(
        tuple(names),
        Discriminant.fit(gate, _WHITENING, seed),
        Discriminant.fit(general, _WHITENING, seed),
        Discriminant.fit(general.columns(SPECTRA), _WHITENING, seed),
        book,
        tuple(experts),
    )


def planned_panel(sums: dict[str, Delayed], unaltered: str, seed: int) -> Delayed:
    """A delayed `Panel`, from the delayed `Sums` of each variant."""
    book = dask.delayed(_book)(sums[unaltered])
    experts = [dask.delayed(_expert)(sums[name], book, name == unaltered, seed) for name in sums]
    return dask.delayed(_panel)(list(sums), list(sums.values()), book, experts, seed)
