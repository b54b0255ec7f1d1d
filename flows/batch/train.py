"""Train a model."""

from typing import Any

from flows import defaults
from flows.parameters import LabelFrom, Location, Source, Task, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages import training as stages
from forensics.datasets.groups import find_groups
from forensics.recipes.recipe import load_recipe
from forensics.training.fitting import hold_out


@flow
def train(
    source: Source,
    task: Task,
    out: Location,
    recipe: Location | None = None,
    label_from: LabelFrom = "source",
    forged: str | None = None,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Measure a recipe on held-out groups, refit it on everything, and save the model."""
    chosen = load_recipe(recipe, task)
    stages.check_places(source, store, out, stages.MODEL_FILES)
    with tracked_run(workers, scheduler) as run:
        surveyed, labelled = stages.survey_labelled(run, source, store, task, label_from, forged)
        split = run.stage("Split", hold_out, labelled, find_groups(labelled.photos), chosen.seed)
        trained = stages.train_on(run, surveyed, split.suited(chosen), split, refit=True)
        summary, plots = run.stage("Save model and report", stages.save, *trained, out)
    return publish("train", summary, plots)
