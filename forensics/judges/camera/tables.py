"""The JPEG tables that each camera has been seen to use."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from forensics.jpeg.earlier_tables import STANDARD_TABLES
from forensics.jpeg.last_table import STEPS, voted_table

# Margins, in nats, from which an estimated step starts to count, and counts in full.
_DOUBTFUL, _CERTAIN = 3.0, 12.0
# Steps further apart than this, as a log ratio, are simply different.
_FAR = 0.5
# Tables whose distance is under this are the same one, estimated twice.
SAME = 0.02
# How far rate control typically moves a table, and the chance of an unseen quality setting.
_NEAR, _OTHER_SETTING = 0.08, 0.01
_FEWEST_STEPS = 3
_MOST_TABLES = 32
_TRANSPOSED = np.arange(64).reshape(8, 8).T.ravel()


def picture_tables(estimates: np.ndarray, pictures: np.ndarray) -> np.ndarray:
    """Picture × (step, weight) × 64. Tiles vote on each step, with their margins."""
    tables = []
    for tiles in np.split(estimates, np.flatnonzero(np.diff(pictures)) + 1):
        steps, lead = voted_table(tiles)
        weights = np.clip((lead - _DOUBTFUL) / (_CERTAIN - _DOUBTFUL), 0, 1)
        tables.append([steps, weights])
    return np.array(tables, np.float32)


def _distances(table: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Way up × known table: the mean log ratio of the steps that both are sure of."""
    # A quarter turn transposes the table.
    both_ways = np.stack([table, table[:, _TRANSPOSED]])[:, None]
    weights = both_ways[:, :, 1] * known[:, 1]
    steps, known_steps = both_ways[:, :, 0], known[:, 0]
    gaps = np.minimum(np.abs(np.log(steps / known_steps)), _FAR)
    # Rounding blurs a step of 2 almost into one of 1.
    gaps[np.maximum(steps, known_steps) <= 2] /= 5
    return (weights * gaps).sum(axis=2) / (weights.sum(axis=2) + 1)


def _distinct(tables: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The commonest tables and how often each was seen. Photos fill in each other's gaps."""
    order = np.argsort(-tables[:, 1].sum(axis=1), kind="stable")
    known, counts = tables[order[:1]], times[order[:1]]
    for table, seen in zip(tables[order[1:]], times[order[1:]], strict=True):
        distances = _distances(table, known)
        turned, nearest = np.unravel_index(distances.argmin(), distances.shape)
        if distances.min() < SAME:
            table = table[:, _TRANSPOSED] if turned else table
            known[nearest] = np.where(table[1] > known[nearest, 1], table, known[nearest])
            counts[nearest] += seen
        else:
            known, counts = np.concatenate([known, table[None]]), np.append(counts, seen)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_TABLES]
    return known[commonest], counts[commonest]


@dataclass(frozen=True)
class SeenTables:
    """Each class's different tables. Adding two gives those of all their pictures."""

    tables: np.ndarray
    owners: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, tables: np.ndarray, owners: np.ndarray, counts: np.ndarray) -> Self:
        parts = [(tables[:0], owners[:0], counts[:0])]
        for owner in np.unique(owners):
            known, times = _distinct(tables[owners == owner], counts[owners == owner])
            parts.append((known, np.full(len(known), owner), times))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def __add__(self, other: Self) -> Self:
        return self.of(*map(np.concatenate, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class TableBook:
    known: np.ndarray  # table × (step, weight) × 64
    owners: np.ndarray
    # Good and Turing's estimate of the chance that a camera's next table is a new one.
    novelty: np.ndarray

    @classmethod
    def fit(cls, seen: SeenTables, count: int) -> Self:
        once, all_told = (
            np.bincount(seen.owners, n, count) for n in (seen.counts == 1, seen.counts)
        )
        return cls(seen.tables, seen.owners, np.where(all_told, (once + 0.5) / (all_told + 1), 1))

    def distances(self, tables: np.ndarray) -> np.ndarray:
        """Picture × class: how far the class's nearest table is."""
        nearest = np.full((len(tables), len(self.novelty)), _FAR)
        for row, table in zip(nearest, tables, strict=True):
            np.minimum.at(row, self.owners, _distances(table, self.known).min(axis=0))
        return nearest

    def is_kept_in(self, seen: SeenTables) -> bool:
        """Whether most of these pictures still have a table of their camera's."""
        distances = self.distances(seen.tables)[np.arange(len(seen.owners)), seen.owners]
        return bool(seen.counts @ (distances < SAME) > 0.75 * seen.counts.sum())

    def log_likelihoods(self, tables: np.ndarray) -> np.ndarray:
        """Picture × class: a table it has used, one near those, or one of another setting."""
        distances = self.distances(tables)
        used = (1 - self.novelty) * np.exp(-((distances / SAME) ** 2))
        return np.log(used + self.novelty * np.exp(-distances / _NEAR) + _OTHER_SETTING)


def is_unusual(table: np.ndarray) -> bool:
    """Whether a table is clearly one that ordinary software, on re-saving, would not write."""
    # The listed tables start at quality 50; lower qualities multiply that one.
    coarser = np.rint(np.outer(50 / np.arange(5, 50), STANDARD_TABLES[0]))
    steps = np.concatenate([coarser, STANDARD_TABLES])
    standard = np.stack([steps, steps <= STEPS[-1]], axis=1)
    # Rounding can pass for a step of 2, or up to 4 where a coarse table has flattened the blocks.
    false_step = 4 if table[1] @ (table[0] > 4) >= _FEWEST_STEPS else 2
    table = np.stack([table[0], table[1] * (table[0] > false_step)])
    overlapping = standard[:, 1] @ table[1] >= _FEWEST_STEPS
    return bool(overlapping.any() and _distances(table, standard[overlapping]).min() >= SAME)
