"""Give verdicts."""

from typing import Any

from prefect import flow

from flows.artifacts import publish
from flows.parameters import Location, Sources, Workers
from flows.prediction import run_predict
from flows.tracking import tracked_run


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
