"""What can be scored without looking at a single pixel."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from forensics.datasets.groups import ONLY_PHOTOS
from forensics.evaluation.metrics import balanced_weights

_MOST_PHOTOS = 20_000
_COMMON_VALUES = 64


def _properties(photos: pd.DataFrame, training: pd.DataFrame) -> np.ndarray:
    columns = [photos.width, photos.height, photos.tables]
    for name in ("format", "tables"):
        common = training[name].value_counts().index[:_COMMON_VALUES]
        columns += [photos[name] == value for value in common]
    return np.column_stack(columns).astype(np.float32)


def audit(
    training: pd.DataFrame, held_out: pd.DataFrame, task: str, kept_apart: str, seed: int
) -> dict[str, Any]:
    """Both tables are in order of hash, so their first rows are a fair sample."""
    training, held_out = training[:_MOST_PHOTOS], held_out[:_MOST_PHOTOS]
    forest = RandomForestClassifier(50, class_weight="balanced", random_state=seed)
    forest.fit(_properties(training, training), training.label.to_numpy())
    right = forest.predict(_properties(held_out, training)) == held_out.label.to_numpy()
    score = float(right @ balanced_weights(held_out.label))
    chance = 1 / training.label.nunique()
    shortcut = score - chance > (1 - chance) / 2
    measured = (
        f"File properties alone (format, size, JPEG tables) score {score:.3f}; "
        f"chance is {chance:.3f}."
    )
    meaning = {
        "splice": "This is a shortcut, not forgery detection: the two classes were saved "
        "differently, so a high score on these files as they are may only measure the saving.",
        "camera": "This is a shortcut: the labels differ in how their files were saved, so a "
        "high score on unaltered files may not survive re-saving or another quality setting.",
    }
    findings = [f"{measured} {meaning[task]}" if shortcut else measured]
    if ONLY_PHOTOS in kept_apart:
        findings.append(
            f"Held out: {kept_apart}. Photos of one scene or shoot can lie on both sides, which "
            "flatters the score. Give a 'group' column to hold out shoots or devices."
        )
    else:
        findings.append(f"Held out: {kept_apart}.")
    return {
        "file_properties_accuracy": score,
        "chance": chance,
        "shortcut": bool(shortcut),
        "findings": findings,
    }
