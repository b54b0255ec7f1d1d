"""Choose the photo that each paste is cut from, so that no photo lands on both sides of a split."""

import numpy as np
import pandas as pd

from forensics.errors import UsageError


def with_donors(photos: pd.DataFrame) -> pd.DataFrame:
    """Each photo gets the next of its group. Those that are alone are first paired into groups."""
    if photos.empty:
        return photos.assign(donor="", donor_sha256="")
    if len(photos) == 1:
        raise UsageError("A paste needs another photo to cut from. Give a source with two or more.")
    photos = photos.sort_values("sha256")
    groups = photos.group.where(photos.group != "", photos.sha256)
    lone = groups[~groups.duplicated(keep=False)]
    leaders = np.minimum(np.arange(len(lone)) // 2, max(len(lone) // 2 - 1, 0)) * 2
    groups[lone.index] = lone.iloc[leaders].to_numpy() if len(lone) != 1 else groups.mode()[0]
    donors = photos[["path", "sha256"]].groupby(groups).transform(np.roll, 1)
    return photos.assign(group=groups, donor=donors.path, donor_sha256=donors.sha256)
