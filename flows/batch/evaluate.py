"""Score a model."""

from flows import defaults
from flows.parameters import Location, NameList, Source, Trust, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.evaluation import run_evaluate
from forensics.records import Summary


@flow
def evaluate(
    model: Location,
    source: Source,
    variants: NameList | None = None,
    out: Location = defaults.EVALUATION_FOLDER,
    forged: str | None = None,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
    trust: Trust = False,
) -> Summary:
    """Score a model on labelled photos that it was not trained on, under each variant."""
    with tracked_run(workers, scheduler, [source]) as run:
        summary = run_evaluate(run, model, source, variants, out, forged, store, trust)
        return publish("evaluate", summary, run.plots)
