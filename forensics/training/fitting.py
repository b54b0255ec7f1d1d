"""Split a source, fit on one side, measure on the other, and assemble the model."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from forensics.datasets.audit import audit
from forensics.datasets.folds import HELD_OUT_FOLDS, check_split, deal
from forensics.datasets.groups import Groups, group_digests, origins
from forensics.datasets.labels import Labelled
from forensics.datasets.plan import Plan, plan_variants, with_fitting_tiles
from forensics.datasets.rows import TrainingRows
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.extraction.survey import failure_summary
from forensics.judges.camera.judge import CameraJudge
from forensics.judges.judge import Judge
from forensics.judges.splice.judge import SpliceJudge
from forensics.judges.tables import stored_verdicts, unjudged_findings
from forensics.models.folder import versions
from forensics.models.model import Model
from forensics.photos.variants import chain
from forensics.recipes.recipe import Recipe
from forensics.store.index import digests
from forensics.store.selection import Request, select
from forensics.store.store import Store

_DEFAULT_JUDGES: dict[str, Callable[[Recipe], Any]] = {
    "camera": lambda recipe: CameraJudge(recipe.seed),
    "splice": lambda recipe: SpliceJudge(recipe.seed, recipe.false_alarm_rate),
}
_JUDGE_BYTES = 350_000_000  # Fitting takes about three times as much.
_SPREAD_ROWS = 2000


@dataclass(frozen=True)
class Split:
    labelled: Labelled
    groups: Groups
    used: np.ndarray  # positions of the usable photos, in order of hash
    is_held_out: np.ndarray  # for each of those

    @property
    def photos(self) -> pd.DataFrame:
        return self.labelled.photos

    @property
    def training(self) -> np.ndarray:
        return self.used[~self.is_held_out]

    @property
    def held_out(self) -> np.ndarray:
        return self.used[self.is_held_out]

    def suited(self, recipe: Recipe) -> Recipe:
        return with_fitting_tiles(
            recipe, self.photos[["label", "width", "height"]].iloc[self.training]
        )

    def plan(self, recipe: Recipe) -> Plan:
        return plan_variants(recipe, self.photos, self.used, self.training)

    def after_extraction(self, photos: pd.DataFrame) -> "Split":
        """Without the photos that turned out to be damaged."""
        sound = (photos.error.iloc[self.used] == "").to_numpy()
        labelled = replace(self.labelled, photos=photos)
        used, is_held_out = self.used[sound], self.is_held_out[sound]
        if not sound.all():
            check_split(photos.label.iloc[used], is_held_out, every_label=False)
        return Split(labelled, self.groups, used, is_held_out)


@dataclass(frozen=True)
class Fitted:
    judge: Judge
    features: tuple[str, ...]
    details: dict[str, Any]


def in_hash_order(labelled: Labelled) -> np.ndarray:
    usable = np.flatnonzero(labelled.usable)
    return usable[np.argsort(digests(labelled.photos.sha256.iloc[usable]))]


def deal_photos(
    labelled: Labelled, groups: Groups, folds: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The usable photos in order of hash, and the fold of each."""
    used = in_hash_order(labelled)
    labels = labelled.photos.label.iloc[used]
    if not len(used):
        raise ForensicsError(f"No photo could be analysed: {labelled.photos.error.max()}.")
    fold_of = deal(labels.array, groups.numbers[used], folds, seed)
    check_split(labels, fold_of == 0)
    return used, fold_of


def hold_out(labelled: Labelled, groups: Groups, seed: int) -> Split:
    used, fold_of = deal_photos(labelled, groups, HELD_OUT_FOLDS, seed)
    return Split(labelled, groups, used, fold_of == 0)


def photo_digests(photos: pd.DataFrame) -> np.ndarray:
    return digests(photos.sha256.where(photos.sha256 != "", "0" * 64))


def stored_rows(
    store: Store, split: Split, plan: Plan, features: tuple[str, ...], photos: np.ndarray
) -> TrainingRows:
    """The planned rows of some of the split's photos."""
    classes = np.array(sorted(split.photos.label.iloc[split.used].unique()))
    requests = [Request(variant, part[np.isin(part, photos)]) for variant, part in plan.requests]
    selection = select(store, features, photo_digests(split.photos), requests)
    codes = pd.Index(classes).get_indexer(split.photos.label)
    return TrainingRows(selection, classes, codes, split.groups.numbers, np.array(plan.names))


def check_rows(recipe: Recipe, rows: TrainingRows) -> None:
    """Enlarged variants do not count: they give tiles where the photo itself gives none."""
    measured = (rows.request_names == recipe.measure_on)[rows.selection.rows["request"]]
    photos = np.unique(rows.photos[measured])
    counts = np.bincount(rows.photo_labels[photos], minlength=len(rows.classes))
    if counts.min() < 3:
        raise ForensicsError(
            f"Too few photos to train '{rows.classes[counts.argmin()]}': the rest are too small "
            f"or too clipped for '{chain(recipe.measure_on, recipe.tiling)}'."
        )


# BLAS's threads spin against busy workers, and would make results depend on the core count.
@threadpool_limits.wrap(1)
def fit(store: Store, recipe: Recipe, split: Split, plan: Plan, photos: np.ndarray) -> Fitted:
    started = time.perf_counter()
    choices = [stored_rows(store, split, plan, each, photos) for each in recipe.feature_choices]
    rows = choices[0]
    check_rows(recipe, rows)
    details: dict[str, Any] = {"settings": {}}
    judge: Judge
    if recipe.judge == "pipeline":
        from forensics.judges.pipeline.fitting import best_candidate, fit_pipeline

        candidate = best_candidate(recipe, choices)
        judge, rows = fit_pipeline(recipe, candidate), candidate.rows
        details["settings"] = candidate.found.settings
        details["spread_after"] = candidate.reduced.std(axis=0).tolist()
    else:
        rows = rows.sample(_JUDGE_BYTES // (4 * rows.selection.width))
        judge = _DEFAULT_JUDGES[recipe.judge](recipe).fit(rows.read())
    details["spread_before"] = rows.selection.take(slice(_SPREAD_ROWS)).read().std(axis=0).tolist()
    details |= {"rows": len(rows), "seconds": time.perf_counter() - started}
    return Fitted(judge, rows.selection.features, details)


def held_out_verdicts(store: Store, fitted: Fitted, split: Split, plan: Plan) -> pd.DataFrame:
    rows = stored_rows(store, split, plan, fitted.features, split.held_out)
    asked = [np.intersect1d(part, split.held_out) for _, part in plan.requests]
    verdicts = stored_verdicts(fitted.judge, rows.selection, asked)
    return verdicts.assign(
        label=split.photos.label.array[verdicts.photo],
        group=split.groups.numbers[verdicts.photo],
        variant=pd.array(plan.names, "str")[verdicts.request],
    )


def audit_split(split: Split, task: str, seed: int, *notes: str) -> dict[str, Any]:
    known = split.photos[["label", "format", "width", "height", "tables"]]
    sides = known.iloc[split.training], known.iloc[split.held_out]
    found = audit(*sides, task, split.groups.held_out, seed)
    findings = [*found["findings"], *split.labelled.notes, *notes]
    if not 0.1 <= (share := split.is_held_out.mean()) <= 0.35:
        findings.append(f"The groups are uneven, so {share:.0%} of the photos were held out.")
    return found | {"findings": findings}


def measure(
    store: Store, recipe: Recipe, split: Split, plan: Plan, fitted: Fitted
) -> dict[str, Any]:
    """The record of a training run: held-out scores, the audit, and how to repeat it."""
    verdicts = held_out_verdicts(store, fitted, split, plan)
    measured = verdicts[verdicts.variant == recipe.measure_on]
    labels = fitted.judge.classes_.tolist()
    sides = {"training": split.training, "held_out": split.held_out}
    return {
        "task": recipe.task,
        "labels": labels,
        **metrics.headline(measured, recipe.task),
        "held_out": split.groups.held_out,
        "measured_on": recipe.measure_on,
        "audit": audit_split(split, recipe.task, recipe.seed, *unjudged_findings(measured)),
        **metrics.by_label(measured, labels),
        "variants": metrics.by_variant(verdicts, recipe.task),
        "split": {
            side: {"photos": len(part), "groups": len(np.unique(split.groups.numbers[part]))}
            for side, part in sides.items()
        },
        "fit": fitted.details | {"features": fitted.features},
        "recipe": recipe.described(),
        **run_record(split.photos, recipe.seed),
    }


def run_record(photos: pd.DataFrame, seed: int) -> dict[str, Any]:
    made = datetime.now(UTC).isoformat(timespec="seconds")
    return {**failure_summary(photos), "seed": seed, "versions": versions(), "made": made}


def split_table(split: Split) -> pd.DataFrame:
    table = split.photos[["path", "sha256", "label"]].iloc[split.used]
    sides = pd.Categorical.from_codes(split.is_held_out.astype(int), ["training", "held_out"])
    return table.assign(group=split.groups.numbers[split.used], side=sides).sort_index()


def assemble(
    recipe: Recipe, split: Split, fitted: Fitted, photos: np.ndarray, record: dict[str, Any]
) -> Model:
    """The model of a judge that was fitted on `photos`."""
    trained = split.photos[["label", "camera", "sha256", "parent", "group"]].iloc[photos]
    pairs = trained[["label", "camera"]].drop_duplicates()
    cameras = {
        label: sorted(set(pairs.camera[pairs.label == label]) - {""})
        for label in fitted.judge.classes_.tolist()
    }
    trained_on = np.union1d(
        digests(origins(trained)), group_digests(trained.group[trained.group != ""])
    )
    # The model may be shared, so it holds no paths.
    kept = {key: value for key, value in record.items() if key not in ("failures", "source")}
    return Model(
        recipe.task, fitted.features, recipe.tiling, fitted.judge, cameras, trained_on, kept
    )
