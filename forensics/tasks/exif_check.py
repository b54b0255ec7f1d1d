"""Compare the pixels' answer with what EXIF claims. EXIF never feeds that answer."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forensics.datasets.labels import bare

# Words that a maker adds to one model's name in some files and not in others.
_FILLER = re.compile(r"\b(digital|camera|corporation|corp|co|ltd|inc)\b", re.IGNORECASE)


def _plain(name: str) -> str:
    return bare(_FILLER.sub("", name.replace("_", " ")))


def _claimed_labels(camera: str, seen: Mapping[str, Sequence[str]]) -> list[str]:
    """The labels trained on this camera, or named after it with or without its make."""
    whole, model = _plain(camera), _plain(camera.partition(" ")[2])
    return [
        label
        for label, cameras in seen.items()
        if whole in map(_plain, cameras)
        or _plain(label) in (whole, model or whole)
        or (len(whole) > 3 and _plain(label).endswith(whole))
    ]


def exif_checks(
    results: pd.DataFrame, cameras: pd.Series, seen: Mapping[str, Sequence[str]]
) -> np.ndarray:
    """For each row: `agrees`, `disagrees` or, where the pixels leave the claim open, nothing.

    `results` has each photo's verdict, and the set of labels `ruled_out`. `seen` has the EXIF
    cameras of each label's training photos. A model knows nothing of other cameras, which may be
    sisters of its own, so it never rules one of those out.
    """
    checks = np.full(len(results), "", object)
    for camera, at in cameras.groupby(cameras.array).indices.items():
        if _plain(str(camera)) and (claimed := _claimed_labels(str(camera), seen)):
            rows = results.iloc[at]
            ruled_out = [
                isinstance(out, frozenset) and out >= set(claimed) for out in rows.ruled_out
            ]
            checks[at] = np.select(
                [rows.verdict.isin(claimed), ruled_out], ["agrees", "disagrees"], ""
            )
    return checks
