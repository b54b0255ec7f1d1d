"""What a photo has been through as a whole, which decides what the cues can still say of it."""

from dataclasses import dataclass

import numpy as np

from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.kernels.opencv import cv2
from forensics.localization.quantisation import COARSE, marks_of
from forensics.localization.reading import to_luma
from forensics.localization.regions import glance_at, square

_BANDS, _BAND = 12, 2 * BLOCK  # that are sampled
_LEAST_DETAIL = 0.002  # The share of pixels that must differ from their neighbours.
_FEW_COLOURS, _FEW_GREYS = 256, 40
# The mean step of the lowest frequencies, at about quality 35, and at 86.
_CRUSHED, _COARSE = 17, 3.3
_EARLIER_SAVE = 0.5  # The variance of a block's log odds against it, when one shows.
_LOWEST = [1, 2, 6, 7, 11]  # among `COARSE`
_FLAT = "The photo is flat: it has no noise or detail to examine."
_POSTERISED = "The photo has so few colours that no sign of an edit would remain."
_COMPRESSED = "The photo is so heavily compressed that no sign of an edit would remain."


@dataclass(frozen=True)
class Conditions:
    obstacle: str = ""  # why no cue applies
    is_worn: bool = False  # The last save was coarse, and nothing shows of one before it.
    is_print: bool = False

    @property
    def is_flat(self) -> bool:
        return self.obstacle == _FLAT


def conditions_of(pixels: np.ndarray) -> Conditions:
    small = glance_at(pixels, 1_000_000)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    if np.count_nonzero(steps) < _LEAST_DETAIL * small.size:
        return Conditions(_FLAT)
    tops = np.unique(np.linspace(0, len(pixels) // _BAND - 1, _BANDS).astype(int)) * _BAND
    sample = np.concatenate([pixels[top : top + _BAND] for top in tops])
    if _has_few_colours(sample):
        return Conditions(_POSTERISED)
    spectra = block_dct(to_luma(sample) - 128).reshape(-1, BLOCK * BLOCK)
    marks = marks_of(spectra[:, COARSE], np.abs(spectra[:, 0]) < 120 * BLOCK)
    step = float(np.sort(marks.steps[_LOWEST])[1:-1].mean())
    if step >= _CRUSHED:
        return Conditions(_COMPRESSED)
    is_worn = step > _COARSE and marks.weight.mean() < _EARLIER_SAVE
    return Conditions("", bool(is_worn), _is_print(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)))


def _has_few_colours(sample: np.ndarray) -> bool:
    codes = sample[::2, ::2].astype(np.int32) @ np.array([65536, 256, 1], np.int32)
    colours = len(np.unique(codes))
    if (sample[..., :1] == sample).all():
        return colours <= _FEW_GREYS
    # A small sample of any photo has few colours.
    return colours <= min(_FEW_COLOURS, sample.size / 200)


def _is_print(grey: np.ndarray) -> bool:
    """Whether it is nearly all thin dark marks on even paper."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(max(grey.shape) // 150 + 2))
    darkest, lightest = np.quantile(paper[::4, ::4], (0.05, 0.95))
    if darkest < 100 or lightest - darkest > 25 or (paper - grey < 14).mean() < 0.62:
        return False
    is_ink = grey < 0.7 * paper.astype(np.float32)
    areas = cv2.connectedComponentsWithStats(is_ink.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool(np.count_nonzero(areas > 5) > 60)
