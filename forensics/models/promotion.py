"""The rules of a scheduled rebuild: its guard against losses, and when a model is replaced."""

import hashlib
import json

import numpy as np
import pandas as pd

from forensics.datasets.labels import quoted
from forensics.datasets.rates import Z_95, grouped_variance
from forensics.datasets.split import Split
from forensics.errors import ForensicsError
from forensics.features import feature_set
from forensics.recipes.recipe import Recipe
from forensics.records import Gate, Scores
from forensics.store.segment import feature_key
from forensics.tasks.task import Task

NO_CONTEST = Gate(old=None, new=None, clearly_worse=False, worse_in=[])
_MOST_VANISHED = 0.2
_NEGLIGIBLE_DROP = 0.01
_Z_ONE_SIDED_95 = 1.645


def refuse_vanished(accepted: pd.DataFrame | None, photos: pd.DataFrame, advice: str) -> None:
    """A photo that was moved, relabelled or edited has not vanished; an unreadable one has."""
    if accepted is None:
        return
    sound = photos.loc[photos.error == "", list(accepted)]
    gone = ~accepted.path.isin(sound.path) & ~accepted.sha256.isin(sound.sha256)
    labelled = sound[sound.label != ""]
    still_labelled = accepted.sha256.isin(labelled.sha256).groupby(accepted.label).mean()
    absent = ~still_labelled.index.isin([*labelled.label.unique(), ""])
    # A label whose photos are here under another has been renamed.
    if labels := still_labelled.index[absent & (still_labelled < 1 - _MOST_VANISHED)].tolist():
        loss = f"The label {quoted(labels)} has vanished"
    elif gone.mean() > _MOST_VANISHED:
        loss = f"{gone.sum()} of {len(accepted)} photos have vanished or cannot be read"
    else:
        return
    raise ForensicsError(f"{loss}, so the model was left as it is. {advice}")


def fingerprint(recipe: Recipe, split: Split) -> str:
    """Changes exactly when training again could give another model."""
    keys = [feature_key(feature_set(spec)) for each in recipe.feature_choices for spec in each]
    digest = hashlib.sha256(json.dumps([recipe.described(), keys]).encode())
    photos = split.photos[["sha256", "label", "group"]]
    for start in range(0, len(split.used), 50_000):
        digest.update(photos.iloc[split.used[start : start + 50_000]].to_csv(index=False).encode())
    return digest.hexdigest()


def gate(task: Task, old: pd.DataFrame, new: pd.DataFrame) -> Gate:
    """From two models' verdicts on the same pictures. Only a loss beyond luck counts."""
    before, after, worse_in = task.tallies(old), task.tallies(new), []
    for name, sign in (rate for rate in task.gate_rates if rate[0] in after):
        hits, weights = after[name]
        losses = sign * (before[name].hits.astype(float) - hits)
        drop = float(weights @ losses)
        variance = grouped_variance(weights * (losses - drop), new.group.to_numpy())
        if drop > max(_NEGLIGIBLE_DROP, _Z_ONE_SIDED_95 * variance**0.5):
            worse_in.append(name)
    scores = [float(np.dot(*each["balanced_accuracy"])) for each in (before, after)]
    return Gate(old=scores[0], new=scores[1], clearly_worse=bool(worse_in), worse_in=worse_in)


def gate_by_record(old: Scores, new: Scores) -> Gate:
    """Where no photo can score both: from each one's own score and interval, as Newcombe does."""
    name = "balanced_accuracy"
    before, after = old["balanced_accuracy"], new["balanced_accuracy"]
    is_worse = before is not None and after is None
    if before is not None and after is not None:
        doubt = np.hypot(before - old["intervals"][name][0], new["intervals"][name][1] - after)
        is_worse = bool(before - after > max(_NEGLIGIBLE_DROP, doubt * _Z_ONE_SIDED_95 / Z_95))
    return Gate(old=before, new=after, clearly_worse=is_worse, worse_in=[name] * is_worse)
