"""Weigh the cues against one another, into one score, one mask and one heat map."""

import dataclasses

import numpy as np
from scipy.special import expit

from forensics.kernels.opencv import cv2
from forensics.localization.cues import CUES
from forensics.localization.reading import Reading
from forensics.localization.regions import blur, halved_to, resize
from forensics.localization.snapping import snap
from forensics.localization.support import mean_odds
from forensics.verdicts import DOUBTFUL

CONVINCING = 0.5
# Log odds that the marked end is the copy: for its harder outline, and a unit of each cue's odds.
_LEAN, _SAYS = 5.0, {"patchwork": 1.0, "jpeg_history": 0.75}
_SURE_OF_THE_END = 0.7
_WORTH_DRAWING = 0.02
_LAYER_SIDE = 320


def weigh(readings: dict[str, Reading]) -> dict[str, float]:
    """For each cue, the chance that its region is an alteration. The likeliest comes first."""
    chances = {
        name: CUES[name].chance(reading) if reading.region.any() else 0.0
        for name, reading in readings.items()
    }
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def tell_copy_from_source(copy: Reading, readings: dict[str, Reading]) -> Reading:
    """Of two matching regions, the copy is the one that the other cues suspect more."""
    if copy.twin is None or "lean" not in copy.measures:
        return copy
    odds = _LEAN * copy.measures["lean"] + sum(
        say * (mean_odds(readings[name], copy.region) - mean_odds(readings[name], copy.twin))
        for name, say in _SAYS.items()
        if name in readings
    )
    region, twin = (copy.twin, copy.region) if odds < 0 else (copy.region, copy.twin)
    measures = copy.measures | {"lean": abs(odds) / _LEAN}
    return dataclasses.replace(copy, measures=measures, region=region, twin=twin)


def _marked(reading: Reading) -> np.ndarray:
    """Its region; and its twin too, unless it is clear which of them is the copy."""
    if reading.twin is None or _LEAN * reading.measures.get("lean", 1) >= _SURE_OF_THE_END:
        return reading.region
    return np.maximum(reading.region, resize(reading.twin, reading.region.shape))


def draw_mask(
    readings: dict[str, Reading], chances: dict[str, float], canvas: np.ndarray, scale: float
) -> np.ndarray:
    """The regions worth marking, snapped to `canvas`, which is the photo times `scale`."""
    marked = [name for name, chance in chances.items() if chance >= CONVINCING]
    # Where cues find the same thing, the one with the finest outline draws it.
    marked.sort(key=lambda name: readings[name].slack)
    mask = np.zeros(canvas.shape[:2], bool)
    for name in marked or [_best_guess(chances)]:
        region = resize(_marked(readings[name]), canvas.shape) > 0.5
        if region.any() and not _repeats(region, mask):
            mask |= snap(region, canvas, max(1, round(readings[name].slack * scale)))
    return mask


def _best_guess(chances: dict[str, float]) -> str:
    """The network always has a guess. Another cue's is the better placed, unless it is faint."""
    best, own = next(iter(chances)), chances.get("patchwork")
    if own is None or chances[best] >= DOUBTFUL:
        return best
    other = next((name for name in chances if name != "patchwork"), "patchwork")
    return other if chances[other] > max(_WORTH_DRAWING, own / 3) else "patchwork"


def _repeats(region: np.ndarray, mask: np.ndarray) -> bool:
    return (region & mask).sum() > 0.3 * min(region.sum(), mask.sum())


def _local(reading: Reading, shape: tuple[int, ...]) -> np.ndarray:
    """A cue's evidence at each place, from 0 to 2."""
    local = halved_to(reading.region, shape) + expit(halved_to(reading.odds, shape) - 1)
    return local if reading.twin is None else local + halved_to(reading.twin, shape) * 0.7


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
    shading = np.sum(
        [np.sqrt(chances[name]) * _local(readings[name], coarse) for name in readings], axis=0
    )
    # Square roots keep weak leads visible and ordered within a byte.
    peak = np.sqrt(max(chances.values()))
    shading = resize(blur(shading, 1.0) / max(shading.max(), 1e-9), mask.shape)
    return cv2.convertScaleAbs(0.55 * mask.astype(np.float32) + 0.45 * shading, alpha=255 * peak)
