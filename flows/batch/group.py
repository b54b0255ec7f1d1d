"""Sort photos by device."""

from flows.parameters import Location, Sources, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.grouping import run_group
from forensics.records import Summary
from forensics.reports.case_page import Case


@flow
def group(
    sources: Sources,
    out: Location,
    store: Location | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
    case: str | None = None,
    examiner: str | None = None,
) -> Summary:
    """Sort photos by the device that took them, from sensor noise. It needs no training."""
    with tracked_run(workers, scheduler, sources) as run:
        return publish("group", run_group(run, sources, out, store, Case(case, examiner)))
