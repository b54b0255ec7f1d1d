"""Stages of the flows that learn from a source."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from flows.parameters import check_labelling
from flows.runtime.run import Run
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import files, outputs
from forensics.datasets import labels
from forensics.datasets.labels import Labelled
from forensics.models import folder as model_folder
from forensics.models.model import Model
from forensics.photos.source import Listing, list_source
from forensics.recipes.recipe import Recipe
from forensics.reports import pages
from forensics.reports.plots import plots
from forensics.spreadsheet import csv_bytes
from forensics.training import fitting as training
from forensics.training.fitting import Split

REPORT_FILES = (pages.REPORT, pages.FIGURES)
MODEL_FILES = (*model_folder.FILES, *REPORT_FILES, "split.csv")


def check_places(source: str, store: str, out: str, names: Sequence[str]) -> None:
    outputs.refuse_inside([source], store, out)
    outputs.check_folder(out, names)


def _list_labelled(source: str, task: str, label_from: str, forged: str | None) -> Listing:
    """List a source, and refuse it at once if its labels could not be trained."""
    check_labelling(task, label_from, forged)
    listing = list_source(source)
    if label_from != "exif":
        labels.check_names(_task_labels(listing.photos, task, forged))
    return listing


def _task_labels(photos: pd.DataFrame, task: str, forged: str | None) -> pd.Series:
    return labels.splice_labels(photos.label, forged) if task == "splice" else photos.label


def relabel(
    photos: pd.DataFrame, task: str, label_from: str, forged: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The photos under the labels that training uses, and notes on any that were left out."""
    if label_from == "exif":
        return labels.from_exif(photos)
    return photos.assign(label=_task_labels(photos, task, forged)), []


def settle_labels(photos: pd.DataFrame, task: str, label_from: str, forged: str | None) -> Labelled:
    photos, notes = relabel(photos, task, label_from, forged)
    labels.check_names(photos.label)
    return labels.settle(photos, notes)


def survey_labelled(
    run: Run, source: str, store: str, task: str, label_from: str, forged: str | None
) -> tuple[Surveyed, Labelled]:
    listing = run.stage("List photos", _list_labelled, source, task, label_from, forged)
    surveyed = survey_into(run, listing, store)
    return surveyed, settle_labels(surveyed.photos, task, label_from, forged)


def all_features(recipes: Sequence[Recipe]) -> list[str]:
    return [spec for recipe in recipes for choice in recipe.feature_choices for spec in choice]


def train_on(
    run: Run, surveyed: Surveyed, recipe: Recipe, split: Split, *, refit: bool
) -> tuple[Model, Split, dict[str, Any]]:
    """Extract, fit and measure. With `refit`, the model then learns the held-out photos too."""
    store = surveyed.store
    plan = run.stage("Plan variants", split.plan, recipe)
    done = extract_into(run, surveyed, split.photos, all_features([recipe]), plan.requests)
    split = split.after_extraction(done.photos)
    fitted = run.stage("Fit", training.fit, store, recipe, split, plan, split.training)
    record = run.stage("Measure and audit", training.measure, store, recipe, split, plan, fitted)
    photos = split.used if refit else split.training
    if refit:
        # With the features that were measured: a second choice would go unmeasured.
        chosen = recipe.model_copy(update={"features": fitted.features})
        fitted = run.stage("Refit on everything", training.fit, store, chosen, split, plan, photos)
    model = training.assemble(recipe, split, fitted, photos, record)
    return model, split, record | surveyed.described() | done.summary()


def report(folder: str, template: str, record: dict[str, Any]) -> tuple[str, dict[str, bytes]]:
    """The report's path, and its plots."""
    drawn = plots(record)
    return pages.write_report(folder, template, record, plots=drawn), drawn


def save(
    model: Model, split: Split, record: dict[str, Any], out: str
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Write a model with its report. Returns the run's summary, and its plots."""
    folder = outputs.claim_folder(out, MODEL_FILES)
    model_folder.save_model(model, folder)
    files.write(f"{folder}/split.csv", csv_bytes(training.split_table(split)))
    page, drawn = report(folder, "scores", record)
    return record | {"model": folder, "report": page}, drawn
