"""Seams: a long, winding edge that is sharper than any lens can draw."""

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.outlines import enclosed_by
from forensics.localization.reading import Reading

MEASURES = ("hardness", "clutter")
# A step is hard when it is this many times the two steps before it and the two after.
_HARD = 1.8
_STRAIGHT_WEIGHT = 0.2
_SHORTEST_PIECE = 3  # In evidence, which is about one for each turn.
_BRIDGE = 5  # Pixels.
_NOISE = 3
_BESIDE = np.array([[1, 1, 0, 1, 1]], np.uint8)
_UNIT = 16  # Hardness is kept in bytes, in sixteenths.
# Frames and the rims that scanners leave lie within this many pixels of the border.
_RIM = 8
_PLAIN = 24  # Grey levels by which a frame may vary, JPEG ringing included.
_WORTH_OUTLINING = 25


def examine(pixels: np.ndarray) -> Reading:
    y, x, evidence, pieces = _hard_cracks(pixels)
    piece_strengths = np.bincount(pieces, evidence, 30)
    # A crisp photo is full of short hard edges; a seam must stand out from them.
    clutter = np.partition(piece_strengths, -25)[-25]
    credit = np.maximum(piece_strengths - _SHORTEST_PIECE - 2 * clutter, 0)
    kept = credit[pieces] > 0
    if not kept.any():
        return Reading()
    y, x, evidence, pieces = y[kept], x[kept], evidence[kept], pieces[kept]
    seams = _join(y, x)
    strengths = np.bincount(seams, evidence * credit[pieces] / piece_strengths[pieces])
    strength = float(strengths.max())
    measures = {"hardness": evidence[seams == strengths.argmax()].mean(), "clutter": clutter}
    if strength < _WORTH_OUTLINING:
        return Reading(strength, measures)
    strong = strengths[seams] > 0.04 * strength
    region, guessed = enclosed_by(y[strong], x[strong], pixels.shape[:2])
    slack = round((2 + 40 * max(0, guessed - 0.15)) * len(pixels) / len(region))
    claim = "is bounded by a cut edge, sharper than a lens can draw"
    return Reading(strength, measures, region.astype(np.float32), slack=slack, claim=claim)


def _hard_cracks(pixels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each pixel corner on a hard crack: its y and x, its evidence, and the piece it belongs to."""
    upright, level = hardness(pixels)
    # A crack runs between two corners, and cracks that share a corner form a piece.
    upright[1:] = cv2.max(upright[1:], upright[:-1])
    level[:, 1:] = cv2.max(level[:, 1:], level[:, :-1])
    hard = cv2.max(upright, level) > _HARD * _UNIT
    _, pieces = cv2.connectedComponents(hard.view(np.uint8), connectivity=4)
    corners = np.flatnonzero(hard)
    y, x = np.divmod(corners, hard.shape[1])
    both_ways = np.array([upright.ravel()[corners], level.ravel()[corners]]) / (_HARD * _UNIT)
    margins = np.log2(np.maximum(both_ways, 1))
    # Frames and JPEG block edges are hard too, but straight, so turns count for the most.
    evidence = _STRAIGHT_WEIGHT * margins.max(axis=0) + margins.min(axis=0)
    left, top, width, height = _inside_frame(pixels)
    from_border = np.minimum.reduce([y - top, x - left, top + height - y, left + width - x])
    return y, x, evidence * (from_border > _RIM), pieces.ravel()[corners]


def _inside_frame(pixels: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, width and height of what is left when plain margins are trimmed."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.boundingRect((cv2.absdiff(grey, int(grey[0, 0])) > _PLAIN).view(np.uint8))


def _join(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Label points so that those a few pixels apart share a label."""
    y, x = y // _BRIDGE, x // _BRIDGE
    touched = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
    touched[y, x] = 1
    return cv2.connectedComponents(touched)[1][y, x]


def hardness(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the crack left of each pixel, and that above it: its step over its neighbours' steps."""
    upright, level = (np.zeros(pixels.shape[:2], np.uint8) for _ in range(2))
    upright[:, 1:] = _stand_out(pixels[:, 1:], pixels[:, :-1], _BESIDE)
    level[1:] = _stand_out(pixels[1:], pixels[:-1], _BESIDE.T)
    return upright, level


def _stand_out(these: np.ndarray, those: np.ndarray, beside: np.ndarray) -> np.ndarray:
    steps = cv2.transform(cv2.absdiff(these, those), np.full((1, 3), 0.5))
    return cv2.divide(steps, cv2.add(cv2.dilate(steps, beside), _NOISE), scale=_UNIT)
