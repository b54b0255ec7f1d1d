"""Stored rows with their labels and groups, read only when they are needed."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from forensics.datasets.labels import makers_by_label
from forensics.datasets.plan import Plan
from forensics.datasets.rows import Rows
from forensics.datasets.split import Split
from forensics.errors import ForensicsError
from forensics.extraction.fanout import Runner
from forensics.photos.variants import chain
from forensics.recipes.recipe import Recipe
from forensics.store.index import digests
from forensics.store.selection import Selection, select
from forensics.store.store import Store


@dataclass(frozen=True)
class TrainingRows:
    selection: Selection
    classes: np.ndarray
    photo_labels: np.ndarray  # positions in `classes`
    photo_groups: np.ndarray
    request_names: np.ndarray
    makers: tuple[str, ...] = ()  # by class; empty where it is not known
    runner: Runner = field(default_factory=Runner)  # for a judge that is fitted on the workers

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


def photo_digests(photos: pd.DataFrame) -> np.ndarray:
    return digests(photos.sha256.where(photos.sha256 != "", "0" * 64))


def stored_rows(
    store: Store, split: Split, plan: Plan, features: tuple[str, ...], photos: np.ndarray
) -> TrainingRows:
    """The planned rows of some of the split's photos."""
    classes = np.array(sorted(split.photos.label.iloc[split.used].unique()))
    selection = select(
        store, features, photo_digests(split.photos), plan.of_photos(photos).requests
    )
    codes = pd.Index(classes).get_indexer(split.photos.label)
    makers = tuple(makers_by_label(split.photos.iloc[photos]).reindex(classes, fill_value=""))
    names = np.array(plan.names)
    return TrainingRows(selection, classes, codes, split.groups.numbers, names, makers)


def check_rows(recipe: Recipe, rows: TrainingRows) -> None:
    """Enlarged variants do not count: they give tiles where the photo itself gives none."""
    measured = (rows.request_names == recipe.measure_on)[rows.selection.rows["request"]]
    photos = np.unique(rows.photos[measured])
    counts = np.bincount(rows.photo_labels[photos], minlength=len(rows.classes))
    if counts.min() < 3:
        raise ForensicsError(
            f"Too few photos to train '{rows.classes[counts.argmin()]}': the rest are too small "
            f"or too clipped for '{chain(recipe.measure_on, recipe.tiling)}'."
        )
