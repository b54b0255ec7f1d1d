"""What each of `locate`'s cues found: its strength, its region's share and its own measures."""

import numpy as np

from forensics.localization.cues import SUMMARY_NAMES, summarise

VERSION = 1
SIZE = len(SUMMARY_NAMES)


def compute(pixels: np.ndarray) -> np.ndarray:
    return summarise(pixels)
