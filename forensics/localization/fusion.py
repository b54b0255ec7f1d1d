"""Weigh the cues against one another, into one score, one mask and one heat map."""

import dataclasses

import numpy as np
from scipy.special import expit

from forensics.kernels.opencv import cv2
from forensics.localization.cues import CUES
from forensics.localization.reading import Reading
from forensics.localization.regions import blur, resize
from forensics.localization.snapping import snap

CONVINCING = 0.5
# One unit of JPEG log odds is worth this much of the step along a copy's outline.
_JPEG_SAY = 0.15
_LAYER_SIDE = 320


def weigh(readings: dict[str, Reading]) -> dict[str, float]:
    """For each cue, the chance that its region is an alteration. The likeliest comes first."""
    chances = {
        name: CUES[name].chance(reading.strength) if reading.region.any() else 0.0
        for name, reading in readings.items()
    }
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def tell_copy_from_source(copy: Reading, jpeg: Reading) -> Reading:
    """Of two matching regions, the one that lacks the photo's JPEG history is the copy."""
    if copy.twin is None or not (copy.twin.any() and copy.region.any()):
        return copy
    odds = resize(jpeg.odds, copy.region.shape)
    surplus = odds[copy.twin > 0.5].mean() - odds[copy.region > 0.5].mean()
    if _JPEG_SAY * surplus > copy.measures["lean"]:
        return dataclasses.replace(copy, region=copy.twin, twin=copy.region)
    return copy


def draw_mask(
    readings: dict[str, Reading], chances: dict[str, float], canvas: np.ndarray, scale: float
) -> np.ndarray:
    """The regions worth marking, snapped to `canvas`, which is the photo times `scale`."""
    marked = [name for name, chance in chances.items() if chance >= CONVINCING]
    # Where cues find the same thing, the one with the finest outline draws it.
    marked.sort(key=lambda name: readings[name].slack)
    mask = np.zeros(canvas.shape[:2], bool)
    for name in marked or list(chances)[:1]:
        region = resize(readings[name].region, canvas.shape) > 0.5
        if region.any() and not _repeats(region, mask):
            mask |= snap(region, canvas, max(1, round(readings[name].slack * scale)))
    return mask


def _repeats(region: np.ndarray, mask: np.ndarray) -> bool:
    return (region & mask).sum() > 0.3 * min(region.sum(), mask.sum())


def _local(reading: Reading, shape: tuple[int, ...]) -> np.ndarray:
    """A cue's evidence at each place, from 0 to 2."""
    local = resize(reading.region, shape) + resize(expit(reading.odds - 1), shape)
    return local if reading.twin is None else local + resize(reading.twin, shape) * 0.7


def draw_layers(readings: dict[str, Reading], shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """The map of each cue that applied, as bytes."""
    small = tuple(-(-side * _LAYER_SIDE // max(*shape, _LAYER_SIDE)) for side in shape)
    return {
        name: cv2.convertScaleAbs(_local(reading, small), alpha=127)
        for name, reading in readings.items()
        if reading.applied
    }


def draw_heat(
    readings: dict[str, Reading], chances: dict[str, float], mask: np.ndarray
) -> np.ndarray:
    """Bytes shaped as `mask`: brightest inside it, and shaded by each cue's local evidence."""
    coarse = tuple(-(-side // 4) for side in mask.shape)
    shading = sum(
        np.sqrt(chances[name]) * _local(found, coarse) for name, found in readings.items()
    )
    # Square roots keep weak leads visible and ordered within a byte.
    peak = np.sqrt(max(chances.values()))
    shading = resize(blur(shading, 1.0) / max(shading.max(), 1e-9), mask.shape)
    return cv2.convertScaleAbs(0.55 * mask.astype(np.float32) + 0.45 * shading, alpha=255 * peak)
