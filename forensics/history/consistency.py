"""Whether what a file says holds together, whichever camera it names."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from forensics.history.checks import Basis, Check, Outcome
from forensics.history.claims import Claims

_SAVING_TIME = timedelta(minutes=2)  # A night shot or a panorama takes a while to finish.
_PADDING = 16  # Some cameras state the size in whole blocks.


def consistency(claims: Claims, editors: Sequence[str]) -> Iterator[Check]:
    for name, (outcome, finding) in {
        "Software": _software(claims, editors),
        "Size": _size(claims),
        "Dates": _dates(claims),
    }.items():
        yield Check(name, Basis.METADATA, outcome, finding)


def editor_named(claims: Claims, editors: Sequence[str]) -> str:
    """The first program that the file names and that is no camera's firmware."""
    pattern = "|".join(map(re.escape, editors))
    names = (name for name in claims.software if re.search(rf"(?i)\b({pattern})(?![a-z])", name))
    return next(names, "") if editors else ""


def _software(claims: Claims, editors: Sequence[str]) -> tuple[Outcome, str]:
    if editor := editor_named(claims, editors):
        return Outcome.SIGN, f"it says that {editor} saved it"
    if claims.software:
        return Outcome.PASSED, f"its software, {claims.software[0]}, is no known editor"
    return Outcome.NOT_APPLIED, "it names no software"


def _size(claims: Claims) -> tuple[Outcome, str]:
    if not (stated := claims.stated_size):
        return Outcome.NOT_APPLIED, "it does not state its size"
    # Either way up: HEICs are turned as they are read, and some phones turn before they save.
    if all(abs(a - b) < _PADDING for a, b in zip(sorted(stated), sorted(claims.size), strict=True)):
        return Outcome.PASSED, "it has the size that its EXIF states"
    (width, height), (was_wide, was_high) = claims.size, stated
    keeps_shape = abs(max(stated) / min(stated) * min(claims.size) / max(claims.size) - 1) < 0.01
    change = "resized" if keeps_shape else "cropped"
    return Outcome.SIGN, (
        f"it is {width}×{height} px, but its EXIF states {was_wide}×{was_high}, as if {change}"
    )


def _dates(claims: Claims) -> tuple[Outcome, str]:
    if not claims.taken or not claims.changed:
        return Outcome.NOT_APPLIED, "it does not say both when it was taken and when changed"
    if abs(claims.changed - claims.taken) <= _SAVING_TIME:
        return Outcome.PASSED, "it says that it was last changed when it was taken"
    return Outcome.DOUBT, f"it says that it was taken {claims.taken}, but changed {claims.changed}"
