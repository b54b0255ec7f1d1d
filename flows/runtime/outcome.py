"""Show how a run came out where an engineer looks: its name, its events and the schedule's log."""

import sys
from typing import Any

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext
from prefect.events import emit_event

from flows.runtime.shown import SEPARATOR, outcome_of
from forensics.records import Summary


def announce(command: str, summary: Summary) -> None:
    """Add the outcome to the run's name, and emit the events that automations can wait for."""
    context = FlowRunContext.get()
    if not (context and (run := context.flow_run) and (outcome := outcome_of(summary))):
        return
    run.name = f"{run.name.partition(SEPARATOR)[0]}{SEPARATOR}{outcome}"
    get_client(sync_client=True).set_flow_run_name(run.id, run.name)
    counts = {"flagged": summary.get("flagged", 0), "failed": summary.get("failed", 0)}
    payload = {"command": command, "photos": summary["photos"], "report": summary.get("report")}
    resource = {
        "prefect.resource.id": f"prefect.flow-run.{run.id}",
        "prefect.resource.name": run.name,
    }
    for kind in filter(counts.get, counts):
        emit_event(f"forensics.photos.{kind}", resource, payload=payload | counts)


def log_outcome(flow: Any, flow_run: Any, state: Any) -> None:
    """A served schedule's log gets a line for each run."""
    if flow_run.deployment_id:
        cause = (state.message or "").rpartition("ForensicsError: ")[2]
        print(f"{state.timestamp:%F %T} {flow_run.name}: {state.name}. {cause}", file=sys.stderr)
