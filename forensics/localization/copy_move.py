"""Copy-move: two parts of a photo that match more closely than two real things ever do."""

from typing import NamedTuple

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.placements import NEAREST_COPY, Placement, propose_placements
from forensics.localization.reading import Reading, to_luma
from forensics.localization.regions import (
    blur,
    fill_holes,
    shrink_to,
    square,
    strongest_region,
)

MEASURES = ("likeness", "exactness", "anchors", "rivals", "warped", "lean")
_MOST_PIXELS = 1_300_000
# The squared difference that compression alone leaves between smoothed copies.
_NOISE = 1.0


class _Pair(NamedTuple):
    """A region, on a grid of every second pixel, that matches what a placement leads to."""

    placement: Placement
    region: np.ndarray
    strength: float
    likeness: float
    exactness: float


def examine(pixels: np.ndarray) -> Reading:
    luma = to_luma(shrink_to(pixels, _MOST_PIXELS))
    placements = propose_placements(luma)
    if placements is None:
        return Reading(obstacle="the photo has too little texture to match")
    if not placements:
        return Reading()
    smooth = blur(luma, 1.0)
    detail = _detail(smooth)
    pairs = [_verify(smooth, detail, placement) for placement in placements]
    best = max(pairs, key=lambda pair: pair.strength)
    if not best.strength:
        return Reading()
    affine = best.placement.affine
    one = cv2.dilate(fill_holes(best.region).view(np.uint8), square(1))
    other = _pull(one, cv2.invertAffineTransform(affine * (1, 1, 0.5)))
    lean = lean_of(_halve(smooth), one, other)
    copy, source = (one, other) if lean > 0 else (other, one)
    measures = {
        "likeness": best.likeness,
        "exactness": best.exactness,
        "anchors": np.log1p(len(best.placement.anchors)),
        "rivals": sum(pair.strength for pair in pairs) / best.strength - 1,
        "warped": float(not best.placement.rigid),
        "lean": abs(lean),
    }
    return Reading(
        best.strength,
        measures,
        copy.astype(np.float32),
        twin=source.astype(np.float32),
        slack=round(2 * len(pixels) / len(luma)),
        claim=f"is a {manner(affine)} copy of another part of the photo",
    )


def manner(affine: np.ndarray) -> str:
    area = np.linalg.det(affine[:, :2])
    turn = np.degrees(np.arctan2(affine[0, 1], affine[1, 1]))
    ways = {"mirrored": area < 0, "turned": abs(turn) > 3, "scaled": abs(abs(area) - 1) > 0.08}
    return ", ".join(way for way, applies in ways.items() if applies) or "plain"


def lean_of(luma: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """Above zero if `one` looks like the copy: it meets its surroundings at a harder step."""
    edges = np.log(4 + np.hypot(cv2.Sobel(luma, -1, 1, 0), cv2.Sobel(luma, -1, 0, 1)))
    return _along_outline(edges, one) - _along_outline(edges, other)


def _along_outline(plane: np.ndarray, region: np.ndarray) -> float:
    return cv2.mean(plane, cv2.morphologyEx(region, cv2.MORPH_GRADIENT, square(1)))[0]


def _halve(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(plane, None, fx=0.5, fy=0.5)


def _pull(plane: np.ndarray, affine: np.ndarray, outside: float = 0) -> np.ndarray:
    """At each pixel, what `plane` holds where `affine` leads."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, affine, plane.shape[::-1], flags=flags, borderValue=outside)


def _windowed_error(difference: np.ndarray) -> np.ndarray:
    """The mean square around every second pixel."""
    return cv2.blur(_halve(difference * difference), (3, 3))


def _detail(smooth: np.ndarray) -> np.ndarray:
    """How much each window differs from itself after a small slip in its blandest direction.

    Flat areas and straight edges match their like anywhere, and have none.
    """
    padded = cv2.copyMakeBorder(smooth, 3, 3, 3, 3, cv2.BORDER_REFLECT)
    height, width = smooth.shape
    slips = ((0, 3), (3, 0), (2, 2), (2, -2))
    slipped = (padded[3 + down :, 3 + across :][:height, :width] for down, across in slips)
    return np.minimum.reduce([_windowed_error(smooth - other) for other in slipped])


def _verify(smooth: np.ndarray, detail: np.ndarray, placement: Placement) -> _Pair:
    affine = placement.affine
    difference = smooth - _pull(smooth, affine, outside=-255)
    x, y = np.rint(placement.anchors).astype(int).T
    # A forger may brighten or darken the copy.
    error = _windowed_error(difference - np.median(difference[y, x]))
    matching = (error < 2.5 * _NOISE + 0.2 * detail) & _moved_far(affine, detail.shape)
    likeness = np.log((detail + _NOISE) / (error + _NOISE))
    # Real repeats, such as windows, look alike but are never equal to within compression noise.
    allowed = detail * (0.01 if placement.rigid else 0.02)
    evidence = np.maximum(likeness - 1, 0) * np.exp(np.clip(allowed - error, -50, 0) / (3 * _NOISE))
    region, total = strongest_region(evidence, matching)
    if not total:
        return _Pair(placement, region, 0, 0, 0)
    if_exact = np.maximum(np.log1p(detail[region] / _NOISE) - 1, 0).sum()
    exactness = total / max(if_exact, total)
    # A pattern or a row of like things leads back into itself; a copy lies apart from its source.
    apart = (
        1 - evidence[region] @ _pull(region.view(np.uint8), affine * (1, 1, 0.5))[region] / total
    )
    chances = np.sqrt(max(1, smooth.size / 100_000))  # A larger photo holds more coincidences.
    strength = float(total * exactness * apart**2 / chances)
    return _Pair(placement, region, strength, likeness[region].mean(), exactness)


def _moved_far(affine: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Near a mirror's axis or a turn's centre, pixels merely match themselves."""
    down, across = (2 * axis.astype(np.float32) for axis in np.indices(shape, sparse=True))
    moves = (affine - np.eye(2, 3)).astype(np.float32)
    sideways, downward = (by_x * across + (by_y * down + shift) for by_x, by_y, shift in moves)
    return sideways * sideways + downward * downward > NEAREST_COPY**2
