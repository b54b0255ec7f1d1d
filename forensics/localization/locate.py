"""From a photo's pixels to a verdict, a mask and the reasons for them."""

from dataclasses import dataclass

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization import fusion
from forensics.localization.cues import read_cues
from forensics.localization.evidence import describe
from forensics.localization.regions import resize, shrink_to
from forensics.photos.limits import MIN_SIDE

VERSION = 1
# From this score up to `fusion.CONVINCING`, the verdict is inconclusive.
DOUBTFUL = 0.3
# Cues read the photo itself; only the maps of a larger one are drawn at this size and enlarged.
_CANVAS_PIXELS = 2_000_000
_LEAST_DETAIL = 0.002  # The share of pixels that must differ from their neighbours.


@dataclass(frozen=True)
class Finding:
    """What `locate` makes of a photo. Both maps are on its stored pixel grid."""

    heatmap: np.ndarray  # uint8; white is suspect
    mask: np.ndarray  # bool; the most suspect region, whatever the verdict
    score: float  # 0 to 1
    verdict: str  # "authentic", "spliced" or "inconclusive"
    evidence: tuple[str, ...]


def locate(pixels: np.ndarray) -> Finding:
    """Look for pasted and copied regions in a uint8 H×W×3 photo."""
    shape = pixels.shape[:2]
    if min(shape) < MIN_SIDE:
        return _no_answer(shape, f"The photo is under {MIN_SIDE} px on a side: too small to judge.")
    pixels = np.ascontiguousarray(pixels)
    canvas = shrink_to(pixels, _CANVAS_PIXELS)
    if _is_flat(canvas):
        return _no_answer(shape, "The photo is flat: it has no noise or detail to examine.")
    readings = read_cues(pixels)
    readings["copy_move"] = fusion.tell_copy_from_source(
        readings["copy_move"], readings["jpeg_history"]
    )
    chances = fusion.weigh(readings)
    mask = fusion.draw_mask(readings, chances, canvas, len(canvas) / len(pixels))
    score = max(chances.values())
    return Finding(
        heatmap=resize(fusion.draw_heat(readings, chances, mask), shape),
        mask=resize(mask.view(np.uint8), shape).view(bool),
        score=score,
        verdict=_verdict(score),
        evidence=describe(readings, chances),
    )


def _verdict(score: float) -> str:
    if score >= fusion.CONVINCING:
        return "spliced"
    return "inconclusive" if score >= DOUBTFUL else "authentic"


def _is_flat(pixels: np.ndarray) -> bool:
    steps = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return int(np.count_nonzero(steps)) < _LEAST_DETAIL * pixels.size


def _no_answer(shape: tuple[int, ...], reason: str) -> Finding:
    return Finding(np.zeros(shape, np.uint8), np.zeros(shape, bool), 0.0, "inconclusive", (reason,))
