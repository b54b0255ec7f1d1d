"""Score a model on labelled photos that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forensics.datasets.groups import given_groups, group_digests, origins
from forensics.datasets.labels import Labelled, bare, quoted, settle, splice_labels
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.judges.tables import stored_verdicts, unjudged_findings
from forensics.models.model import Model
from forensics.photos.variants import ALTERATIONS, ORIGINAL, chain
from forensics.store.index import digests
from forensics.store.selection import Request, select
from forensics.store.store import Store
from forensics.training.fitting import photo_digests, run_record

CONTEST_CROP = "crop512"
_UNALTERED_WEIGHT = 0.7


@dataclass(frozen=True)
class Trial:
    """What to score: the variants that were asked for and, with them, the contest's crops."""

    labelled: Labelled
    unseen: np.ndarray
    trained_on: int
    asked: tuple[str, ...]
    altered: tuple[str, ...]  # the contest's altered crops; none unless alterations were asked for

    @property
    def variants(self) -> list[str]:
        contest = (CONTEST_CROP, *self.altered) if self.altered else ()
        return list(dict.fromkeys((*self.asked, *contest)))

    def requests(self, model: Model) -> list[Request]:
        return [Request(chain(variant, model.tiling), self.unseen) for variant in self.variants]


def model_labels(model: Model, labels: pd.Series, forged: str | None) -> pd.Series:
    """A source's labels as the model spells them."""
    if (labels == "").all():
        raise ForensicsError(
            "The source has no labels to score against. Use a sub-folder for each or a 'label' "
            "column, or run `forensics predict`."
        )
    if model.task == "splice":
        return splice_labels(labels, forged)
    spelling = {bare(label): label for label in model.labels}
    others = set(labels.unique()) - {"", *model.labels}
    return labels.replace({name: spelling.get(bare(name), name) for name in others})


def was_trained_on(model: Model, photos: pd.DataFrame) -> np.ndarray:
    return np.isin(digests(origins(photos)), model.trained_on)


def plan_trial(model: Model, photos: pd.DataFrame, variants: Sequence[str]) -> Trial:
    labelled = settle(photos)
    usable = np.flatnonzero(labelled.usable)
    seen = was_trained_on(model, photos.iloc[usable])
    if seen.all():
        raise ForensicsError(
            f"The model was trained on all {len(usable)} of these photos, so they cannot score it."
            if len(usable)
            else f"No photo could be analysed: {labelled.photos.error.max()}."
        )
    alterations = (name.removesuffix(f"+{CONTEST_CROP}") for name in variants)
    altered = (chain(a, CONTEST_CROP) for a in alterations if a not in (ORIGINAL, CONTEST_CROP))
    asked = tuple(variants) or (ORIGINAL,)
    return Trial(labelled, usable[~seen], int(seen.sum()), asked, tuple(dict.fromkeys(altered)))


def trial_verdicts(store: Store, model: Model, trial: Trial, photos: pd.DataFrame) -> pd.DataFrame:
    """`photos` is the trial's table after extraction, which may have found more errors."""
    sound = trial.unseen[(photos.error.iloc[trial.unseen] == "").to_numpy()]
    if not len(sound):
        raise ForensicsError(f"No photo could be analysed: {photos.error.max()}.")
    requests = [Request(variant, sound) for variant, _ in trial.requests(model)]
    selection = select(store, model.features, photo_digests(photos), requests)
    verdicts = stored_verdicts(model.judge, selection, [sound] * len(requests))
    return verdicts.assign(
        label=photos.label.array[verdicts.photo],
        group=given_groups(photos).numbers[verdicts.photo],
        variant=pd.array(trial.variants, "str")[verdicts.request],
    )


def _contest(verdicts: pd.DataFrame, trial: Trial, task: str) -> dict[str, Any]:
    sides = [
        metrics.headline(verdicts[verdicts.variant.isin(names)], task)
        for names in ([CONTEST_CROP], trial.altered)
    ]
    scores = {
        name: {
            "unaltered": sides[0][name],
            "altered": sides[1][name],
            "weighted": _UNALTERED_WEIGHT * sides[0][name]
            + (1 - _UNALTERED_WEIGHT) * sides[1][name],
        }
        for name in ("accuracy", "balanced_accuracy")
    }
    complete = set(trial.altered) == {chain(name, CONTEST_CROP) for name in ALTERATIONS}
    contest = scores | {"uses_the_eight_alterations": complete}
    return {"weighted_accuracy": scores["accuracy"]["weighted"], "contest": contest}


def score(store: Store, model: Model, trial: Trial, photos: pd.DataFrame) -> dict[str, Any]:
    verdicts = trial_verdicts(store, model, trial, photos)
    is_known, is_asked = verdicts.label.isin(model.labels), verdicts.variant.isin(trial.asked)
    known, foreign = (
        verdicts[is_known],
        verdicts[~is_known & is_asked & (verdicts.best_label != "")],
    )
    measured = verdicts[is_known & is_asked]
    findings = [*trial.labelled.notes, *unjudged_findings(verdicts[is_asked])]
    if trial.trained_on:
        findings.append(f"{trial.trained_on} photos were left out: the model was trained on them.")
    groups = photos.group.iloc[trial.unseen]
    if related := np.isin(group_digests(groups[groups != ""]), model.trained_on).sum():
        findings.append(
            f"{related} photos are in groups named like training groups. If they are the same "
            "devices, shoots or source photos, the score is flattered."
        )
    record = {
        "task": model.task,
        "labels": model.labels,
        **metrics.headline(measured, model.task),
        "held_out": "photos that the model was not trained on",
        "measured_on": ", ".join(trial.asked),
        "left_out_trained_on": trial.trained_on,
        **metrics.by_label(measured, model.labels),
        "variants": metrics.by_variant(known, model.task),
    }
    if not len(foreign) and not len(measured):
        raise ForensicsError(f"None of these photos can score a model of {quoted(model.labels)}.")
    if len(foreign):
        unnamed = float((~foreign.verdict.isin(model.labels)).mean())
        record["unknown_labels"] = {"photos": foreign.photo.nunique(), "unnamed": unnamed}
        record["abstained"] = float((~verdicts.verdict[is_asked].isin(model.labels)).mean())
        findings.append(
            f"The model does not know {quoted(sorted(foreign.label.unique()))}. Those photos are "
            f"outside the accuracy; {unnamed:.0%} of them rightly got no label's name. "
            f"It knows {quoted(model.labels)}."
        )
    if trial.altered and len(known):
        record |= _contest(known, trial, model.task)
    trained = model.record["audit"]
    if trained["shortcut"]:
        findings.append(f"In training: {trained['findings'][0]}")
    return record | {
        "audit": trained | {"findings": findings},
        "fit": model.record["fit"],
        "recipe": model.record["recipe"],
        **run_record(photos, model.record["seed"]),
    }
