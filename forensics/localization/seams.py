"""Seams: a long, winding edge that is sharper than any lens can draw."""

import numpy as np

from forensics.kernels.jit import kernel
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
    corners = np.flatnonzero(hard)
    y, x = np.divmod(corners, hard.shape[1])
    both_ways = np.array([upright.ravel()[corners], level.ravel()[corners]]) / (_HARD * _UNIT)
    margins = np.log2(np.maximum(both_ways, 1))
    # Frames and JPEG block edges are hard too, but straight, so turns count for the most.
    evidence = _STRAIGHT_WEIGHT * margins.max(axis=0) + margins.min(axis=0)
    left, top, width, height = _inside_frame(pixels)
    from_border = np.minimum.reduce([y - top, x - left, top + height - y, left + width - x])
    return y, x, evidence * (from_border > _RIM), _pieces(corners, hard.shape[1])


@kernel
def _pieces(corners: np.ndarray, width: int) -> np.ndarray:
    """For each of a few pixels in reading order, the first of those that it is connected with."""
    firsts, above = np.arange(len(corners)), 0
    for at, corner in enumerate(corners):
        while corners[above] < corner - width:
            above += 1
        for other, place in (
            (at - 1, corner - 1 if corner % width else -1),
            (above, corner - width),
        ):
            if corners[other] == place:
                one, another = _first(firsts, at), _first(firsts, other)
                firsts[max(one, another)] = min(one, another)
    for at in range(len(firsts)):
        firsts[at] = firsts[firsts[at]]
    return firsts


@kernel
def _first(firsts: np.ndarray, at: int) -> int:
    while firsts[at] != at:
        firsts[at] = firsts[firsts[at]]
        at = firsts[at]
    return at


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
    _stand_out(np.ascontiguousarray(pixels).reshape(len(pixels), -1), upright, level)
    return upright, level


@kernel
def _stand_out(lines: np.ndarray, upright: np.ndarray, level: np.ndarray) -> None:
    height, width = level.shape
    # Steps along one line, and down to the last five lines. There are none beyond the edges.
    across, down = np.zeros(width + 3, np.uint8), np.zeros((5, width), np.uint8)
    for y in range(height + 2):
        down[y % 5] = 0
        if y < height:
            _steps(lines[y, 3:], lines[y], across[2:-2])
            _ratios(across[2:], across, across[1:], across[3:], across[4:], upright[y, 1:])
        if 0 < y < height:
            _steps(lines[y], lines[y - 1], down[y % 5])
        if y > 2:
            before, after = down[(y - 3) % 5], down[(y - 1) % 5]
            _ratios(down[(y - 2) % 5], down[(y - 4) % 5], before, after, down[y % 5], level[y - 2])


@kernel
def _steps(these: np.ndarray, those: np.ndarray, steps: np.ndarray) -> None:
    """Half the sum of the colours' differences."""
    for x in range(len(steps)):
        total = np.int16(0)
        for colour in range(3):
            one, other = these[3 * x + colour], those[3 * x + colour]
            total = np.int16(total + np.uint8(max(one, other) - min(one, other)))
        steps[x] = np.int32(min(np.rint(np.float32(total) * np.float32(0.5)), np.float32(255)))


@kernel
def _ratios(
    steps: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray, out: np.ndarray
) -> None:
    for x in range(len(out)):
        beside = min(np.float32(max(a[x], b[x], c[x], d[x])) + np.float32(_NOISE), np.float32(255))
        ratio = np.float32(steps[x]) * np.float32(_UNIT) / beside
        out[x] = np.int32(min(np.rint(ratio), np.float32(255)))
