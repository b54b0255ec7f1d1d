"""End the runs that a dead process left open in Prefect.

A process lists its runs in a file whose lock it holds, each with the state that it should get if
the process says no more. The system frees the lock however the process dies, and only then.
"""

import socket
from contextlib import suppress
from functools import cache
from itertools import batched
from pathlib import Path
from typing import IO
from uuid import UUID, uuid4

from filelock import BaseFileLock, FileLock
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import State, StateType
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.settings import get_current_settings

from flows.runtime.reporting import dispensable
from flows.runtime.shown import DIED

_RUNS_AT_ONCE = 100
_OPEN = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}

type _Endings = dict[tuple[UUID, int], StateType]


def _folder() -> Path:
    # Machines may share a home folder without sharing its locks.
    return get_current_settings().home / "forensics-runs" / socket.gethostname()


def _lock_of(path: Path) -> BaseFileLock:
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


@cache
def _own_file(folder: Path) -> tuple[IO[bytes], BaseFileLock]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = _lock_of(path := folder / f"{uuid4().hex}.runs")
    lock.acquire()
    return path.open("ab", buffering=0), lock


def record(run: UUID, attempt: int, state: StateType) -> None:
    """A run that is retried keeps its id, so `attempt` is Prefect's count of its starts."""
    with suppress(OSError):  # With a server elsewhere, a run needs no writable home.
        _own_file(_folder())[0].write(f"{run} {attempt} {state.value}\n".encode())


def _left_in(path: Path) -> _Endings:
    """Nothing while its process lives: that takes the lock before it writes."""
    with suppress(OSError, ValueError), _lock_of(path):
        lines = map(str.split, path.read_text().split("\n")[:-1])
        return {(UUID(run), int(attempt)): StateType(state) for run, attempt, state in lines}
    return {}


def settle_dead_runs() -> None:
    with dispensable("the end of earlier runs"):
        files = {path: left for path in _folder().glob("*.runs") if (left := _left_in(path))}
        endings = {key: state for left in files.values() for key, state in left.items()}
        known: set[UUID] = set()
        for some in batched(endings.items(), _RUNS_AT_ONCE):
            with get_client(sync_client=True) as client:
                known |= _settle(client, dict(some))
        for path, left in files.items():
            if all(run in known for run, _ in left):  # Any others are on another server.
                path.unlink(missing_ok=True)
                path.with_suffix(".lock").unlink(missing_ok=True)


def _settle(client: SyncPrefectClient, endings: _Endings) -> set[UUID]:
    """Returns the runs that this server knows."""
    chosen = FlowRunFilter.model_validate({"id": {"any_": [run for run, _ in endings]}})
    runs = client.read_flow_runs(flow_run_filter=chosen)
    ended: dict[UUID | None, StateType] = {}
    for run in runs:
        if not run.state or not (ending := endings.get((run.id, run.run_count))):
            continue
        if run.state.is_final():
            ended[run.id] = run.state.type
        elif run.state.is_running() or run.state.is_cancelling():
            ended[run.id] = ending if run.state.is_running() else StateType.CANCELLED
            client.set_flow_run_state(run.id, _state(ended[run.id]), force=True)
    if ended:
        still_open = {"flow_run_id": {"any_": list(ended)}, "state": _OPEN}
        for stage in client.read_task_runs(
            task_run_filter=TaskRunFilter.model_validate(still_open)
        ):
            client.set_task_run_state(stage.id, _state(ended[stage.flow_run_id]), force=True)
    return {run.id for run in runs}


def _state(kind: StateType) -> State:
    return State(type=kind, message=DIED)
