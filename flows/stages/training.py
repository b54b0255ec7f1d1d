"""Stages of the flows that learn from a source."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from filelock import FileLock

from flows.runtime.run import Run
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import files, outputs
from forensics.datasets.labels import Labelled
from forensics.datasets.split import Split, hold_out
from forensics.models import folder as model_folder
from forensics.names import native
from forensics.photos.source import list_source
from forensics.recipes.recipe import Recipe
from forensics.records import Summary
from forensics.reports import pages
from forensics.reports.plots import plots
from forensics.spreadsheet import csv_bytes
from forensics.tasks import task_named
from forensics.tasks.labelling import Labelling
from forensics.training.fitting import Trained, fit, measure

REPORT_FILES = (pages.REPORT, pages.FIGURES)
MODEL_FILES = (*model_folder.FILES, *REPORT_FILES, "split.csv")

type Plots = dict[str, bytes]


def check_places(source: str, store: str, out: str, names: Sequence[str]) -> None:
    outputs.refuse_inside([source], store, out)
    outputs.check_folder(out, names)


def survey_labelled(
    run: Run, source: str, store: str, labelling: Labelling
) -> tuple[Surveyed, Labelled]:
    listing = run.stage("List photos", list_source, source)
    labelling.check_listed(listing.photos)
    surveyed = survey_into(run, listing, store)
    return surveyed, labelling.settle(surveyed.photos)


def all_features(recipes: Sequence[Recipe]) -> list[str]:
    return [spec for recipe in recipes for choice in recipe.feature_choices for spec in choice]


def train_on(run: Run, surveyed: Surveyed, recipe: Recipe, split: Split, *, refit: bool) -> Trained:
    """Extract, fit and measure. With `refit`, the model then learns the held-out photos too."""
    store = surveyed.store
    plan = run.stage("Plan variants", split.plan, recipe)
    done = extract_into(run, surveyed, split.photos, all_features([recipe]), plan.requests)
    split = split.after_extraction(done.photos)
    fitted = run.stage("Fit", fit, store, recipe, split, plan, split.training, run.runner)
    record = run.stage("Measure and audit", measure, store, recipe, split, plan, fitted, run.runner)
    if refit and split.is_held_out.any():
        # With the features that were measured: a second choice would go unmeasured.
        chosen = recipe.model_copy(update={"features": fitted.features})
        fitted = run.stage(
            "Refit on everything", fit, store, chosen, split, plan, split.used, run.runner
        )
    record |= fitted.warnings(split)
    return Trained(recipe, split, fitted, record | surveyed.described() | done.summary())


def report(folder: str, template: str, record: Summary) -> tuple[Summary, Plots]:
    """The record with its report's path, and the plots."""
    drawn = plots(record)
    return record | {"report": pages.write_report(folder, template, record, plots=drawn)}, drawn


def save(
    trained: Trained, out: str, before: Callable[[], None] | None = None
) -> tuple[Summary, Plots]:
    """Write a model with its report, one writer at a time. `before` also runs in that turn."""
    folder = outputs.claim_folder(out, MODEL_FILES)
    with (
        nullcontext() if files.is_remote(folder) else FileLock(native(f"{folder}/.forensics-lock"))
    ):
        if before:
            before()
        model_folder.save_model(trained.model, trained.fitted.examples, folder)
        files.write(f"{folder}/split.csv", csv_bytes(trained.split.table()))
        summary, drawn = report(folder, "scores", trained.record)
    return summary | {"model": folder}, drawn


def run_train(
    run: Run,
    source: str,
    task: str,
    out: str,
    recipe: str | None,
    label_from: str,
    forged: str | None,
    store: str,
) -> Summary:
    labelling = Labelling(task_named(task), label_from, forged)
    chosen = labelling.task.recipe(recipe)
    check_places(source, store, out, MODEL_FILES)
    surveyed, labelled = survey_labelled(run, source, store, labelling)
    split = run.stage("Split", hold_out, labelled, chosen.seed)
    trained = train_on(run, surveyed, split.suited(chosen), split, refit=True)
    summary, drawn = run.stage("Save model and report", save, trained, out)
    run.plots.update(drawn)
    return summary
