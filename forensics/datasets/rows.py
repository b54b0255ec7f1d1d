"""Stored rows with their labels and groups, read only when they are needed."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forensics.judges.judge import Rows
from forensics.store.selection import Selection


@dataclass(frozen=True)
class TrainingRows:
    selection: Selection
    classes: np.ndarray
    photo_labels: np.ndarray  # positions in `classes`
    photo_groups: np.ndarray
    request_names: np.ndarray

    def __len__(self) -> int:
        return len(self.selection)

    @property
    def photos(self) -> np.ndarray:
        return self.selection.rows["photo"]

    @property
    def labels(self) -> np.ndarray:
        return self.photo_labels[self.photos]

    @property
    def groups(self) -> np.ndarray:
        """For inner splits only: a label with one group is split by photo instead."""
        groups, labels = self.photo_groups[self.photos], self.labels
        alone = pd.Series(groups).groupby(labels).transform("nunique").to_numpy() < 2
        return np.where(alone, self.photo_groups.max() + 1 + self.photos, groups)

    @property
    def variants(self) -> np.ndarray:
        return self.request_names[self.selection.rows["request"]]

    def take(self, chosen: np.ndarray) -> "TrainingRows":
        return replace(self, selection=self.selection.take(chosen))

    def of_photos(self, photos: np.ndarray) -> "TrainingRows":
        return self.take(np.isin(self.photos, photos))

    def sample(self, most: int) -> "TrainingRows":
        """About `most` rows: each label's first photos by hash, which have all the variants."""
        if len(self) <= most:
            return self
        rank = pd.Series(self.labels).groupby(self.labels).cumcount().to_numpy()
        # Ranks run across the labels, so a small label leaves its share to the others.
        return self.of_photos(self.photos[rank < max(np.partition(rank, most)[most], 1)])

    def read(self) -> Rows:
        selection = self.selection
        labels = self.classes[self.labels]
        return Rows(selection.read(), selection.pictures, labels, self.groups, self.variants)
