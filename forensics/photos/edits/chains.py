"""Variants whose chain has an edit. Its mask goes through every later step."""

import re
from collections.abc import Iterator

import numpy as np
from PIL import Image

from forensics.photos.edits.kinds import change, edit
from forensics.photos.edits.shapes import Edited, between
from forensics.photos.variants import CHANGE, EDIT, ORIGINAL, chain, generator_for, make_variants

_SHARES = (0.01, 0.15)
_MOVES = re.compile("crop|middle|tile|shift|quadrant|rotate|flip")


def make_edited(
    photo: Edited, name: str, donor: np.ndarray, done: str = ORIGINAL
) -> Iterator[tuple[str, Edited]]:
    """Yield each picture of one variant, with its resolved name."""
    if not name:
        yield done, photo
        return
    step, _, rest = name.partition("+")
    for resolved, result in _stepped(photo, step, donor):
        yield from make_edited(result, rest, donor, chain(done, resolved))


def _stepped(photo: Edited, step: str, donor: np.ndarray) -> Iterator[tuple[str, Edited]]:
    if found := EDIT.fullmatch(step):
        rng = generator_for(photo.pixels, step)
        yield step, edit(photo, found[1], between(rng, *_SHARES), rng, donor)
    elif found := CHANGE.fullmatch(step):
        yield step, change(photo, found[1], generator_for(photo.pixels, step))
    else:
        for _, resolved, pixels in make_variants(photo.pixels, [step]):
            if _MOVES.match(step):
                mask = next(make_variants(photo.mask, [resolved]))[2]
            else:
                mask = np.array(Image.fromarray(photo.mask).resize(pixels.shape[1::-1]))
            yield resolved, Edited(pixels, mask)
