"""Give verdicts."""

from typing import Any

from flows.parameters import Location, Sources, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.prediction import run_predict


@flow
def predict(
    model: Location,
    sources: Sources,
    out: Location | None = None,
    report: Location | None = None,
    kaggle: bool = False,
    store: Location | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Give a verdict for every photo."""
    with tracked_run(workers, scheduler) as run:
        return publish("predict", run_predict(run, model, sources, out, report, kaggle, store))
