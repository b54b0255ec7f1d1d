"""The cues by name, and the fixed-length summary of the first five for a learner."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from forensics.errors import UsageError
from forensics.localization import block_grid, copy_move, jpeg_history, noise, seams
from forensics.localization.reading import Cue, Reading
from forensics.registry import Registry

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_WEIGHTS = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
OURS = {
    name: Cue(module.examine, module.MEASURES, **_WEIGHTS.get(name, {}))
    for module in (copy_move, jpeg_history, block_grid, seams, noise)
    for name in [module.__name__.rpartition(".")[2]]
}
CUES = Registry(Cue, "forensics.cues", OURS)
# Released models read these, so the list never grows. Each cue is a feature set of its own too.
_SUMMARISED = ("copy_move", "jpeg_history", "block_grid", "seams", "noise")
SUMMARY_NAMES = tuple(f"{name}.{each}" for name in _SUMMARISED for each in CUES[name].summary_names)


def read_cues(pixels: np.ndarray, names: Iterable[str] = CUES) -> dict[str, Reading]:
    """Each cue's reading of a uint8 H×W×3 photo whose sides are 64 px or more."""
    pixels = np.ascontiguousarray(pixels)
    readings = {name: CUES.run(name, CUES[name].examine, pixels) for name in names}
    for name in readings.keys() - OURS.keys():
        found = readings[name]
        if fault := found.fault() if isinstance(found, Reading) else "it is not a Reading":
            raise UsageError(f"The cue '{name}' gave a bad reading: {fault}.")
    return readings


def summarise(pixels: np.ndarray) -> np.ndarray:
    """The float32 vector that `SUMMARY_NAMES` labels. A cue that finds nothing gives zeros.

    Args:
        pixels: An H×W×3 uint8 array, with sides of 64 px or more.
    """
    readings = read_cues(pixels, _SUMMARISED).items()
    return np.concatenate([CUES[name].summary(found) for name, found in readings], dtype=np.float32)
