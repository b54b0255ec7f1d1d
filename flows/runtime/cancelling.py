"""The ways in which someone stops a run on purpose."""

from contextlib import suppress

import httpx
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound, TerminationSignal


class CancelRequest(BaseException):
    """Like Ctrl-C, it must pass the handlers that blame a photo for an error."""


SIGNALS = KeyboardInterrupt, TerminationSignal
STOPS = (*SIGNALS, CancelRequest)


def look_for_cancel() -> None:
    """Raise if Prefect was asked to cancel this run, or one that it is part of.

    Prefect itself stops only the runs that it launched.
    """
    if not (context := FlowRunContext.get()) or not context.flow_run:
        return
    client = get_client(sync_client=True)  # The run's own, which is open.
    with suppress(httpx.HTTPStatusError, ObjectNotFound):
        run = client.read_flow_run(context.flow_run.id)
        while not (run.state and (run.state.is_cancelling() or run.state.is_cancelled())):
            step = run.parent_task_run_id and client.read_task_run(run.parent_task_run_id)
            if not step or not step.flow_run_id:
                return
            run = client.read_flow_run(step.flow_run_id)
        raise CancelRequest
