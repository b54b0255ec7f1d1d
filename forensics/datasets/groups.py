"""Which photos must stay on one side of a split."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics.datasets.labels import FEWEST_PHOTOS

ONLY_PHOTOS = "only photos"
KINDS = ("the source's groups", "devices", "shoots", ONLY_PHOTOS)


@dataclass(frozen=True)
class Groups:
    numbers: np.ndarray  # by photo
    kinds: np.ndarray  # by photo: what its group is, as a position in `KINDS`
    names: pd.Series  # by photo: a name for its group that no later photo changes

    def held_out(self, photos: np.ndarray) -> str:
        """What a score on these photos, by a judge fitted on other groups, was measured on."""
        shares = pd.Series(self.kinds[photos]).value_counts(normalize=True).sort_index()
        parts = (
            KINDS[code] + (f" ({share:.0%})" if len(shares) > 1 else "")
            for code, share in shares.items()
        )
        return ", ".join(parts) or "nothing"


def origins(photos: pd.DataFrame) -> pd.Series:
    """The hash of each photo or, for an exported variant, of its parent."""
    return photos.parent.where(photos.parent != "", photos.sha256)


def devices(photos: pd.DataFrame) -> pd.Series:
    """A name for the camera body that EXIF gives each photo; empty where it gives none."""
    return (photos.camera + "\n" + photos.serial).str.casefold().where(photos.serial != "", "")


def shoots(photos: pd.DataFrame) -> pd.Series:
    """The same for the camera and day."""
    names = photos.camera + "\n" + photos.serial + "\n" + photos.day
    return names.str.casefold().where(photos.day != "", "")


def group_digests(groups: pd.Series) -> np.ndarray:
    """The SHA-256 of each group's name, in any letter case."""
    hashes = (hashlib.sha256(name.casefold().encode()).digest() for name in groups)
    return np.fromiter(hashes, "S32", len(groups))


def linked(*keys: pd.Series) -> np.ndarray:
    """Number the sets of photos that share any key that is not empty."""
    from scipy.sparse import coo_array, csgraph  # Predicting does without SciPy.

    count = len(keys[0])
    sources, targets = [], []
    for key in keys:
        present = np.flatnonzero(key != "")
        codes = pd.factorize(key.iloc[present])[0]
        sources.append(present)
        targets.append(present[np.unique(codes, return_index=True)[1]][codes])
    edges = np.concatenate(sources), np.concatenate(targets)
    graph = coo_array((np.ones(len(edges[0]), bool), edges), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def _splittable(photos: pd.DataFrame, key: pd.Series) -> pd.Series:
    """The key, for labels with enough photos outside their largest group; otherwise empty."""
    counted = (photos.error == "") & (key != "")
    sizes = key[counted].groupby([photos.label[counted], key[counted]]).size().groupby(level=0)
    enough = sizes.sum() - sizes.max() >= FEWEST_PHOTOS - 1
    return key.where(photos.label.isin(enough.index[enough]), "")


def _groups(photos: pd.DataFrame, *keys: pd.Series) -> Groups:
    """`keys` are of the first few `KINDS`. Copies and exported variants always stay together."""
    names, kinds = origins(photos), np.full(len(photos), len(KINDS) - 1, np.int8)
    for kind, key in reversed(list(enumerate(keys))):
        names = key.where(key != "", names)
        kinds[(key != "").to_numpy()] = kind
    return Groups(linked(*keys, origins(photos), photos.content), kinds, names)


def _given(photos: pd.DataFrame) -> pd.Series:
    # An export's manifest fills the column with the parent's hash, which groups no shoots.
    # Spelling is ignored: joining two groups costs little, and parting one leaks.
    return photos.group.where(photos.group != photos.parent, "").str.casefold()


def lone_photos(photos: pd.DataFrame) -> Groups:
    return _groups(photos)


def find_groups(photos: pd.DataFrame) -> Groups:
    """The source's groups or, where it has none, devices or shoots from EXIF."""
    given = _given(photos)
    if (given != "").all():
        return _groups(photos, given)
    from_exif = (
        _splittable(photos, key(photos).where(given == "", "")) for key in (devices, shoots)
    )
    return _groups(photos, given, *from_exif)
