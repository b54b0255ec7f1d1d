"""Find the photo in a picture, see what it has been through, and run the cues that suit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from forensics.localization.conditions import Conditions, conditions_of
from forensics.localization.cues import CUES, OURS, read_cue
from forensics.localization.excuses import excuse
from forensics.localization.framing import Framing, framing_of
from forensics.localization.reading import Reading
from forensics.localization.support import supported
from forensics.localization.windows import in_windows, laid_back, within
from forensics.threads import side_by_side
from forensics.verdicts import DOUBTFUL

_DRAWN = "The picture is text or graphics, with no photo in it to examine."
_REPEATS = "in print, letters and words repeat of themselves"
_IN_PRINT = {"twins": _REPEATS, "copy_move": _REPEATS, "seams": "in print, every edge is a cut one"}
# In a larger photo, these find nothing that `twins` and `patchwork` do not.
_FOR_SMALL_PHOTOS, _SMALL = ("copy_move", "block_grid"), 4_000_000


@dataclass(frozen=True)
class Gathered:
    conditions: Conditions
    framing: Framing
    readings: dict[str, Reading]  # none of ours, if there is an obstacle


def gather(pixels: np.ndarray) -> Gathered:
    framing = framing_of(pixels)
    photo = within(pixels, framing.box)
    conditions = conditions_of(photo)
    if framing.is_drawn and not conditions.is_flat:
        conditions = Conditions(_DRAWN)
    leads = {} if conditions.obstacle else _leads(photo, conditions)
    ours = {
        name: laid_back(_unless_excused(name, lead, photo), framing.box, pixels.shape)
        for name, lead in leads.items()
    }
    # A plug-in knows for itself where it applies.
    others = {name: read_cue(name, pixels) for name in CUES if name not in OURS}
    return Gathered(conditions, framing, ours | others)


def _leads(photo: np.ndarray, conditions: Conditions) -> dict[str, Reading]:
    is_large = photo.shape[0] * photo.shape[1] > _SMALL
    names = [name for name in OURS if not (is_large and name in _FOR_SMALL_PHOTOS)]
    found = side_by_side(partial(_read, photo=photo, conditions=conditions), names, photo.shape)
    return supported(dict(zip(names, found, strict=True)))


def _read(name: str, photo: np.ndarray, conditions: Conditions) -> Reading:
    if conditions.is_print and name in _IN_PRINT:
        return Reading(obstacle=_IN_PRINT[name])
    # `twins` reduces the photo for itself, and a copy may lie far from its source.
    return read_cue(name, photo) if name == "twins" else in_windows(partial(read_cue, name), photo)


def _unless_excused(name: str, lead: Reading, photo: np.ndarray) -> Reading:
    reason = CUES[name].chance(lead) >= DOUBTFUL and excuse(name, lead, photo)
    return Reading(obstacle=reason) if reason else lead
