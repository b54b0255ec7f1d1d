"""Fit a recipe's judge on some of a split's photos, measure it, and assemble the model."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from forensics.datasets.audit import audit
from forensics.datasets.plan import Plan
from forensics.datasets.seen import Seen
from forensics.datasets.split import Split
from forensics.datasets.stored_rows import check_rows, stored_rows
from forensics.evaluation import metrics
from forensics.evaluation.planned import planned_verdicts
from forensics.extraction.fanout import Runner
from forensics.judges.judge import Judge
from forensics.judges.kinds import learn
from forensics.judges.reading import comparer, stored_values
from forensics.judges.tables import unjudged_findings
from forensics.models.model import Model
from forensics.models.probe import Examples
from forensics.recipes.recipe import Recipe
from forensics.records import Fit, Problem, Side, Summary
from forensics.store.store import Store
from forensics.tasks import task_named

_EXAMPLE_ROWS = 1000
_COMPARED_EXAMPLE_ROWS = 8  # Each costs a search of the whole model.
_PATHS = ("failures", "doubtful_labels", "skipped_files", "source", "store")


@dataclass(frozen=True)
class Fitted:
    judge: Judge
    features: tuple[str, ...]
    photos: np.ndarray  # those that it was given
    examples: Examples
    details: Fit
    notes: tuple[str, ...] = ()
    doubts: Mapping[int, str] = field(default_factory=dict)

    def warnings(self, split: Split) -> Summary:
        """What the judge noticed about its training photos."""
        paths = split.photos.path
        doubted = [Problem(path=paths.iloc[at], error=why) for at, why in self.doubts.items()]
        found: Summary = {"notes": list(self.notes)} if self.notes else {}
        return found | {"doubtful_labels": doubted} if doubted else found

    @property
    def findings(self) -> list[str]:
        learnt, given = self.details["photos"], len(self.photos)
        said = f"The judge learnt from {learnt} of the {given} photos that it was given."
        return [said] if learnt < given else []


# BLAS's threads spin against busy workers, and would make results depend on the core count.
@threadpool_limits.wrap(1)
def fit(
    store: Store,
    recipe: Recipe,
    split: Split,
    plan: Plan,
    photos: np.ndarray,
    runner: Runner | None = None,
) -> Fitted:
    started = time.perf_counter()
    choices = [stored_rows(store, split, plan, each, photos) for each in recipe.feature_choices]
    check_rows(recipe, choices[0])
    runner = runner or Runner()
    judge, rows, own, notes, doubts = learn(recipe, [replace(c, runner=runner) for c in choices])
    few = rows.sample(_EXAMPLE_ROWS).selection
    if comparer(judge):
        few = few.take(slice(_COMPARED_EXAMPLE_ROWS))
    values = np.concatenate([block for block, _ in stored_values(Runner(), judge, few)])
    details: Fit = {
        "settings": {},
        "spread_before": values.std(axis=0).tolist(),
        **own,
        "features": few.features,
        "rows": len(rows),
        "photos": len(np.unique(rows.photos)),
        "seconds": time.perf_counter() - started,
    }
    examples = Examples.choose(judge, values, few.pictures)
    return Fitted(judge, few.features, photos, examples, details, notes, doubts or {})


def measure(
    store: Store,
    recipe: Recipe,
    split: Split,
    plan: Plan,
    fitted: Fitted,
    runner: Runner | None = None,
) -> Summary:
    """The record of a training run: held-out scores, the audit, and how to repeat it."""
    task, groups, labels = task_named(recipe.task), split.groups.numbers, list(fitted.judge.labels)
    held_out = plan.of_photos(split.held_out)
    verdicts = planned_verdicts(
        store, fitted.judge, fitted.features, held_out, split.photos, groups, runner
    )
    measured = verdicts[verdicts.variant == recipe.measure_on]
    notes = [*unjudged_findings(measured), *fitted.findings]
    notes += task.findings(fitted.details, split.kept_apart)
    return {
        "task": recipe.task,
        "labels": labels,
        **metrics.headline(measured, task),
        "held_out": split.kept_apart,
        "measured_on": recipe.measure_on,
        "audit": audit(split, task.shortcut, recipe.seed, *notes),
        **metrics.by_label(measured, labels),
        "variants": metrics.by_variant(verdicts, task),
        "split": {
            side: Side(photos=len(part), groups=len(np.unique(groups[part])))
            for side, part in {"training": split.training, "held_out": split.held_out}.items()
        },
        "fit": fitted.details,
        "recipe": recipe.described(),
        **metrics.run_record(split.photos, recipe.seed),
    }


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    split: Split
    fitted: Fitted
    record: Summary

    @cached_property
    def model(self) -> Model:
        judge, photos = self.fitted.judge, self.split.photos.iloc[self.fitted.photos]
        pairs = photos[["label", "camera"]].drop_duplicates()
        cameras = {
            name: sorted({*pairs.camera[pairs.label == name]} - {""}) for name in judge.labels
        }
        # The model may be shared, so it holds no paths.
        record = cast(Summary, {k: v for k, v in self.record.items() if k not in _PATHS})
        described = self.recipe.task, self.fitted.features, self.recipe.tiling
        return Model(*described, judge, cameras, Seen.of(photos), record)
