"""What `locate`'s cues found: each one's strength, its region's share and its own measures."""

import functools

import numpy as np

from forensics.errors import UsageError
from forensics.features.catalogue import Features
from forensics.localization.cues import CUES, SUMMARY_NAMES, read_cue, summarise
from forensics.localization.reading import Cue
from forensics.localization.windows import in_windows

FEATURES = Features(summarise, SUMMARY_NAMES, uses_opencv=True)


def features_of_cue(name: str) -> Features:
    if name not in CUES:
        raise UsageError(f"Unknown cue '{name}'. Choose from: {', '.join(CUES)}.")
    return _features(name, CUES[name])


@functools.cache
def _features(name: str, cue: Cue) -> Features:
    def compute(pixels: np.ndarray) -> np.ndarray:
        # The network's layers would not fit in a worker, for the largest photos.
        read = functools.partial(read_cue, name)
        reading = in_windows(read, pixels) if name == "patchwork" else read(pixels)
        return np.array([*cue.summary(reading), reading.applied])

    return Features(compute, (*cue.summary_names, "applied"), cue.version, uses_opencv=True)
