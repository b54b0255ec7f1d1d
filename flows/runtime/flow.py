"""Prefect's flow, made to take any number of photos and to end in the state that is true."""

import functools
import json
import signal
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import httpx
import prefect
from prefect.client.orchestration import get_client
from prefect.client.schemas import StateType
from prefect.context import FlowRunContext
from prefect.exceptions import Abort, TerminationSignal
from prefect.settings import get_current_settings
from prefect.states import Cancelled, State

from flows.help import documented
from flows.runtime import ledger
from flows.runtime.cancelling import SIGNALS, STOPS, CancelRequest, look_for_cancel
from flows.runtime.home import check_home
from flows.runtime.prefect_server import flush_events
from flows.runtime.reporting import warn_unrecorded
from flows.runtime.shown import STOPPED
from forensics.errors import ForensicsError

_MOST_LIST_BYTES = 100_000  # A server refuses a run whose parameters pass 512 kB.


@dataclass
class _Outcome:
    """How a flow's function ended, kept apart from what Prefect makes of that."""

    state: StateType | None = None
    result: Any = None
    error: BaseException | None = None

    def deliver(self) -> Any:
        if isinstance(self.error, TerminationSignal):
            flush_events()
            signal.raise_signal(self.error.signal)  # To the handler that Prefect stood in for.
        if isinstance(self.error, CancelRequest) and not FlowRunContext.get():
            raise ForensicsError("The run was cancelled in Prefect. Run it again to resume.")
        if self.error:
            raise self.error
        return self.result


# A served run has no caller, and so no outcome to deliver.
_awaited: ContextVar[_Outcome | None] = ContextVar("outcome", default=None)


class Flow[**P, R](prefect.Flow[P, R]):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not (settings := get_current_settings()).api.url:
            check_home(settings.home)
        wants_state, options["return_state"] = options.get("return_state"), True
        token = _awaited.set(outcome := _Outcome())
        try:
            answer = super().__call__(*arguments, **options)
        except (Abort, httpx.HTTPError) as error:
            if not outcome.state:
                raise ForensicsError(f"Prefect did not take the run: {error}") from None
            warn_unrecorded("how the run ended", error)
            return outcome.deliver()
        finally:
            _awaited.reset(token)
        if wants_state and not isinstance(outcome.error, SIGNALS):
            return answer
        return outcome.deliver() if outcome.state else answer.result()

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """What Prefect shows of the parameters. The flow itself is given them whole."""
        return {key: _shown(v) for key, v in super().serialize_parameters(parameters).items()}

    def with_options(self, **options: Any) -> Any:
        changed = super().with_options(**options)
        changed.__class__ = type(self)
        return changed


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()  # A file name may not be UTF-8.
    if not isinstance(value, list):
        return value
    sizes = accumulate(len(json.dumps(item)) + 2 for item in value)
    kept = sum(size <= _MOST_LIST_BYTES for size in sizes)
    rest = [f"… and {len(value) - kept} more"] if kept < len(value) else []
    return [*map(_shown, value[:kept]), *rest]


def _stopped() -> State:
    return Cancelled(message=STOPPED)


def _attend(work: Callable[[], Any]) -> Any:
    outcome = _awaited.get() or _Outcome()
    ledger.settle_dead_runs()
    try:
        outcome.result, outcome.error = work(), None
        outcome.state = StateType.COMPLETED
    except STOPS as stop:
        outcome.state, outcome.error = StateType.CANCELLED, stop
    except Exception as error:
        outcome.state, outcome.error = StateType.FAILED, error
    if (context := FlowRunContext.get()) and (run := context.flow_run):
        ledger.record(run.id, run.run_count, outcome.state)
    try:
        look_for_cancel()
    except CancelRequest as request:
        if outcome.state != StateType.CANCELLED:
            outcome.state, outcome.error = StateType.CANCELLED, request
    except httpx.TransportError as error:
        # That was tried for a minute. Prefect would go on for four more, then call it a crash.
        raise Abort(str(error)) from None
    if outcome.state == StateType.CANCELLED:
        return _stopped()  # Raised, it reads as a crash.
    return outcome.deliver()


def _enter_in_ledger(flow: Any, flow_run: Any, state: Any) -> None:
    ledger.record(flow_run.id, flow_run.run_count + 1, StateType.CRASHED)  # Read before it began.


def _relabel_stop(flow: Any, flow_run: Any, state: Any) -> None:
    """A signal that comes just before or after the function meets Prefect's own handler."""
    if isinstance(sys.exception(), SIGNALS):
        get_client(sync_client=True).set_flow_run_state(flow_run.id, _stopped(), force=True)


def flow[**P, R](function: Callable[P, R]) -> prefect.Flow[P, R]:
    """In place of Prefect's `@flow`. Add hooks with the flow's own `on_completion` and the like."""

    @functools.wraps(function)
    def attended(*arguments: P.args, **options: P.kwargs) -> Any:
        # `Flow.serve` pickles this by value, so it may name only what pickles.
        return _attend(functools.partial(function, *arguments, **options))

    attended.__doc__ = documented(function)
    hooks: dict[str, Any] = {"on_running": [_enter_in_ledger], "on_crashed": [_relabel_stop]}
    return Flow(attended, description=function.__doc__, **hooks)
