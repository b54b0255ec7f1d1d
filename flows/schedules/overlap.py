"""Keep scheduled runs apart."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.context import FlowRunContext
from prefect.states import Crashed

from forensics.errors import ForensicsError


@contextmanager
def only_run(lock_file: str) -> Iterator[None]:
    """The system frees the lock when a run is killed; Prefect's own limit would hold its slot."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ForensicsError("Another rebuild is still running, so this one did nothing.") from None
    try:
        _mark_killed_runs()
        yield
    finally:
        lock.release()


def _mark_killed_runs() -> None:
    """An earlier run of this deployment that still shows as running holds no lock: it is dead."""
    context = FlowRunContext.get()
    if not context or not context.flow_run or not context.flow_run.deployment_id:
        return
    stale = FlowRunFilter.model_validate(
        {
            "id": {"not_any_": [context.flow_run.id]},
            "deployment_id": {"any_": [context.flow_run.deployment_id]},
            "state": {"type": {"any_": ["RUNNING"]}},
            "start_time": {"before_": context.start_time},
        }
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=stale):
            client.set_flow_run_state(run.id, Crashed(message="Its process ended."), force=True)
