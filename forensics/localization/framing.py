"""Tell a photo from what was drawn around it: bars, frames, and a screen's words and buttons."""

from dataclasses import dataclass

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.captions import between_captions
from forensics.localization.regions import glance_at, square

_MOST_PIXELS = 1_000_000
_PLAIN = 2  # grey levels by which a drawn area may vary, after a save
_LONG = 0.25  # of a side, for a run of one colour to be a bar's
_STRAIGHT = 0.75  # the share of a side on which the photo reaches its frame
_BARE = 0.85  # and on which the frame is bare, this many lines out:
_GAPS = (1, 2, 5, 9)
_LEAST_PHOTO = 0.06  # of the picture
_GRID = 16  # A box starts on every codec's grid.
_SMALLEST = 64


@dataclass(frozen=True)
class Framing:
    """Where the photo lies in a picture.

    Attributes:
        box: Left, top, width and height of the photo, a little within any bars, frame or
            captions.
        is_framed: Whether there is anything around it.
        graphics: The share of the picture that lies outside the photo.
        is_drawn: Whether it is text or graphics, with no photo to speak of.
    """

    box: tuple[int, int, int, int]
    is_framed: bool = False
    graphics: float = 0.0
    is_drawn: bool = False


def framing_of(pixels: np.ndarray) -> Framing:
    """`pixels` is H×W×3 uint8."""
    sides, small = np.array(pixels.shape[1::-1]), glance_at(pixels, _MOST_PIXELS)
    whole, factor = (0, 0, pixels.shape[1], len(pixels)), sides[0] / small.shape[1]
    if (corners := _within_bars(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))) is None:
        return Framing(whole, graphics=1.0, is_drawn=True)
    (left, top), (right, bottom) = starts, ends = corners
    graphics = 1 - (ends - starts).prod() / (small.shape[0] * small.shape[1])
    starts[1], ends[1] = top + np.array(between_captions(small[top:bottom, left:right]))
    starts = np.ceil((starts + 1) * factor / _GRID).astype(int) * _GRID * (starts > 0)
    size = np.where(ends < small.shape[1::-1], (ends - 2) * factor, sides).astype(int) - starts
    if (size == sides).all() or size.min() < _SMALLEST:
        return Framing(whole)
    (left, top), (width, height) = starts.tolist(), size.tolist()
    return Framing((left, top, width, height), True, float(graphics))


def _within_bars(grey: np.ndarray) -> np.ndarray | None:
    """The photo's top left and bottom right corners, as x and y. None if there is no photo."""
    whole, ground = np.array([(0, 0), grey.shape[::-1]]), _ground(grey)
    if not ground.any():
        return whole
    # Letters and lines are thin, and a photo is not.
    reach = square(min(grey.shape) // 80 + 2)
    solid = cv2.morphologyEx((~ground).view(np.uint8), cv2.MORPH_OPEN, reach)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if areas.max(initial=0) < _LEAST_PHOTO * grey.size:
        return None if _is_one_tone(grey, ground) else whole
    photo = pieces == 1 + areas.argmax()
    corners = np.transpose([_extent(photo.T, ground.T), _extent(photo, ground)])
    return corners if (corners[1] - corners[0]).min() >= _SMALLEST / 2 else whole


def _extent(photo: np.ndarray, ground: np.ndarray) -> tuple[int, int]:
    """The photo's first line, and the one after its last, where they meet the ground abruptly."""
    counts = photo.sum(axis=1)
    full = np.flatnonzero(counts > _STRAIGHT * counts.max())
    first, last = full[0], full[-1]

    def is_cut(inside: int, outside: int) -> bool:
        return 0 <= outside < len(photo) and ground[outside, photo[inside]].mean() > _BARE

    return (
        first * any(is_cut(first, first - gap) for gap in _GAPS),
        last + 1 if any(is_cut(last, last + gap) for gap in _GAPS) else len(photo),
    )


def _is_one_tone(grey: np.ndarray, ground: np.ndarray) -> bool:
    """A sky or a wall passes through many plain tones; paper and screens keep to a few."""
    counts = np.sort(np.bincount(grey[ground]))[::-1]
    return bool(counts[:3].sum() > 0.7 * counts.sum())


def _ground(grey: np.ndarray) -> np.ndarray:
    """Areas of one tone, if a long run of it lies along the picture's edge or across all of it."""
    tones = np.zeros(256, bool)
    for lines in (grey, grey.T):
        length = int(_LONG * lines.shape[1])
        probes = np.ascontiguousarray(lines[[0, 1, -2, -1]])
        runs = cv2.morphologyEx(
            probes,
            cv2.MORPH_GRADIENT,
            np.ones((1, 2 * length + 1), np.uint8),
            borderType=cv2.BORDER_REFLECT,
        )
        tones[probes[runs <= 1]] = True
        across = lines[::4]
        tones[across[np.ptp(across, axis=1) <= 1, 0]] = True
    if not tones.any():
        return np.zeros(grey.shape, bool)
    near = np.convolve(tones, np.ones(2 * _PLAIN + 1), "same") > 0
    is_flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square(1)) <= _PLAIN
    is_toned = near[grey]
    return (cv2.dilate((is_flat & is_toned).view(np.uint8), square(1)) > 0) & is_toned
