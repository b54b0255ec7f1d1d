"""What every cue returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from forensics.kernels.opencv import cv2


def _nowhere() -> np.ndarray:
    return np.zeros((1, 1), np.float32)


@dataclass(frozen=True)
class Reading:
    """One cue's view of one photo. The defaults say that it looked, and found nothing.

    The maps span the whole photo, at whatever resolution suits the cue.

    Args:
        strength: The evidence for the region, from 0 up, on the cue's own scale.
        measures: Figures that do not depend on the photo's size, for a learner.
        region: A float32 map, 1 in the part that the cue suspects most.
        odds: A float32 map of the local log odds of alteration.
        twin: For a copy, the region that it matches.
        slack: How many of the photo's pixels the region's outline may be out by.
        claim: Completes "A region at the top left ...".
        obstacle: Why the cue does not apply to this photo. Completes "It did not apply: ...".
    """

    strength: float = 0.0
    measures: dict[str, float] = field(default_factory=dict)
    region: np.ndarray = field(default_factory=_nowhere)
    odds: np.ndarray = field(default_factory=_nowhere)
    twin: np.ndarray | None = None
    slack: int = 0
    claim: str = "differs from the rest of the photo"
    obstacle: str = ""

    def __post_init__(self) -> None:
        for name in ("region", "odds") if self.twin is None else ("region", "odds", "twin"):
            plane = np.asarray(getattr(self, name), np.float32)
            object.__setattr__(self, name, plane)

    def fault(self) -> str:
        """What is wrong with a plug-in's reading, if anything."""
        regions = [self.region] if self.twin is None else [self.region, self.twin]
        if not all(plane.ndim == 2 and np.isfinite(plane).all() for plane in (*regions, self.odds)):
            return "its maps must be 2-D and finite"
        if any(p.any() and not (p.min() >= 0 and 0.5 < p.max() <= 1) for p in regions):
            return "its region must be 1 inside and 0 outside"
        if not 0 <= self.strength < np.inf:
            return "its strength must be from 0 up"
        if self.strength and (self.obstacle or not self.region.any()):
            return (
                "with a strength, it needs a region (all ones for the whole photo) and no obstacle"
            )
        return ""

    @property
    def applied(self) -> bool:
        return not self.obstacle


@dataclass(frozen=True, eq=False)
class Cue:
    """One way to look for an altered region.

    Args:
        examine: From an H×W×3 uint8 array, with sides of 64 px or more, to a `Reading`.
        measures: The keys of its readings' `measures`.
        version: Raise it when the readings change.
        slope: With `intercept`, turns a strength into the chance that `locate` gives the region:
            the log odds are `intercept + slope × log(1 + strength)`. By default, a strength of
            about 19 is an even chance.
        weights: More terms of those log odds: a weight for any of its `measures`.
    """

    examine: Callable[[np.ndarray], Reading]
    measures: Sequence[str] = ()
    version: int = 1
    slope: float = 2.0
    intercept: float = -6.0
    weights: Mapping[str, float] = field(default_factory=dict)

    @property
    def summary_names(self) -> tuple[str, ...]:
        return ("log_strength", "share", *self.measures)

    def chance(self, reading: Reading) -> float:
        shift = sum(by * reading.measures.get(name, 0.0) for name, by in self.weights.items())
        return float(expit(self.intercept + self.slope * np.log1p(reading.strength) + shift))

    def summary(self, reading: Reading) -> list[float]:
        measures = (reading.measures.get(name, 0.0) for name in self.measures)
        return [np.log1p(reading.strength), float(reading.region.mean()), *measures]


def to_luma(pixels: np.ndarray) -> np.ndarray:
    """JPEG's luma, unrounded, as float32."""
    luma = np.empty(pixels.shape[:2], np.float32)
    for top in range(0, len(pixels), 256):  # In bands: a large photo is too big as floats.
        band = pixels[top : top + 256].astype(np.float32)
        luma[top : top + 256] = cv2.cvtColor(band, cv2.COLOR_RGB2GRAY)
    return luma
