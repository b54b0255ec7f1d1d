"""Evidence in plain words, about the photo as a viewer shows it."""

from collections.abc import Sequence

import numpy as np

from forensics.localization.evidence import Evidence, Spot
from forensics.localization.fusion import CONVINCING
from forensics.photos.orientation import on_stored_grid

NO_PROOF = "No cue found a convincing sign of alteration. That does not prove the photo authentic."
WITHIN_FRAME = "Bars, a frame or captions at the edge were left out."
WORN = "The photo is compressed enough to erase the signs of most edits, as messengers' copies are."
FRAMED = "The photo was fitted into a screen or a frame, which erases the signs of most edits."
_WORTH_MENTIONING = 0.1
_PLACES = np.array([
    ["top left", "top", "top right"],
    ["left", "centre", "right"],
    ["bottom left", "bottom", "bottom right"],
])  # fmt: skip


def signs(cues: Sequence[Evidence], orientation: int) -> list[str]:
    """A sentence for each cue that has something to say. `orientation` is EXIF's."""
    telling = [found for found in cues if found.chance >= _WORTH_MENTIONING]
    # Two cues look for copies, and the surer speaks for both.
    echoes = [found for found in telling if found.twin][1:]
    return [_sign(found, orientation) for found in telling if found not in echoes]


def obstacles(cues: Sequence[Evidence]) -> list[str]:
    return [f"One check did not apply: {each.obstacle}." for each in cues if each.obstacle]


def _sign(found: Evidence, orientation: int) -> str:
    weight = "Strong" if found.chance >= 0.9 else "Fair" if found.chance >= CONVINCING else "Weak"
    size = f"{found.share:.0%}" if found.share >= 0.01 else "under 1%"
    where = f"a region at the {_place(found.spots, orientation)} ({size} of the photo)"
    sentence = f"{weight} sign: {where} {found.claim}"
    if found.twin:
        match = _place(found.twin, orientation)
        sentence += f"; its match is at the {match}, and either could be the original"
    return f"{sentence}."


def _place(spots: Sequence[Spot], orientation: int) -> str:
    names = on_stored_grid(_PLACES, orientation).ravel()
    named = list(dict.fromkeys(names[spot.ninth] for spot in spots))
    return " and the ".join(filter(None, [", the ".join(named[:-1]), *named[-1:]]))
