"""The parts of the one row that a whole picture gives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forensics.features import grain, lattice, traces
from forensics.judges.camera.pictures import Pictures

FEATURES = ("lattice", "grain", "pooled_traces")
_TILES = lattice.SIZE + grain.SIZE


@dataclass(frozen=True)
class Frames:
    lattices: np.ndarray
    grains: np.ndarray
    pictures: Pictures

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """From rows that begin with `FEATURES`."""
        pictures = Pictures.pool(values[:, _TILES + 1 :], np.arange(len(values)))
        pictures = replace(pictures, tiles=values[:, _TILES])
        return cls(values[:, : lattice.SIZE], values[:, lattice.SIZE : _TILES], pictures)

    @property
    def grids(self) -> np.ndarray:
        """The logarithm of the strength of each picture's 8 px grid."""
        return self.pictures.means[:, traces.PARTS["history"].start]
