"""Which photos must stay on one side of a split."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from forensics.datasets.labels import FEWEST_PHOTOS

ONLY_PHOTOS = "only photos"


@dataclass(frozen=True)
class Groups:
    numbers: np.ndarray  # by photo
    held_out: str  # what a score on other groups was measured on


def origins(photos: pd.DataFrame) -> pd.Series:
    """The hash of each photo or, for an exported variant, of its parent."""
    return photos.parent.where(photos.parent != "", photos.sha256)


def group_digests(groups: pd.Series) -> np.ndarray:
    """The SHA-256 of each group's name, in any letter case."""
    hashes = (hashlib.sha256(name.casefold().encode()).digest() for name in groups)
    return np.fromiter(hashes, "S32", len(groups))


def linked(*keys: pd.Series) -> np.ndarray:
    """Number the sets of photos that share any key that is not empty."""
    count = len(keys[0])
    sources, targets = [], []
    for key in keys:
        present = np.flatnonzero(key != "")
        codes = pd.factorize(key.iloc[present])[0]
        sources.append(present)
        targets.append(present[np.unique(codes, return_index=True)[1]][codes])
    edges = np.concatenate(sources), np.concatenate(targets)
    graph = coo_array((np.ones(len(edges[0]), bool), edges), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _splittable(photos: pd.DataFrame, key: pd.Series) -> pd.Series:
    """The key, for labels with enough photos outside their largest group; otherwise empty."""
    counted = (photos.error == "") & (key != "")
    sizes = key[counted].groupby([photos.label[counted], key[counted]]).size().groupby(level=0)
    enough = sizes.sum() - sizes.max() >= FEWEST_PHOTOS - 1
    return key.where(photos.label.isin(enough.index[enough]), "")


def _is_given(photos: pd.DataFrame) -> pd.Series:
    """An export's manifest fills the column with the parent's hash, which groups no shoots."""
    return (photos.group != "") & (photos.group != photos.parent)


def given_groups(photos: pd.DataFrame) -> Groups:
    """The source's own groups, joined by copies and exported variants."""
    # Spelling is ignored: joining two groups costs little, and parting one leaks.
    numbers = linked(photos.group.str.casefold(), origins(photos))
    return Groups(numbers, "the source's groups" if _is_given(photos).all() else ONLY_PHOTOS)


def find_groups(photos: pd.DataFrame) -> Groups:
    """The source's groups or, where it has none, devices or shoots from EXIF."""
    given = _is_given(photos)
    if given.all():
        return given_groups(photos)
    device = photos.camera + "\n" + photos.serial
    devices = _splittable(photos, device.where(~given & (photos.serial != ""), ""))
    shoots = _splittable(
        photos, (device + "\n" + photos.day).where(~given & (photos.day != ""), "")
    )
    kinds = {"the source's groups": given, "devices": devices != "", "shoots": shoots != ""}
    counted = (photos.error == "") & (photos.label != "")
    kind = pd.Series(np.select(list(kinds.values()), range(3), 3))[counted.to_numpy()]
    names = [*kinds, ONLY_PHOTOS]
    shares = kind.value_counts(normalize=True).sort_index()
    held_out = ", ".join(
        names[code] + (f" ({share:.0%})" if len(shares) > 1 else "")
        for code, share in shares.items()
    )
    return Groups(linked(photos.group.str.casefold(), origins(photos), devices, shoots), held_out)
