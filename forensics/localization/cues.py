"""The table of cues, and their fixed-length summary for a learner."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from forensics.localization import block_grid, copy_move, jpeg_history, noise, seams
from forensics.localization.reading import Reading


class Cue(NamedTuple):
    examine: Callable[[np.ndarray], Reading]
    measures: tuple[str, ...]


CUES = {
    "copy_move": Cue(copy_move.examine, copy_move.MEASURES),
    "jpeg_history": Cue(jpeg_history.examine, jpeg_history.MEASURES),
    "block_grid": Cue(block_grid.examine, block_grid.MEASURES),
    "seams": Cue(seams.examine, seams.MEASURES),
    "noise": Cue(noise.examine, noise.MEASURES),
}
SUMMARY_NAMES = tuple(
    f"{name}.{measure}"
    for name, cue in CUES.items()
    for measure in ("log_strength", "share", *cue.measures)
)


def read_cues(pixels: np.ndarray) -> dict[str, Reading]:
    """Every cue's reading of a uint8 H×W×3 photo whose sides are 64 px or more."""
    pixels = np.ascontiguousarray(pixels)
    return {name: cue.examine(pixels) for name, cue in CUES.items()}


def summarise(pixels: np.ndarray) -> np.ndarray:
    """The float32 vector that `SUMMARY_NAMES` labels. A cue that finds nothing gives zeros."""
    summary = []
    for name, reading in read_cues(pixels).items():
        measures = (reading.measures.get(measure, 0.0) for measure in CUES[name].measures)
        summary += [np.log1p(reading.strength), reading.region.mean(), *measures]
    return np.array(summary, np.float32)
