"""Part labelled photos into a side to fit on and a side to score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forensics.datasets.folds import BULK, deal
from forensics.datasets.groups import Groups, find_groups, group_digests
from forensics.datasets.labels import FEWEST_PHOTOS, Labelled
from forensics.datasets.plan import Plan, plan_variants, with_fitting_tiles
from forensics.errors import ForensicsError
from forensics.recipes.recipe import Recipe
from forensics.store.index import digests

_FOLDS = 5


@dataclass(frozen=True)
class Split:
    labelled: Labelled
    groups: Groups
    used: np.ndarray  # positions of the usable photos, in order of hash
    is_held_out: np.ndarray  # for each of those

    @property
    def photos(self) -> pd.DataFrame:
        return self.labelled.photos

    @property
    def training(self) -> np.ndarray:
        return self.used[~self.is_held_out]

    @property
    def held_out(self) -> np.ndarray:
        return self.used[self.is_held_out]

    @property
    def kept_apart(self) -> str:
        return self.groups.held_out(self.held_out)

    def suited(self, recipe: Recipe) -> Recipe:
        sizes = self.photos[["label", "width", "height"]]
        return with_fitting_tiles(recipe, sizes.iloc[self.training])

    def plan(self, recipe: Recipe) -> Plan:
        return plan_variants(recipe, self.photos, self.used, self.training)

    def after_extraction(self, photos: pd.DataFrame) -> "Split":
        """Without the photos that turned out to be damaged."""
        sound = (photos.error.iloc[self.used] == "").to_numpy()
        labelled = replace(self.labelled, photos=photos)
        return _split(labelled, self.groups, self.used[sound], self.is_held_out[sound])

    def table(self) -> pd.DataFrame:
        table = self.photos[["path", "sha256", "label"]].iloc[self.used]
        sides = pd.Categorical.from_codes(self.is_held_out.astype(int), ["training", "held_out"])
        return table.assign(group=self.groups.numbers[self.used], side=sides).sort_index()


def _split(labelled: Labelled, groups: Groups, used: np.ndarray, chosen: np.ndarray) -> Split:
    """Hold out the chosen photos, but for groups without which a label could not be fitted."""
    labels = labelled.photos.label.iloc[used]
    sizes = labels.value_counts().sort_index()
    if len(sizes) < 2 and (sizes.empty or len({*labelled.photos.label.unique(), ""}) > 2):
        cause = labelled.photos.error.max()
        raise ForensicsError(f"Fewer than two labels have photos that could be analysed: {cause}.")
    if sizes.min() < FEWEST_PHOTOS:
        raise ForensicsError(
            f"Too few photos to split: '{sizes.idxmin()}' has {sizes.min()} usable; it needs "
            f"{FEWEST_PHOTOS}."
        )
    left = labels[~chosen].value_counts().reindex(sizes.index, fill_value=0)
    needed = groups.numbers[used][labels.isin(left.index[left < FEWEST_PHOTOS - 1]).to_numpy()]
    return Split(labelled, groups, used, chosen & ~np.isin(groups.numbers[used], needed))


def _in_hash_order(labelled: Labelled) -> np.ndarray:
    usable = np.flatnonzero(labelled.usable)
    if not len(usable):
        raise ForensicsError(f"No photo could be analysed: {labelled.photos.error.max()}.")
    return usable[np.argsort(digests(labelled.photos.sha256.iloc[usable]))]


def splits(labelled: Labelled, groups: Groups, folds: int, seed: int) -> Iterator[Split]:
    """One for each fold. A split holds out nothing if no label can spare that fold's groups."""
    used = _in_hash_order(labelled)
    fold_of = deal(labelled.photos.label.iloc[used].array, groups.numbers[used], folds, seed)
    return (_split(labelled, groups, used, fold_of == fold) for fold in range(folds))


def hold_out(labelled: Labelled, seed: int) -> Split:
    return next(splits(labelled, find_groups(labelled.photos), _FOLDS, seed))


def fixed_holdout(labelled: Labelled) -> Split:
    """Hold out a fifth of the groups by a hash of their names, so that no night moves one.

    With few groups the hashes are uneven. So each label gives the group that came nearest, and
    keeps the one that came furthest, and any that holds its bulk.
    """
    groups, used = find_groups(labelled.photos), _in_hash_order(labelled)
    numbers, labels = groups.numbers[used], labelled.photos.label.array[used]
    hashes = pd.Series(group_digests(groups.names).view(">u8")[::4] / 2.0**64)
    draws = hashes.groupby(groups.numbers).transform("min").iloc[used]
    own, every = (draws.groupby(keys).transform("size") for keys in ([labels, numbers], labels))
    draws[np.isin(numbers, numbers[own > BULK * every])] = 1
    nearest, furthest = (draws.groupby(labels).transform(end) for end in ("min", "max"))
    chosen = numbers[((draws < 1 / _FOLDS) | (draws == nearest)) & (draws < furthest)]
    return _split(labelled, groups, used, np.isin(numbers, chosen))
