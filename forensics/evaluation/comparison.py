"""Run a paper's whole grid from one extraction, computing each shared step once."""

import hashlib
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple, cast

import dask
import numpy as np
import pandas as pd

from forensics.datasets.audit import audit
from forensics.datasets.groups import find_groups, lone_photos
from forensics.datasets.labels import Labelled
from forensics.datasets.plan import Plan
from forensics.datasets.split import Split, splits
from forensics.datasets.stored_rows import check_rows, stored_rows
from forensics.errors import ForensicsError
from forensics.evaluation import metrics
from forensics.evaluation.papers import Entry, Paper
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.features import feature_set
from forensics.judges.pipeline.fitting import learn_together, sample_for
from forensics.judges.tables import verdict_table
from forensics.photos.variants import MATCH
from forensics.records import Fit, GridRow, Summary
from forensics.store.selection import Request
from forensics.store.store import Store
from forensics.tasks import task_named
from forensics.tasks.task import Task

_DETAILS = ("fit", "per_label", "confusion")  # kept for the best rows only


class Cell(NamedTuple):
    """Entries that share a fold, its rows and their features."""

    protocol: str
    split: Split
    plan: Plan
    entries: list[Entry]


class _Result(NamedTuple):
    verdicts: pd.DataFrame
    fit: Fit


def plan_cells(labelled: Labelled, paper: Paper, seed: int) -> list[Cell]:
    """A protocol that can hold nothing out has none."""
    by_photo, by_group = (
        [each for each in splits(labelled, groups, paper.folds, seed) if each.is_held_out.any()]
        for groups in (lone_photos(labelled.photos), find_groups(labelled.photos))
    )
    sharing = defaultdict(list)
    for entry in paper.entries:
        sharing[entry.recipe.features, entry.recipe.variants].append(entry)
    cells = []
    for protocol in paper.protocols:
        for split in by_photo if protocol == "paper" else by_group:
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


def _run_fold(store: Store, cell: Cell) -> list[_Result]:
    recipes, split = [entry.recipe for entry in cell.entries], cell.split
    samples, unseen = [], {}
    for features in recipes[0].feature_choices:
        rows = stored_rows(store, split, cell.plan, features, split.used)
        fitted, scored = rows.of_photos(split.training), rows.of_photos(split.held_out)
        check_rows(recipes[0], fitted)
        samples.append(sample_for(recipes, fitted))
        scored = scored.take(scored.variants == recipes[0].measure_on)
        unseen[features] = scored, scored.selection.read()
    with dask.config.set(scheduler="synchronous"):
        learnt = learn_together(recipes, samples)
    results = []
    for judge, rows, fit, *_ in learnt:
        scored, values = unseen[rows.selection.features]
        verdicts = verdict_table(judge, values, scored.selection.pictures).assign(
            label=scored.classes[scored.labels], group=scored.photo_groups[scored.photos]
        )
        results.append(_Result(verdicts, fit))
    return results


def run_grid(runner: Runner, store: Store, cells: list[Cell], photos: pd.DataFrame) -> Summary:
    """The comparison's record. `photos` has the errors that extraction found."""
    cells = [cell._replace(split=cell.split.after_extraction(photos)) for cell in cells]
    identities = list(map(_identity, cells))
    table = pd.Series(dict(zip(identities, cells, strict=True)), dtype=object).to_frame("cell")
    job = Job("Fitting folds", partial(_run_fold, store), watched=False)
    computed, errors = runner.gather(job, table)
    for error in errors.values():
        raise ForensicsError(f"A fold failed: {error}.")
    by_row = defaultdict(list)
    for identity, cell in zip(identities, cells, strict=True):
        for entry, result in zip(cell.entries, computed[identity], strict=True):
            by_row[cell.protocol, entry.features, entry.classifier, entry.recipe.reduction].append(
                (cell, entry, result)
            )
    recipe = cells[0].entries[0].recipe
    task = task_named(recipe.task)
    rows = [_row(task, folds) for folds in by_row.values()]
    ranked = sorted(rows, key=lambda row: row["accuracy"] or 0)
    best = {row["protocol"]: row for row in (*rows, *ranked)}
    brief = ({key: value for key, value in row.items() if key not in _DETAILS} for row in rows)
    return {
        "task": recipe.task,
        "folds": max(map(len, by_row.values())),
        "audit": audit(cells[-1].split, task.shortcut, recipe.seed),
        "rows": cast(list[GridRow], list(brief)),
        "best": best,
        **metrics.run_record(photos, recipe.seed),
    }


def results_table(record: Summary) -> pd.DataFrame:
    rows = cast(list[GridRow], record["rows"])
    table = pd.DataFrame(rows).drop(
        columns=["intervals", "recipe", "right_verdicts", "wrong_verdicts", "abstained"]
    )
    for at, end in enumerate(("low", "high")):
        table.insert(5 + at, f"accuracy_{end}", [row["intervals"]["accuracy"][at] for row in rows])
    return table


def _row(task: Task, folds: list[tuple[Cell, Entry, _Result]]) -> GridRow:
    (protocol, split, *_), entry, _ = folds[0]
    results = [result for *_, result in folds]
    verdicts = pd.concat([result.verdicts for result in results], ignore_index=True)
    by_fold = [(r.verdicts.best_label == r.verdicts.label).mean() for r in results]
    labels = sorted(verdicts.label.unique())
    pooled = metrics.headline(verdicts, task)
    del pooled["accuracy"]
    return {
        "features": entry.features,
        "reduction": str(entry.recipe.reduction),
        "classifier": entry.classifier,
        "protocol": protocol,
        "accuracy": float(np.mean(by_fold)),
        **pooled,
        "fold_deviation": float(np.std(by_fold)),
        "paper_accuracy": entry.published if protocol == "paper" else None,
        "paper_remark": entry.remark if protocol == "paper" else "",
        "held_out": split.groups.held_out(split.used),
        "training_seconds": float(np.mean([result.fit["seconds"] for result in results])),
        "recipe": entry.recipe.described(),
        "fit": results[0].fit,
        **metrics.by_label(verdicts, labels),
    }
