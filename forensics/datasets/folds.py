"""Deal whole groups into folds, so that every fold gets some of every label."""

import numpy as np
import pandas as pd

from forensics.datasets.labels import FEWEST_PHOTOS
from forensics.errors import ForensicsError

HELD_OUT_FOLDS = 5
_INNER_FOLDS = 3

type Fold = tuple[np.ndarray, np.ndarray]  # positions to fit on, and positions to score


def deal(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """The fold of each item. Linear in time: scikit-learn's splitter loops over the groups."""
    label_codes = pd.factorize(labels, sort=True)[0]
    group_codes = pd.factorize(groups)[0]
    count, kinds = group_codes.max() + 1, label_codes.max() + 1
    # A group with several labels is dealt with the label that has the fewest groups.
    pairs = np.unique(group_codes * kinds + label_codes)
    rarity = np.argsort(np.argsort(np.bincount(pairs % kinds), kind="stable"))
    stratum = np.full(count, kinds)
    np.minimum.at(stratum, group_codes, rarity[label_codes])
    # Smallest first, so that the folds come out near equal and the first is never the bulk.
    sizes = np.bincount(group_codes)
    order = np.lexsort((np.random.default_rng(seed).random(count), sizes, stratum))
    rank = np.arange(count) - np.searchsorted(stratum[order], stratum[order])
    is_bulk = (3 * sizes > np.bincount(stratum, sizes)[stratum])[order]
    fold = np.empty(count, np.int8)
    fold[order] = np.where(is_bulk & (rank >= folds), folds - 1, rank % folds)
    return fold[group_codes]


def as_folds(fold_of: np.ndarray) -> list[Fold]:
    return [
        (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in np.unique(fold_of)
    ]


def inner_folds(labels: np.ndarray, groups: np.ndarray, seed: int) -> list[Fold]:
    """Folds of the training rows that leave every label something to fit on."""
    kinds = len(np.unique(labels))
    folds = as_folds(deal(labels, groups, _INNER_FOLDS, seed))
    folds = [fold for fold in folds if len(np.unique(labels[fold[0]])) == kinds]
    if not folds:
        raise ForensicsError("Too few groups to cross-validate. Add photos from other groups.")
    return folds


def check_split(labels: pd.Series, held_out: np.ndarray, *, every_label: bool = True) -> None:
    """Refuse a split that leaves a label too little to fit on, or nothing to score."""
    sizes = labels.value_counts().sort_index()
    if len(sizes) < 2:
        raise ForensicsError("Fewer than two labels have photos that could be analysed.")
    fitted = labels[~held_out].value_counts()
    for label, size in sizes.items():
        if size < FEWEST_PHOTOS:
            raise ForensicsError(
                f"Too few photos to split: '{label}' has {size} usable; it needs {FEWEST_PHOTOS}."
            )
        kept = fitted.get(label, 0)
        if kept < FEWEST_PHOTOS - 1 or (every_label and kept == size):
            raise ForensicsError(
                f"Too few groups to split: '{label}' needs {FEWEST_PHOTOS - 1} photos to fit on "
                "and a different group to hold out."
            )
    if not held_out.any():
        raise ForensicsError("Too few groups to split: none falls in the holdout.")
