"""The photos that the camera benchmarks use, from a manifest with path, label, maker and group.

A group is one owner's device, and its name ends in `-OWNER`.
"""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

_PHOTOS_OF_A_DEVICE = 12
_ASIDE = 64  # of 256


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def corpus(manifest: Path, most: int = _PHOTOS_OF_A_DEVICE) -> pd.DataFrame:
    """`most` photos of each device. `aside` marks the owners that no shipped constant has seen."""
    photos = pd.read_csv(manifest, dtype="str")
    photos = photos.sort_values("path", key=lambda paths: paths.map(lambda p: _digest(p).hex()))
    photos = photos.groupby("group").head(most)
    owners = photos.group.str.rpartition("-")[2]
    return photos.assign(
        path=[str(manifest.resolve().parent / path) for path in photos.path],
        owner=owners,
        aside=[_digest(owner)[0] < _ASIDE for owner in owners],
        is_heic=photos.path.str.lower().str.endswith(".heic"),
    ).sort_values(["label", "group", "path"], ignore_index=True)


def owner_folds(photos: pd.DataFrame, count: int) -> np.ndarray:
    """The fold of each photo. Owners of one model go to different folds, as far as they can."""
    rivals = photos.groupby("label").owner.transform("nunique")
    folds = pd.Series(-1, photos.index)
    for owner in photos.owner[rivals.sort_values(ascending=False, kind="stable").index].unique():
        own, dealt = photos.owner == owner, folds >= 0
        shared = photos.label.isin(photos.label[own]) & dealt
        clashes, sizes = (np.bincount(folds[part], minlength=count) for part in (shared, dealt))
        folds[own] = np.lexsort((sizes, clashes))[0]
    return folds.to_numpy()
