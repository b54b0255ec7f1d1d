"""What the cues found, in plain words."""

import numpy as np

from forensics.localization.fusion import CONVINCING
from forensics.localization.reading import Reading

NOTHING_FOUND = (
    "No cue found a convincing sign of alteration. That does not prove the photo authentic."
)
_WORTH_MENTIONING = 0.1
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def describe(readings: dict[str, Reading], chances: dict[str, float]) -> tuple[str, ...]:
    """A sentence for each cue that has something to say, the most convincing first."""
    sentences = [
        _sentence(readings[name], chance)
        for name, chance in chances.items()
        if chance >= _WORTH_MENTIONING
    ]
    if max(chances.values()) < CONVINCING:
        sentences.append(NOTHING_FOUND)
    return tuple(sentences)


def _sentence(reading: Reading, chance: float) -> str:
    weight = "Strong" if chance >= 0.9 else "Fair" if chance >= CONVINCING else "Weak"
    share = reading.region.mean()
    size = f"{share:.0%}" if share >= 0.01 else "under 1%"
    where = f"a region at the {_place(reading.region)} ({size} of the photo)"
    sentence = f"{weight} sign: {where} {reading.claim}."
    if reading.twin is not None and reading.twin.any():
        sentence += f" Its match is at the {_place(reading.twin)}; either could be the original."
    return sentence


def _place(region: np.ndarray) -> str:
    middles = (
        np.average(np.arange(len(profile)) + 0.5, weights=profile) / len(profile)
        for profile in (region.sum(axis=1), region.sum(axis=0))
    )
    row, column = (int(3 * middle) for middle in middles)
    return _PLACES[row][column]
