"""Twins: a part that matches another part down to its noise, at any size, turn or scale."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization import twin_check
from forensics.localization.copy_move import lean_of, manner
from forensics.localization.placements import Placement, propose_placements
from forensics.localization.proposals import by_sift, by_specks
from forensics.localization.reading import Reading
from forensics.localization.regions import fill_holes, glance_at, resize
from forensics.localization.twin_check import Twins, check, scaling

MEASURES = (*twin_check.MEASURES, "lean")
WEIGHTS_FILE = Path(__file__).with_name("twins.json")
_EVEN = 4  # So that a strength's logarithm follows the odds, down to where likenesses lie.
_MAP_PIXELS = 800_000
# Pixels, at most: for the checks and the specks, for blobs, and for SIFT, which doubles its input.
_FINEST, _FOR_BLOBS, _FOR_SIFT = 3_200_000, 1_000_000, 450_000


def examine(pixels: np.ndarray) -> Reading:
    luma = plane_of(pixels)
    if not (found := candidates(luma)):
        return Reading()
    best = max(found, key=lambda twins: log_odds(twins.measures))
    small = _reduced(luma, _MAP_PIXELS)[0]
    sides = [(side > 0.5).view(np.uint8) for side in both_sides(best, luma.shape, small.shape)]
    if not all(side.any() for side in sides):
        return Reading()
    lean = lean_of(small, *sides)
    copy, source = sides if lean > 0 else sides[::-1]
    return Reading(
        float(np.exp(min(log_odds(best.measures) + _EVEN, 40))),
        {**best.measures, "lean": abs(lean)},
        copy,
        twin=source,
        slack=round(2 * best.frame[0, 0] * len(pixels) / len(luma)),
        claim=f"is a {manner(best.affine[:2])} copy of another part of the photo",
    )


@functools.cache
def _layers() -> list[np.ndarray]:
    return [np.array(layer) for layer in json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))]


def log_odds(measures: dict[str, float]) -> float:
    """Of a copy against a likeness, from one hidden layer. `benchmarks/fit_twins.py` fits it."""
    hidden, output = _layers()
    units = np.maximum(hidden @ [*(measures[name] for name in twin_check.MEASURES), 1], 0)
    return float(output @ [*units, 1])


def _reduced(luma: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """A smaller plane, and the map from its pixels to those of `luma`."""
    factor = max(1, np.sqrt(luma.size / most))
    small = resize(luma, tuple(max(8, round(side / factor)) for side in luma.shape))
    return small, _enlargement(small.shape, luma.shape)


def _enlargement(small: tuple[int, ...], large: tuple[int, ...]) -> np.ndarray:
    down, across = np.divide(large, small)
    return np.vstack([scaling(across)[0], scaling(down)[1], (0, 0, 1)])


def _enlarged(placement: Placement, frame: np.ndarray) -> Placement:
    affine = frame @ np.vstack([placement.affine, (0, 0, 1)]) @ np.linalg.inv(frame)
    return Placement(affine[:2], placement.anchors @ frame[:2, :2] + frame[:2, 2], placement.rigid)


def _placements(luma: np.ndarray) -> Iterator[Placement]:
    yield from by_specks(luma)
    for propose, most in ((propose_placements, _FOR_BLOBS), (by_sift, _FOR_SIFT)):
        small, frame = _reduced(luma, most)
        # Any symmetrical thing matches itself at a few points.
        yield from (
            _enlarged(each, frame) for each in propose(small) or () if len(each.anchors) > 4
        )


def _is_known(placement: Placement, twins: Twins) -> bool:
    points = np.column_stack([placement.anchors, np.ones(len(placement.anchors))])
    return any(
        np.median(np.abs(points @ (placement.affine - known[:2]).T)) < 1.5
        for known in (twins.affine, np.linalg.inv(twins.affine))
    )


def candidates(luma: np.ndarray) -> list[Twins]:
    pyramid, found = [luma], list[Twins]()
    while min(pyramid[-1].shape) > 200:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    for placement in _placements(luma):
        if not any(_is_known(placement, twins) for twins in found):
            found += filter(None, [check(pyramid, placement)])
    return found


def plane_of(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(glance_at(pixels, _FINEST), cv2.COLOR_RGB2GRAY).astype(np.float32)


def both_sides(twins: Twins, plane: tuple[int, ...], shape: tuple[int, ...]) -> list[np.ndarray]:
    """The region and what it matches, as maps of `shape` that span the plane."""
    to_map = np.linalg.inv(_enlargement(shape, plane))
    solid = fill_holes(twins.region).astype(np.float32)
    return [
        cv2.warpAffine(solid, (to_map @ to @ twins.frame)[:2], shape[::-1])
        for to in (np.eye(3), twins.affine)
    ]
