"""Innocent readings of a lead: the edge of something drawn, print, and a change of tone."""

import numpy as np

from forensics.jpeg.block_dct import BLOCK
from forensics.kernels.opencv import cv2
from forensics.localization.reading import Reading
from forensics.localization.regions import glance_at, resize, square
from forensics.localization.windows import MOST_PIXELS

_NOISELESS = 0.6  # mean curvature, in grey levels
_LEAST_BACKDROP = 0.005  # of the photo
_DRAWING = 0.4  # With this share of it noiseless, a picture is a screen's, or has few colours.
_MOSTLY = 0.55
_DRAWN = "its one lead is the edge of a blank or drawn area"
_PRINT = "its one lead is in print, where letters and words repeat of themselves"
# Below this, what lies between the letters differs, as it would not in a copy.
_SAME_PAPER = 1.9
_TONED = "its one lead is faint and widely spread, as a change of tone leaves it"
# A block's mean log odds; the pixels over which they add up to a false lead; the network's support.
_FAINT, _WIDE, _BORNE_OUT = 1.6, 150_000, 4


def excuse(name: str, lead: Reading, photo: np.ndarray) -> str:
    """Why a cue's lead is no sign of an edit, if there is a reason."""
    if name == "seams":
        grey = _grey(photo, MOST_PIXELS)
        blank = _blank_blocks(grey)
        return _DRAWN * (_has_blank_corners(grey) or _runs_along_a_backdrop(lead.region, blank))
    if name in ("twins", "copy_move") and lead.measures.get("calm_likeness", 0) < _SAME_PAPER:
        return _PRINT * _is_print(lead.region, _grey(photo, 2_000_000))
    if name == "jpeg_history" and lead.measures["contrast"] < _FAINT:
        is_wide = float(lead.region.mean()) * photo.shape[0] * photo.shape[1] > _WIDE
        return _TONED * (is_wide and lead.measures["support"] < _BORNE_OUT)
    return ""


def _grey(photo: np.ndarray, most: int) -> np.ndarray:
    return cv2.cvtColor(glance_at(photo, most), cv2.COLOR_RGB2GRAY)


def _blank_blocks(grey: np.ndarray) -> np.ndarray:
    curvature = cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S), alpha=8)
    return resize(curvature, tuple(side // BLOCK for side in grey.shape)) < 8 * _NOISELESS


def _has_blank_corners(grey: np.ndarray) -> bool:
    """As a photo has that was turned a little, and not cropped."""
    return bool(np.ptp([np.rot90(grey, turn)[:4, :4] for turn in range(4)]) <= 2)


def _runs_along_a_backdrop(region: np.ndarray, is_blank: np.ndarray) -> bool:
    """A backdrop has no noise, and reaches the picture's edge, as a blank corner does."""
    if is_blank.mean() > _DRAWING:
        return True
    _, parts, stats, _ = cv2.connectedComponentsWithStats(is_blank.view(np.uint8))
    is_backdrop = np.zeros(len(stats), bool)
    is_backdrop[np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])] = True
    is_backdrop &= stats[:, cv2.CC_STAT_AREA] > _LEAST_BACKDROP * is_blank.size
    backdrop, inside = (
        is_blank & is_backdrop[parts],
        (resize(region, is_blank.shape) > 0.5).view(np.uint8),
    )
    outline = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, square(1)) > 0
    near = cv2.dilate(backdrop.view(np.uint8), square(3))
    return bool(outline.any() and near[outline].mean() > _MOSTLY)


def _is_print(region: np.ndarray, grey: np.ndarray) -> bool:
    """Whether the region is several thin dark marks on paper that is even there."""
    inside = resize(region, grey.shape) > 0.5
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(max(grey.shape) // 150 + 3))
    if not inside.any():
        return False
    darkest, lightest = np.quantile(paper[inside], (0.1, 0.9))
    is_ink = inside & (grey < 0.7 * paper.astype(np.float32))
    is_bare = (paper - grey < 0.1 * darkest)[inside].mean() > 0.35
    marks = cv2.connectedComponents(is_ink.view(np.uint8))[0] - 1
    is_inked = is_ink.sum() > 0.05 * inside.sum() and marks >= 2
    return bool(darkest > 100 and lightest - darkest < 0.15 * lightest and is_bare and is_inked)
