"""Map splices."""

from flows.parameters import Location, Sources, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.location import run_locate
from forensics.records import Summary
from forensics.reports.case_page import Case


@flow
def locate(
    sources: Sources,
    out: Location,
    store: Location | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
    case: str | None = None,
    examiner: str | None = None,
) -> Summary:
    """Map where each photo may have been spliced. It needs no training."""
    with tracked_run(workers, scheduler, sources) as run:
        return publish("locate", run_locate(run, sources, out, store, Case(case, examiner)))
