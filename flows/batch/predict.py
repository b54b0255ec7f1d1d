"""Give verdicts."""

from prefect.runtime import deployment, flow_run

from flows import defaults
from flows.parameters import Location, Sources, Trust, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.prediction import run_predict
from forensics.records import Summary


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
    trust: Trust = False,
    case: str | None = None,
    examiner: str | None = None,
) -> Summary:
    """Give a verdict for every photo."""
    if not out and deployment.id:  # Launched from Prefect, a run has no caller to take the rows.
        out = f"{defaults.VERDICTS_FOLDER}/{flow_run.id}.csv"
    with tracked_run(workers, scheduler, sources) as run:
        summary = run_predict(
            run, model, sources, out, report, kaggle, store, trust, case, examiner
        )
        return publish("predict", summary)
