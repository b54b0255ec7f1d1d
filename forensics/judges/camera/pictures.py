"""Pool the tiles of each picture, part by part."""

from dataclasses import dataclass

import numpy as np

from forensics.datasets.rows import picture_means
from forensics.features.traces import PARTS
from forensics.features.traces.statistics import SPECTRA
from forensics.judges.camera.tables import picture_tables


def statistics_of(values: np.ndarray) -> np.ndarray:
    """The statistics of `traces`, and any feature sets that a recipe lists after it."""
    return values[:, PARTS["statistics"].start :]


def spectra_of(values: np.ndarray) -> np.ndarray:
    return statistics_of(values)[:, SPECTRA]


def processing_of(values: np.ndarray) -> np.ndarray:
    """The columns that tell how a picture was processed."""
    return np.hstack([values[:, PARTS["history"]], values[:, PARTS["statistics"]]])


@dataclass(frozen=True)
class Pictures:
    means: np.ndarray
    tables: np.ndarray
    tiles: np.ndarray  # how many each has

    @classmethod
    def pool(cls, values: np.ndarray, pictures: np.ndarray) -> "Pictures":
        means = picture_means(values, pictures).astype(np.float32)
        tiles = np.unique(pictures, return_counts=True)[1]
        return cls(means, picture_tables(values[:, PARTS["table"]], pictures), tiles)

    @property
    def patterns(self) -> np.ndarray:
        """In standard errors, of which more tiles give more."""
        return self.means[:, PARTS["pattern"]] * np.sqrt(self.tiles, dtype=np.float32)[:, None]

    def take(self, chosen: np.ndarray) -> "Pictures":
        return Pictures(self.means[chosen], self.tables[chosen], self.tiles[chosen])
