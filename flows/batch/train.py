"""Train a model."""

from flows import defaults
from flows.parameters import LabelFrom, Location, Source, Task, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages import training as stages
from forensics.datasets.split import hold_out
from forensics.records import Summary
from forensics.tasks import task_named
from forensics.tasks.labelling import Labelling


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
) -> Summary:
    """Measure a recipe on held-out groups, refit it on everything, and save the model."""
    labelling = Labelling(task_named(task), label_from, forged)
    chosen = labelling.task.recipe(recipe)
    stages.check_places(source, store, out, stages.MODEL_FILES)
    with tracked_run(workers, scheduler) as run:
        surveyed, labelled = stages.survey_labelled(run, source, store, labelling)
        split = run.stage("Split", hold_out, labelled, chosen.seed)
        trained = stages.train_on(run, surveyed, split.suited(chosen), split, refit=True)
        summary, plots = run.stage("Save model and report", stages.save, trained, out)
    return publish("train", summary, plots)
