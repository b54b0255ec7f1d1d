"""What every cue returns."""

from dataclasses import dataclass, field

import numpy as np

from forensics.kernels.opencv import cv2


def _nowhere() -> np.ndarray:
    return np.zeros((1, 1), np.float32)


@dataclass(frozen=True)
class Reading:
    """One cue's view of one photo. The defaults say that it found nothing.

    The maps are float32 and span the whole photo, at whatever resolution suits the cue.
    """

    strength: float = 0.0  # The evidence for the region, on the cue's own scale.
    measures: dict[str, float] = field(default_factory=dict)  # Size-independent figures.
    region: np.ndarray = field(default_factory=_nowhere)  # 1 in the part it suspects most.
    odds: np.ndarray = field(default_factory=_nowhere)  # Local log odds of alteration.
    twin: np.ndarray | None = None  # For a copy, the region that it matches.
    slack: int = 0  # How many of the photo's pixels the region's outline may be out by.
    claim: str = ""  # Completes "The region at the top left ...".


def to_luma(pixels: np.ndarray) -> np.ndarray:
    """JPEG's luma, unrounded, as float32."""
    luma = np.empty(pixels.shape[:2], np.float32)
    for top in range(0, len(pixels), 256):  # In bands: a large photo is too big as floats.
        band = pixels[top : top + 256].astype(np.float32)
        luma[top : top + 256] = cv2.cvtColor(band, cv2.COLOR_RGB2GRAY)
    return luma
