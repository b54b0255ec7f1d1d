"""Turn arrays between a photo's stored grid and the way that it is shown."""

import numpy as np

type Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the photo

# By EXIF orientation: whether to swap the axes, and which to reverse afterwards.
_TURNS = {
    1: (False, ()),
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


def shown_upright(stored: np.ndarray, orientation: int) -> np.ndarray:
    """A view of an H×W or H×W×C array on the stored grid, as a viewer shows the photo."""
    swaps, reversed_axes = _TURNS[orientation]
    return np.flip(stored.swapaxes(0, 1) if swaps else stored, reversed_axes)


def on_stored_grid(upright: np.ndarray, orientation: int) -> np.ndarray:
    """The inverse of `shown_upright`."""
    return shown_upright(upright, {6: 8, 8: 6}.get(orientation, orientation))


def box_shown_upright(box: Box, orientation: int) -> Box:
    swaps, reversed_axes = _TURNS[orientation]
    left, top, right, bottom = box
    if swaps:
        left, top, right, bottom = top, left, bottom, right
    if 0 in reversed_axes:
        top, bottom = 1 - bottom, 1 - top
    if 1 in reversed_axes:
        left, right = 1 - right, 1 - left
    return left, top, right, bottom
