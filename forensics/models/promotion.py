"""The rules of a scheduled rebuild: its fixed holdout, its guard, and when a model is replaced."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from forensics.datasets.folds import HELD_OUT_FOLDS, check_split
from forensics.datasets.groups import given_groups, group_digests, origins
from forensics.datasets.labels import Labelled, quoted
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.evaluation import trial as evaluation
from forensics.extraction.extract import extract
from forensics.extraction.fanout import Runner
from forensics.features import feature_set
from forensics.models.model import Model
from forensics.photos.variants import ORIGINAL
from forensics.recipes.recipe import Recipe
from forensics.store.segment import feature_key
from forensics.store.store import Store
from forensics.training.fitting import Split, in_hash_order

NO_CONTEST: dict[str, Any] = {"old": None, "new": None, "clearly_worse": False}
_MOST_VANISHED = 0.2
_NEGLIGIBLE_DROP = 0.01
_Z_ONE_SIDED_95 = 1.645


def fixed_holdout(labelled: Labelled) -> Split:
    """Hold out a fifth of the groups by a hash of their names, so that no night moves one."""
    photos, groups = labelled.photos, given_groups(labelled.photos)
    names = photos.group.where(photos.group != "", origins(photos))
    chosen = group_digests(names).view(np.uint8)[::32] < 256 / HELD_OUT_FOLDS
    used = in_hash_order(labelled)
    is_held_out = np.isin(groups.numbers[used], groups.numbers[chosen])
    check_split(photos.label.iloc[used], is_held_out, every_label=False)
    return Split(labelled, groups, used, is_held_out)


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


def contest(runner: Runner, store: Store, split: Split, old: Model, new: Model) -> dict[str, Any]:
    """Score both on the holdout. The new one loses only by more than luck would explain."""
    held_out = split.held_out
    unseen = held_out[~evaluation.was_trained_on(old, split.photos.iloc[held_out])]
    if not len(unseen):
        return NO_CONTEST
    trial = evaluation.Trial(split.labelled, unseen, 0, (ORIGINAL,), ())
    photos = extract(runner, store, split.photos, old.features, trial.requests(old)).photos
    photos = extract(runner, store, photos, new.features, trial.requests(new)).photos
    before, after = (evaluation.trial_verdicts(store, model, trial, photos) for model in (old, new))
    weights = metrics.balanced_weights(after.label)
    right = [(each.best_label == each.label).to_numpy(float) for each in (before, after)]
    drop = float(weights @ (right[0] - right[1]))
    variance = metrics.grouped_variance(
        weights * (right[0] - right[1] - drop), after.group.to_numpy()
    )
    return {
        "old": float(weights @ right[0]),
        "new": float(weights @ right[1]),
        "clearly_worse": bool(drop > max(_NEGLIGIBLE_DROP, _Z_ONE_SIDED_95 * variance**0.5)),
    }
