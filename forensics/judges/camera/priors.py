"""What is known of cameras before any training: `benchmarks/camera_priors.py` fits it."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensics.arrays import assembled, unpacked
from forensics.judges.camera.hevc import HevcDetector
from forensics.judges.camera.resemblance import Resemblance

SETTINGS, ARRAYS = (Path(__file__).with_name(f"priors.{suffix}") for suffix in ("json", "npz"))
# The share of an unseen device's photos that margins are set to cover. See docs/accuracy.md.
COVERAGE = 0.9


@dataclass(frozen=True)
class Scale:
    """How the evidence on one kind of picture is read, for a device that training did not see."""

    weights: tuple[float, ...]  # nats for a unit of each of `STRENGTHS`
    margin: float  # a label is a candidate within so many nats of the likeliest
    decisive: float  # and is ruled out beyond so many
    lead: float  # The likeliest is named only with such a lead, since its sister may be untrained.


@dataclass(frozen=True)
class Priors:
    detector: HevcDetector
    of_jpeg: Resemblance
    of_hevc: Resemblance
    scales: dict[str, Scale]  # by kind of picture


@functools.cache
def shipped_priors() -> Priors:
    arrays = {
        name: array.astype(np.float32) for name, array in unpacked(ARRAYS.read_bytes()).items()
    }
    return assembled(Priors, json.loads(SETTINGS.read_text()), arrays)
