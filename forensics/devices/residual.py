"""A photo's residual: its estimate of the sensor's pattern, at two scales."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from forensics.devices.noise import weighted_detail, whitened, without_peaks
from forensics.devices.pattern import Pattern, Shape, quantised
from forensics.kernels.opencv import cv2

SMALL_SIDE = 1600  # what messengers commonly shrink to
_MOST_PIXELS = 66e6  # Larger photos are halved, as their cameras do by default.
_FEW = 5
_TURNS = (None, cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)


@dataclass(frozen=True, eq=False)
class Residual:
    """Of one photo, or summed over several. It is never taller than it is wide."""

    full: Pattern
    shrunk: Pattern | None  # from the photo at `SMALL_SIDE`, if it is larger

    @property
    def shape(self) -> Shape:
        return self.full.shape

    @property
    def small(self) -> Pattern:
        """The scale at which photos of different sizes meet."""
        return self.shrunk or self.full


def turned(picture: np.ndarray, quarters: int) -> np.ndarray:
    """Anticlockwise. OpenCV does this several times faster than a copy of NumPy's view."""
    return cv2.rotate(picture, _TURNS[quarters % 4]) if quarters % 4 else picture


def turns_of(shape: Shape) -> tuple[int, ...]:
    """The quarter turns that keep a shape."""
    return (0, 1, 2, 3) if shape[0] == shape[1] else (0, 2)


def resized(picture: np.ndarray, scale: float) -> np.ndarray:
    size = [max(round(side * scale), 16) for side in picture.shape[::-1]]
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=way)


def _pattern(luma: np.ndarray) -> Pattern:
    return Pattern.of(quantised(whitened(weighted_detail(luma))))


def residual_of(pixels: np.ndarray) -> Residual:
    """The sensor noise of a photo.

    Args:
        pixels: An H×W×3 uint8 array, as `read_photo` gives, or its H×W luma.
    """
    luma = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    # Sensors lie on their side, and an upright phone nearly always turns the picture clockwise.
    luma = turned(luma, int(luma.shape[0] > luma.shape[1]))
    while luma.size > _MOST_PIXELS:
        luma = resized(luma, 0.5)
    scale = SMALL_SIDE / luma.shape[1]
    return Residual(_pattern(luma), _pattern(resized(luma, scale)) if scale < 1 else None)


def summed(parts: Iterable[tuple[Residual, int]]) -> Residual:
    """Of residuals of one shape, each after its quarter turns. Only one is held at a time."""
    totals: dict[int, np.ndarray] = {}
    count = 0
    for residual, quarters in parts:
        count += 1
        for scale, pattern in enumerate(filter(None, (residual.full, residual.shrunk))):
            if scale not in totals:
                totals[scale] = np.zeros(pattern.shape, np.int16)
            totals[scale] += turned(pattern.levels(), quarters)
    # Summing brings out the periodic patterns that were too faint to see in one photo.
    cleaned = map(without_peaks, totals.values()) if count > _FEW else totals.values()
    full, *shrunk = (Pattern.of(quantised(total)) for total in cleaned)
    return Residual(full, shrunk[0] if shrunk else None)
