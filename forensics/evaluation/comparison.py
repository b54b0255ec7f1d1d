"""Run a paper's whole grid from one extraction, computing each shared step once."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
import pandas as pd

from forensics.datasets.folds import inner_folds
from forensics.datasets.groups import ONLY_PHOTOS, Groups, find_groups, linked, origins
from forensics.datasets.labels import Labelled
from forensics.datasets.plan import Plan
from forensics.datasets.rows import TrainingRows
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.evaluation.papers import Entry, Paper
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.features import feature_set
from forensics.judges.pipeline.classifiers import KINDS
from forensics.judges.pipeline.fitting import fit_in_memory
from forensics.judges.pipeline.judge import PipelineJudge, transform
from forensics.judges.pipeline.reduction import fit_reduction, fit_scaler
from forensics.judges.pipeline.search import search
from forensics.judges.tables import verdict_table
from forensics.recipes.recipe import MATCH, Recipe, Reduction
from forensics.store.selection import Request
from forensics.store.store import Store
from forensics.training.fitting import (
    Split,
    audit_split,
    check_rows,
    deal_photos,
    run_record,
    stored_rows,
)

_DETAILS = ("fit", "per_label", "confusion")  # kept for the best rows only


class Cell(NamedTuple):
    """Entries that share a fold, its rows and their features."""

    protocol: str
    split: Split
    plan: Plan
    entries: list[Entry]


class _Result(NamedTuple):
    verdicts: pd.DataFrame
    seconds: float
    spread: tuple[np.ndarray, np.ndarray]  # before and after reduction


@dataclass(frozen=True)
class _Fold:
    """What a worker needs: for each choice of features, the rows to fit on and to score."""

    choices: list[tuple[TrainingRows, TrainingRows]]
    recipes: list[Recipe]


def _splits(labelled: Labelled, groups: Groups, paper: Paper, seed: int) -> list[Split]:
    used, fold_of = deal_photos(labelled, groups, paper.folds, seed)
    return [Split(labelled, groups, used, fold_of == fold) for fold in np.unique(fold_of)]


def plan_cells(labelled: Labelled, paper: Paper, seed: int) -> list[Cell]:
    by_photo = Groups(linked(origins(labelled.photos)), ONLY_PHOTOS)
    by_group = _splits(labelled, find_groups(labelled.photos), paper, seed)
    splits = {"paper": _splits(labelled, by_photo, paper, seed)}
    sharing = defaultdict(list)
    for entry in paper.entries:
        sharing[entry.recipe.features, entry.recipe.variants].append(entry)
    cells = []
    for protocol in paper.protocols:
        for split in splits.get(protocol, by_group):
            plans: dict[tuple[str, ...], Plan] = {}
            for (_, variants), entries in sharing.items():
                changes: dict[str, Any] = {"seed": seed}
                if protocol == "matched":
                    changes |= {"variants": (MATCH,), "measure_on": MATCH}
                entries = [e._replace(recipe=e.recipe.model_copy(update=changes)) for e in entries]
                if variants not in plans:
                    plans[variants] = split.plan(entries[0].recipe)
                cells.append(Cell(protocol, split, plans[variants], entries))
    return cells


def requests(cells: list[Cell]) -> list[Request]:
    """Every variant that any cell needs."""
    needed = defaultdict(list)
    for cell in cells:
        for variant, photos in cell.plan.requests:
            needed[variant].append(photos)
    return [Request(name, np.unique(np.concatenate(parts))) for name, parts in needed.items()]


def _fold(store: Store, cell: Cell) -> _Fold:
    recipe, split = cell.entries[0].recipe, cell.split
    most = min(KINDS[entry.recipe.classifier.name].most_rows for entry in cell.entries)
    choices = []
    for features in recipe.feature_choices:
        rows = stored_rows(store, split, cell.plan, features, split.used)
        scored = rows.of_photos(split.held_out)
        fitted = rows.of_photos(split.training)
        check_rows(recipe, fitted)
        choices.append((fitted.sample(most), scored.take(scored.variants == recipe.measure_on)))
    return _Fold(choices, [entry.recipe for entry in cell.entries])


def _identity(cell: Cell) -> str:
    """Equal for cells that would do the same sums: grey is Y, and groups may be only photos."""
    recipe, split = cell.entries[0].recipe, cell.split
    columns = [
        (feature_set(spec).spec, feature_set(spec).columns)
        for choice in recipe.feature_choices
        for spec in choice
    ]
    digest = hashlib.sha256(repr((columns, recipe.variants)).encode())
    digest.update(split.is_held_out.tobytes() + split.groups.numbers.tobytes())
    return digest.hexdigest()


def _reductions(
    values: np.ndarray, wanted: list[Reduction], seed: int
) -> Iterator[tuple[Reduction, list[Any], int | None]]:
    """Each reduction's steps, and how many of their columns it keeps: sizes share one fit."""
    lazy = da.from_array(values, chunks=-1)
    scaler = fit_scaler(lazy)
    fitted: dict[tuple[str, float | None], list[Any]] = {}
    for reduction in sorted(set(wanted), key=lambda each: -(each.components or 0)):
        family = reduction.method, reduction.error
        if family not in fitted:
            fitted[family] = fit_reduction(reduction, scaler, lazy, values, seed)
        yield reduction, fitted[family], reduction.components


def _run_fold(fold: _Fold) -> list[_Result]:
    seed = fold.recipes[0].seed
    best: dict[int, tuple[Any, ...]] = {}
    seconds = [0.0] * len(fold.recipes)
    labels, groups = fold.choices[0][0].labels, fold.choices[0][0].groups
    folds = inner_folds(labels, groups, seed)
    with dask.config.set(scheduler="synchronous"):
        for fitted, scored in fold.choices:
            values, unseen = fitted.selection.read(), scored.selection.read()
            wanted = [recipe.reduction for recipe in fold.recipes]
            for reduction, steps, kept in _reductions(values, wanted, seed):
                reduced, test = (transform(steps, part)[:, :kept] for part in (values, unseen))
                for at in (at for at, each in enumerate(wanted) if each == reduction):
                    started = time.process_time()
                    found = search(fold.recipes[at].classifier, reduced, labels, folds, seed)
                    seconds[at] += time.process_time() - started
                    if at not in best or found.score > best[at][0].score:
                        best[at] = found, reduced, test, values.std(axis=0)
    results = []
    for at, (found, reduced, test, spread) in sorted(best.items()):
        started = time.process_time()
        classifier, sharpness = fit_in_memory(found.estimator, reduced, labels, folds)
        spent = seconds[at] + time.process_time() - started
        judge = PipelineJudge([], classifier, sharpness, scored.classes)
        verdicts = verdict_table(judge, test, scored.selection.pictures).assign(
            label=scored.classes[scored.labels], group=scored.photo_groups[scored.photos]
        )
        results.append(_Result(verdicts, spent, (spread, reduced.std(axis=0))))
    return results


def _run_stored_fold(store: Store, cell: Cell) -> list[_Result]:
    return _run_fold(_fold(store, cell))


def run_grid(
    runner: Runner, store: Store, cells: list[Cell], photos: pd.DataFrame
) -> dict[str, Any]:
    """The comparison's record. `photos` has the errors that extraction found."""
    cells = [cell._replace(split=cell.split.after_extraction(photos)) for cell in cells]
    identities = list(map(_identity, cells))
    table = pd.Series(dict(zip(identities, cells, strict=True)), dtype=object).to_frame("cell")
    job = Job("Fitting folds", partial(_run_stored_fold, store), watched=False)
    computed: dict[object, list[_Result]] = {}
    for outcome in runner.run(job, table):
        for error in outcome.errors.values():
            raise ForensicsError(f"A fold failed: {error}.")
        computed |= dict(zip(outcome.done, outcome.result, strict=True))
    by_row = defaultdict(list)
    for identity, cell in zip(identities, cells, strict=True):
        for entry, result in zip(cell.entries, computed[identity], strict=True):
            by_row[cell.protocol, entry, cell.split.groups.held_out].append(result)
    recipe = cells[0].entries[0].recipe
    rows = [_row(recipe.task, *key, results) for key, results in by_row.items()]
    ranked = sorted(rows, key=lambda row: row["accuracy"])
    best = dict.fromkeys(cell.protocol for cell in cells) | {r["protocol"]: r for r in ranked}
    return {
        "task": recipe.task,
        "folds": max(map(len, by_row.values())),
        "audit": audit_split(cells[-1].split, recipe.task, recipe.seed),
        "rows": [{key: row[key] for key in row if key not in _DETAILS} for row in rows],
        "best": best,
        **run_record(photos, recipe.seed),
    }


def results_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).drop(
        columns=["intervals", "recipe", "right_verdicts", "wrong_verdicts", "abstained"]
    )
    for at, end in enumerate(("low", "high")):
        table.insert(5 + at, f"accuracy_{end}", [row["intervals"]["accuracy"][at] for row in rows])
    return table


def _row(
    task: str, protocol: str, entry: Entry, held_out: str, results: list[_Result]
) -> dict[str, Any]:
    verdicts = pd.concat([result.verdicts for result in results], ignore_index=True)
    by_fold = [(r.verdicts.best_label == r.verdicts.label).mean() for r in results]
    labels = sorted(verdicts.label.unique())
    pooled = metrics.headline(verdicts, task)
    before, after = results[0].spread
    return {
        "features": entry.features,
        "reduction": str(entry.recipe.reduction),
        "classifier": entry.classifier,
        "protocol": protocol,
        "accuracy": float(np.mean(by_fold)),
        **{key: score for key, score in pooled.items() if key != "accuracy"},
        "fold_deviation": float(np.std(by_fold)),
        "paper_accuracy": entry.published if protocol == "paper" else None,
        "paper_remark": entry.remark if protocol == "paper" else "",
        "held_out": held_out,
        "training_seconds": float(np.mean([result.seconds for result in results])),
        "recipe": entry.recipe.described(),
        "fit": {"spread_before": before.tolist(), "spread_after": after.tolist()},
        **metrics.by_label(verdicts, labels),
    }
