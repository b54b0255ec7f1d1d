"""Move a coarse region's outline onto the nearest edges of the photo."""

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.regions import square

_OUTSIDE, _INSIDE = 1, 2


def snap(region: np.ndarray, pixels: np.ndarray, slack: int) -> np.ndarray:
    """Redraw the outline of a boolean `region`, by watershed, within `slack` pixels of itself."""
    left, top, width, height = cv2.boundingRect(
        cv2.dilate(region.view(np.uint8), square(slack + 2))
    )
    around = np.s_[top : top + height, left : left + width]
    snapped = np.zeros_like(region)
    snapped[around] = _flood(region[around], pixels[around], slack)
    return snapped


def _flood(region: np.ndarray, pixels: np.ndarray, slack: int) -> np.ndarray:
    solid = region.view(np.uint8)
    # A thin part has no pixel `slack` deep, so its spine stands in for them.
    depth = cv2.distanceTransform(solid, cv2.DIST_L1, 3)
    core = region & (depth >= np.minimum(slack + 1, 0.7 * cv2.dilate(depth, square(slack))))
    markers = np.where(cv2.dilate(solid, square(slack)), _INSIDE * core, _OUTSIDE).astype(np.int32)
    # OpenCV gives up the outermost pixels, so it is handed a spare rim.
    padded = (
        cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_REPLICATE) for plane in (pixels, markers)
    )
    flooded = cv2.watershed(*padded)[1:-1, 1:-1]
    # Where there is no edge to follow, a watershed wanders through the noise.
    inside = np.where(flooded > 0, flooded == _INSIDE, region)
    return cv2.medianBlur(inside.view(np.uint8), 2 * min(slack, 3) + 1).view(bool)
