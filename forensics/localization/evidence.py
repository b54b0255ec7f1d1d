"""What one cue found in one photo: whether it applied, how strong it is, and where."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.reading import Reading

_LEAST_SHARE = 0.1  # of a region, for one of its pieces to be named
_MOST_SPOTS = 4


@dataclass(frozen=True)
class Spot:
    """One piece of a region, on the photo's stored pixel grid."""

    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares of the photo
    ninth: int  # the cell of a 3×3 grid that it lies in, in reading order


@dataclass(frozen=True)
class Evidence:
    cue: str
    obstacle: str  # why the cue did not apply; empty if it did
    strength: float  # on the cue's own scale
    chance: float  # from 0 to 1, on a scale that the cues share
    claim: str
    share: float  # of the photo, that the region covers
    spots: tuple[Spot, ...]  # the region's pieces, largest first
    twin: tuple[Spot, ...]  # for a copy, those of what it matches

    @classmethod
    def of(cls, cue: str, reading: Reading, chance: float) -> Self:
        found = float(reading.strength), chance, reading.claim, float(reading.region.mean())
        twin = () if reading.twin is None else _spots(reading.twin)
        return cls(cue, reading.obstacle, *found, _spots(reading.region), twin)

    @property
    def applied(self) -> bool:
        return not self.obstacle


def _spots(region: np.ndarray) -> tuple[Spot, ...]:
    marked = region > region.max() / 2
    left, top, width, height = cv2.boundingRect(marked.view(np.uint8))
    if not width:
        return ()
    marked = marked[top : top + height, left : left + width]
    _, pieces, measures, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    areas = measures[1:, cv2.CC_STAT_AREA]
    largest = np.argsort(-areas, kind="stable")[:_MOST_SPOTS]
    named = largest[areas[largest] >= _LEAST_SHARE * areas.max(initial=0)]
    return tuple(
        _spot(np.argwhere(pieces == 1 + at) + np.array([top, left]), region.shape) for at in named
    )


def _spot(points: np.ndarray, shape: tuple[int, ...]) -> Spot:
    """Named by its own pixel nearest its middle, since a bent piece's middle lies outside it."""
    size = np.array(shape)
    middle = points[((points - points.mean(axis=0)) ** 2).sum(axis=1).argmin()]
    row, column = (3 * (middle + 0.5) // size).astype(int)
    (top, left), (bottom, right) = points.min(axis=0) / size, (points.max(axis=0) + 1) / size
    return Spot((left, top, right, bottom), int(3 * row + column))
