"""Compare a camera verdict with what EXIF claims. This happens after the verdict, never before."""

import re
from collections.abc import Mapping, Sequence

from forensics.datasets.labels import bare
from forensics.judges.judge import INCONCLUSIVE, UNKNOWN

_MAKES = re.compile(
    "apple|iphone|asus|canon|casio|dji|fujifilm|google|gopro|hasselblad|honor|htc|huawei|kodak"
    "|leica|lg|meizu|moto|nikon|nokia|olympus|oneplus|oppo|panasonic|parrot|pentax|pixel|realme"
    "|ricoh|samsung|sigma|sony|vivo|xiaomi"
)


def _names_the_same(label: str, camera: str) -> bool:
    """Either may leave out the make."""
    label, whole, model = bare(label), bare(camera), bare(camera.partition(" ")[2])
    return label in (whole, model) or (len(whole) > 3 and label.endswith(whole))


def exif_check(verdict: str, camera: str, seen: Mapping[str, Sequence[str]]) -> str:
    """`agrees`, `disagrees` or, where the two cannot be compared, nothing.

    `seen` has the EXIF cameras of each label's training photos.
    """
    if not camera or verdict in ("", INCONCLUSIVE):
        return ""
    claimed = [label for label in seen if camera in seen[label] or _names_the_same(label, camera)]
    if claimed:
        return "agrees" if verdict in claimed else "disagrees"
    names_a_camera = verdict != UNKNOWN and (seen[verdict] or _MAKES.match(bare(verdict)))
    return "disagrees" if names_a_camera else ""
