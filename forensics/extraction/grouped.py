"""The rows of `group`: which photos came from one device."""

import numpy as np
import pandas as pd

from forensics.extraction.fanout import Runner
from forensics.extraction.grouping import device_groups

_ALONE = (
    "Its sensor noise matches no other photo here clearly: it may be its device's only photo, or "
    "too weak, zoomed or edited to match."
)
_COPIES = "The only files that match it are copies of the same picture."


def presorted(photos: pd.DataFrame) -> pd.DataFrame:
    """One sound file of each picture. Size and EXIF only decide which are compared first."""
    sound = photos[photos.error == ""].sort_values("sha256").drop_duplicates("content")
    sides = sound[["width", "height"]]
    sound = sound.assign(short=sides.min(axis=1), long=sides.max(axis=1))
    return sound.sort_values(["long", "short", "camera", "serial", "day", "sha256"])


def group_rows(runner: Runner, store: str, photos: pd.DataFrame) -> pd.DataFrame:
    """A row for each surveyed photo. The residuals of `presorted(photos)` are in the store."""
    order = presorted(photos)
    shapes = list(zip(order.short.tolist(), order.long.tolist(), strict=True))
    groups = device_groups(runner, store, order.sha256.tolist(), shapes)
    contents, digits = order.content.tolist(), max(2, len(str(len(groups))))
    names = {
        contents[photo]: f"device-{number:0{digits}}"
        for number, group in enumerate(groups, 1)
        for photo in group.members
    }
    is_sound = photos.error == ""
    device = photos.content.where(is_sound).map(names).fillna("").astype("str")
    reason = np.where(photos.content.where(is_sound).duplicated(keep=False), _COPIES, _ALONE)
    return photos[["path", "sha256"]].assign(
        status=np.where(is_sound, "ok", "failed"),
        error=photos.error,
        device=device,
        reason=np.where(is_sound & (device == ""), reason, ""),
    )
