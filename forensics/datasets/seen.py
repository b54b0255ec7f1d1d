"""What a model has seen, kept as hashes so that the model names no photo."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forensics.datasets.groups import devices, group_digests, origins, shoots


@dataclass(frozen=True)
class Seen:
    """The SHA-256 digests of photos, and of the names of their groups, devices and shoots."""

    digests: np.ndarray

    @classmethod
    def of(cls, photos: pd.DataFrame) -> Self:
        from forensics.store.index import digests

        names = pd.concat([photos.group, devices(photos), shoots(photos)]).drop_duplicates()
        parts = [
            digests(origins(photos)),
            digests(photos.content),
            group_digests(names[names != ""]),
        ]
        return cls(np.unique(np.concatenate(parts)))

    def has_photos(self, photos: pd.DataFrame) -> np.ndarray:
        """For each sound photo: whether it, a copy of it or its parent was seen."""
        from forensics.store.index import digests

        either = (np.isin(digests(key), self.digests) for key in (origins(photos), photos.content))
        return np.logical_or(*either)

    def has_names(self, names: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(names)
        return np.isin(group_digests(pd.Series(distinct)), self.digests)[codes]
