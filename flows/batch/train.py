"""Train a model."""

from flows import defaults
from flows.parameters import LabelFrom, Location, Source, Task, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.training import run_train
from forensics.records import Summary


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
    with tracked_run(workers, scheduler, [source]) as run:
        summary = run_train(run, source, task, out, recipe, label_from, forged, store)
        return publish("train", summary, run.plots)
