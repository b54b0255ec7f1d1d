"""What may flatter a score: shortcuts in the files, and what could not be held out."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from forensics.datasets.groups import ONLY_PHOTOS
from forensics.datasets.labels import quoted
from forensics.datasets.rates import balanced_weights
from forensics.datasets.split import Split
from forensics.records import Audit

_MOST_PHOTOS = 20_000
_COMMON_VALUES = 64


def _properties(photos: pd.DataFrame, training: pd.DataFrame) -> np.ndarray:
    columns = [photos.width, photos.height, photos.tables]
    for name in ("format", "tables"):
        common = training[name].value_counts().index[:_COMMON_VALUES]
        columns += [photos[name] == value for value in common]
    return np.column_stack(columns).astype(np.float32)


def _file_properties_score(split: Split, seed: int) -> float:
    known = split.photos[["label", "format", "width", "height", "tables"]]
    # Both sides are in order of hash, so their first rows are a fair sample.
    training, held_out = (
        known.iloc[side[:_MOST_PHOTOS]] for side in (split.training, split.held_out)
    )
    forest = RandomForestClassifier(50, class_weight="balanced", random_state=seed)
    forest.fit(_properties(training, training), training.label.to_numpy())
    right = forest.predict(_properties(held_out, training)) == held_out.label.to_numpy()
    return float(right @ balanced_weights(held_out.label))


def _held_out_findings(split: Split) -> Iterator[str]:
    labels, by_kind = split.photos.label, defaultdict(list)
    for label, photos in pd.Series(split.held_out).groupby(labels.array[split.held_out]):
        by_kind[split.groups.held_out(photos.to_numpy())].append(str(label))
    parts = [kind + f" for {quoted(names)}" * (len(by_kind) > 1) for kind, names in by_kind.items()]
    if parts:
        yield f"Held out: {'; '.join(parts)}." + (ONLY_PHOTOS in split.kept_apart) * (
            " Photos of one scene or shoot can lie on both sides, which flatters the score. Give "
            "a 'group' column to hold out shoots or devices."
        )
    if unscored := sorted(set(labels.iloc[split.used].unique()) - set(labels.iloc[split.held_out])):
        yield (
            f"Nothing could be held out for {quoted(unscored)}, so no score covers those photos: "
            "each label is all, or nearly all, one group. Add photos from another group."
        )
    elif not 0.1 <= (share := split.is_held_out.mean()) <= 0.35:
        yield f"The groups are uneven, so {share:.0%} of the photos were held out."


def audit(split: Split, meaning: str, seed: int, *notes: str) -> Audit:
    """`meaning` says what a shortcut would imply."""
    chance = 1 / split.photos.label.iloc[split.training].nunique()
    findings = [*_held_out_findings(split), *split.labelled.notes, *notes]
    score, shortcut = None, False
    if split.is_held_out.any():
        score = _file_properties_score(split, seed)
        shortcut = score - chance > (1 - chance) / 2
        measured = (
            f"File properties alone (format, size, JPEG tables) score {score:.3f}; "
            f"chance is {chance:.3f}."
        )
        findings.insert(0, f"{measured} {meaning}" if shortcut else measured)
    return Audit(
        file_properties_accuracy=score, chance=chance, shortcut=shortcut, findings=findings
    )
