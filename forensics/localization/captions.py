"""Find lines of text that were laid over the top or the bottom of a photo."""

import numpy as np

from forensics.kernels.opencv import cv2

_MARGIN = 0.2  # of the height, in which a caption lies
_PURE = 14  # levels from black or white
_FEWEST_LETTERS = 4
_HEIGHTS = 0.008, 0.13  # of a letter, in the picture's
_CONTRAST = 70


def between_captions(small: np.ndarray) -> tuple[int, int]:
    """The first line of an RGB picture that is clear of captions, and the one after the last."""
    rows = len(small)
    margin = int(_MARGIN * rows)
    upper, lower = (
        _depth(np.ascontiguousarray(band[:margin]), rows) for band in (small, small[::-1])
    )
    return upper, rows - lower


def _depth(band: np.ndarray, rows: int) -> int:
    """How far from the band's first line its captions reach."""
    grey, depth = cv2.cvtColor(band, cv2.COLOR_RGB2GRAY), 0
    for lightness in (grey, 255 - grey):
        is_ink = lightness > 255 - _PURE - _CONTRAST // 2
        _, marks, stats, _ = cv2.connectedComponentsWithStats(is_ink.view(np.uint8))
        left, top, width, height, area = stats.T
        # A letter's strokes are all of one pure tone, and what is beside them is not.
        pure = np.bincount(marks[lightness > 255 - _PURE], minlength=len(stats))
        beside = cv2.erode(lightness, np.ones((5, 5), np.uint8)) < 255 - _PURE - _CONTRAST
        crisp = np.bincount(marks[beside], minlength=len(stats))
        is_letter = (height >= max(5, _HEIGHTS[0] * rows)) & (height <= _HEIGHTS[1] * rows)
        is_letter &= (pure > 0.4 * area) & (crisp > np.minimum(0.5 * area, 2 * height))
        is_letter &= (width < 2.5 * height) & (top + height < len(band)) & (top > 0)
        is_letter[0] = False
        letters = np.flatnonzero(is_letter)[:300]
        left, top, size = left[letters], top[letters], height[letters]
        # The letters of a line stand side by side, on one base and as tall as each other.
        # The lower band is upside down, so either end may be the base.
        ends = np.minimum(*(np.abs(end - end[:, None]) for end in (top, top + size)))
        in_line = (ends <= 0.08 * size + 1) & (np.abs(size - size[:, None]) <= 0.35 * size)
        fellows = (in_line & (np.abs(left - left[:, None]) < 5 * size)).sum(axis=0)
        # Sky between branches lines up by chance, among many more gaps that do not.
        around = (np.abs(stats[:, :2, None] - (left, top)) < np.outer((5, 1.5), size)).all(axis=1)
        is_text = (fellows >= _FEWEST_LETTERS) & (around.sum(axis=0) <= 3 * fellows)
        depth = max(depth, int((top + 1.6 * size)[is_text].max(initial=0)))
    return min(depth, len(band))
