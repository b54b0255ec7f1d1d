"""Put a JPEG luminance table on libjpeg's scale of quality, and compare tables' shapes."""

import numpy as np

from forensics.jpeg.earlier_tables import STANDARD_TABLE

_QUALITIES = np.arange(1, 101)
_PERCENTS = np.where(_QUALITIES < 50, 5000 // _QUALITIES, 200 - 2 * _QUALITIES)
# Row n is libjpeg's table for quality n + 1.
LIBJPEG_TABLES = np.clip((np.outer(_PERCENTS, STANDARD_TABLE) + 50) // 100, 1, 255)


def nearest_quality(steps: np.ndarray) -> int:
    return int(_QUALITIES[np.abs(np.log(LIBJPEG_TABLES / steps)).sum(axis=1).argmin()])


def quality_words(steps: np.ndarray) -> str:
    quality = nearest_quality(steps)
    return f"quality {'' if (LIBJPEG_TABLES[quality - 1] == steps).all() else 'about '}{quality}"


def is_scaled_copy(steps: np.ndarray, known: np.ndarray) -> bool:
    """Whether one table is the other times a factor, but for the rounding of both."""
    factor = steps.sum() / known.sum()
    return bool(0.3 < factor < 3 and np.abs(steps - factor * known).max() <= 0.6 * (1 + factor))
