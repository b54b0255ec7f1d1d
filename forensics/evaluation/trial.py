"""Score a model on labelled photos that it was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics.datasets.groups import devices, find_groups, shoots
from forensics.datasets.labels import Labelled, quoted, settle
from forensics.datasets.plan import Plan
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.evaluation.planned import planned_verdicts
from forensics.extraction.fanout import Runner
from forensics.judges.tables import unjudged_findings
from forensics.models.model import Model
from forensics.photos.variants import ALTERATIONS, ORIGINAL, chain
from forensics.records import Contest, Summary
from forensics.store.selection import Request
from forensics.store.store import Store
from forensics.tasks import task_named
from forensics.tasks.task import Task

CONTEST_CROP = "crop512"
_UNALTERED_WEIGHT = 0.7


@dataclass(frozen=True)
class Trial:
    """What to score: the variants that were asked for and, with them, the contest's crops."""

    labelled: Labelled
    unseen: np.ndarray
    trained_on: int  # how many photos were left out for that
    same_shoot: int  # and how many for coming from a shoot that was trained on
    asked: tuple[str, ...]
    altered: tuple[str, ...]  # the contest's altered crops; none unless alterations were asked for

    @property
    def variants(self) -> list[str]:
        contest = (CONTEST_CROP, *self.altered) if self.altered else ()
        return list(dict.fromkeys((*self.asked, *contest)))

    def plan(self, model: Model) -> Plan:
        requests = [Request(chain(variant, model.tiling), self.unseen) for variant in self.variants]
        return Plan(requests, self.variants)


def model_labels(model: Model, labels: pd.Series, forged: str | None) -> pd.Series:
    """A source's labels as the model spells them."""
    if (labels == "").all():
        raise ForensicsError(
            "The source has no labels to score against. Use a sub-folder for each or a 'label' "
            "column, or run `forensics predict`."
        )
    return task_named(model.task).labels(labels, forged, model.labels)


def unseen_photos(model: Model, photos: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the photos that the model never saw, and of those that may score it.

    A photo from a training shoot may score it only if its label has none from another.
    """
    unseen = ~model.trained_on.has_photos(photos)
    unrelated = unseen & ~model.trained_on.has_names(shoots(photos))
    return unseen, unrelated | (unseen & ~photos.label.isin(photos.label[unrelated]).to_numpy())


def plan_trial(model: Model, photos: pd.DataFrame, variants: Sequence[str]) -> Trial:
    labelled = settle(photos)
    usable = np.flatnonzero(labelled.usable)
    unseen, fair = unseen_photos(model, photos.iloc[usable])
    if not unseen.any():
        raise ForensicsError(
            f"The model was trained on all {len(usable)} of these photos, so they cannot score it."
            if len(usable)
            else f"No photo could be analysed: {labelled.photos.error.max()}."
        )
    alterations = (name.removesuffix(f"+{CONTEST_CROP}") for name in variants)
    altered = (chain(a, CONTEST_CROP) for a in alterations if a not in (ORIGINAL, CONTEST_CROP))
    asked = tuple(variants) or (ORIGINAL,)
    left_out = int((~unseen).sum()), int((unseen & ~fair).sum())
    return Trial(labelled, usable[fair], *left_out, asked, tuple(dict.fromkeys(altered)))


def _contest(verdicts: pd.DataFrame, trial: Trial, task: Task) -> Contest:
    sides = [
        task.tallies(verdicts[verdicts.variant.isin(names)])
        for names in ([CONTEST_CROP], trial.altered)
    ]

    def weigh(name: str) -> dict[str, float]:
        unaltered, altered = (float(np.dot(*side[name])) for side in sides)
        weighted = _UNALTERED_WEIGHT * unaltered + (1 - _UNALTERED_WEIGHT) * altered
        return {"unaltered": unaltered, "altered": altered, "weighted": weighted}

    eight = {chain(name, CONTEST_CROP) for name in ALTERATIONS}
    return Contest(
        accuracy=weigh("accuracy"),
        balanced_accuracy=weigh("balanced_accuracy"),
        uses_the_eight_alterations=set(trial.altered) == eight,
    )


def _leaks(model: Model, trial: Trial, scored: pd.DataFrame) -> Iterator[str]:
    if trial.trained_on:
        yield f"{trial.trained_on} photos were left out: the model was trained on them."
    if trial.same_shoot:
        yield f"{trial.same_shoot} photos were left out: EXIF puts them in a training shoot."
    related = {
        "are in groups named like training groups. If they are the same devices, shoots or source "
        "photos,": scored.group,
        "are from a training shoot, by EXIF's camera and day, and their labels have no others, "
        "so": shoots(scored),
        "are from a training device, by EXIF's serial number. For other devices,": devices(scored),
    }
    for relation, names in related.items():
        if count := model.trained_on.has_names(names).sum():
            yield f"{count} photos {relation} the score is flattered."


def score(
    runner: Runner, store: Store, model: Model, trial: Trial, photos: pd.DataFrame
) -> Summary:
    """`photos` is the trial's table after extraction, which may have found more errors."""
    sound = trial.unseen[(photos.error.iloc[trial.unseen] == "").to_numpy()]
    if not len(sound):
        raise ForensicsError(f"No photo could be analysed: {photos.error.max()}.")
    task, plan = task_named(model.task), trial.plan(model).of_photos(sound)
    groups = find_groups(photos).numbers
    verdicts = planned_verdicts(store, model.judge, model.features, plan, photos, groups, runner)
    is_known, is_asked = verdicts.label.isin(model.labels), verdicts.variant.isin(trial.asked)
    known, measured = verdicts[is_known], verdicts[is_known & is_asked]
    foreign = verdicts[~is_known & is_asked & (verdicts.best_label != "")]
    if not len(foreign) and not len(measured):
        raise ForensicsError(f"None of these photos can score a model of {quoted(model.labels)}.")
    findings = [*trial.labelled.notes, *unjudged_findings(verdicts[is_asked])]
    findings += _leaks(model, trial, photos.iloc[sound])
    record: Summary = {
        "task": model.task,
        "labels": model.labels,
        **metrics.headline(measured, task),
        "held_out": "photos that the model was not trained on",
        "measured_on": ", ".join(trial.asked),
        "left_out_trained_on": trial.trained_on,
        "left_out_same_shoot": trial.same_shoot,
        **metrics.by_label(measured, model.labels),
        "variants": metrics.by_variant(known, task),
    }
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
        record["contest"] = _contest(known, trial, task)
        record["weighted_accuracy"] = record["contest"]["accuracy"]["weighted"]
    trained = model.record["audit"]
    if trained["shortcut"]:
        findings.append(f"In training: {trained['findings'][0]}")
    return {
        **record,
        "audit": {**trained, "findings": findings},
        "fit": model.record["fit"],
        "recipe": model.record["recipe"],
        **metrics.run_record(photos, model.record["seed"]),
    }
