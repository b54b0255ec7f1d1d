"""The simulated edits and the innocent changes, by name."""

import numpy as np
from numpy.random import Generator

from forensics.photos.edits import CHANGES, filling, innocent, lettering, pasting
from forensics.photos.edits.shapes import Edited

_WITHIN = {
    each.__name__: each
    for each in (pasting.clone, filling.inpaint, filling.heal, filling.regenerate, lettering.retext)
}
_CHANGES = {name: getattr(innocent, name) for name in CHANGES}


def untouched(pixels: np.ndarray) -> Edited:
    """An H×W×3 uint8 photo, with an empty mask."""
    return Edited(pixels, np.zeros(pixels.shape[:2], bool))


def edit(photo: Edited, kind: str, share: float, rng: Generator, donor: np.ndarray) -> Edited:
    """One more edit of a photo.

    Args:
        photo: Pixels with the mask of their edits so far, or `untouched(pixels)`.
        kind: One of `EDITS`.
        share: About how much of the photo to replace. Removals, clones and text have a limit.
        rng: Decides the place, the outline and the care taken.
        donor: The photo that a paste is cut from.
    """
    pixels = np.ascontiguousarray(photo.pixels)
    if kind == "paste":
        done = pasting.paste(pixels, share, rng, donor)
    else:
        done = _WITHIN[kind](pixels, share, rng)
    return Edited(done.pixels, done.mask | photo.mask)


def change(photo: Edited, kind: str, rng: Generator) -> Edited:
    """The photo after one of `CHANGES`, with its mask moved to suit."""
    return _CHANGES[kind](photo._replace(pixels=np.ascontiguousarray(photo.pixels)), rng)
