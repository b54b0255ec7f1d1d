"""Examine a case."""

from flows.parameters import Location, Locations, Sources, Trust, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.examination import Inquiry, run_examine
from forensics.records import Summary


@flow
def examine(
    sources: Sources,
    out: Location,
    models: Locations | None = None,
    store: Location | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
    case: str | None = None,
    examiner: str | None = None,
    locations: bool = False,
    encoders: Location | None = None,
    signers: Location | None = None,
    trust: Trust = False,
) -> Summary:
    """Report each photo's history, edits and device, and any models' verdicts."""
    inquiry = Inquiry(models or [], case, examiner, locations, encoders, signers, trust)
    with tracked_run(workers, scheduler, sources) as run:
        return publish("examine", run_examine(run, sources, out, store, inquiry))
