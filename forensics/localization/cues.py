"""The cues by name, and the fixed-length summary of the first five for a learner."""

import json
from pathlib import Path
from types import ModuleType

import numpy as np

from forensics.errors import UsageError
from forensics.localization import (
    block_grid,
    copy_move,
    jpeg_history,
    noise,
    patchwork,
    seams,
    twins,
)
from forensics.localization.reading import Cue, Reading
from forensics.registry import Registry

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_WEIGHTS = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def _cues(*modules: ModuleType) -> dict[str, Cue]:
    return {
        name: Cue(module.examine, module.MEASURES, **_WEIGHTS.get(name, {}))
        for module in modules
        for name in [module.__name__.rpartition(".")[2]]
    }


OURS = _cues(patchwork, twins, copy_move, jpeg_history, block_grid, seams)
CUES = Registry(Cue, "forensics.cues", OURS)
# Released models read these, so the list never changes.
_SUMMARISED = _cues(copy_move, jpeg_history, block_grid, seams, noise)
SUMMARY_NAMES = tuple(
    f"{name}.{each}" for name, cue in _SUMMARISED.items() for each in cue.summary_names
)


def read_cue(name: str, pixels: np.ndarray) -> Reading:
    """One cue's reading of a uint8 H×W×3 photo whose sides are 64 px or more."""
    found = CUES.run(name, CUES[name].examine, np.ascontiguousarray(pixels))
    if name not in OURS and (
        fault := found.fault() if isinstance(found, Reading) else "it is not a Reading"
    ):
        raise UsageError(f"The cue '{name}' gave a bad reading: {fault}.")
    return found


def summarise(pixels: np.ndarray) -> np.ndarray:
    """The float32 vector that `SUMMARY_NAMES` labels. A cue that finds nothing gives zeros.

    Args:
        pixels: An H×W×3 uint8 array, with sides of 64 px or more.
    """
    pixels = np.ascontiguousarray(pixels)
    parts = [cue.summary(cue.examine(pixels)) for cue in _SUMMARISED.values()]
    return np.concatenate(parts, dtype=np.float32)
