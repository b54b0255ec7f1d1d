"""A small run that is written straight into Prefect's database, where no server is up.

Starting a server takes longer than such a run does, and nobody can be watching it.
"""

import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flows.runtime.child import READY, Child
from flows.runtime.reporting import dispensable
from flows.runtime.run import Run
from flows.runtime.shown import STOPPED, artifacts_of, outcome_of
from forensics.errors import ForensicsError
from forensics.extraction.fanout import Runner
from forensics.records import Summary


class _Terminated(BaseException):
    """SIGTERM. Like Ctrl-C, it must pass the handlers that blame a photo for an error."""


def _terminate(number: int, frame: object) -> None:
    raise _Terminated


@contextmanager
def _ending_in_order() -> Iterator[None]:
    """On SIGTERM, keep the finished rows and end the journal before dying of it."""
    before, is_asked = signal.signal(signal.SIGTERM, _terminate), False
    try:
        yield
    except _Terminated:
        is_asked = True
    finally:
        signal.signal(signal.SIGTERM, before)
    if is_asked:
        signal.raise_signal(signal.SIGTERM)
        raise KeyboardInterrupt  # An earlier handler let it pass.


def _note(recorder: Child, name: str, state: str, **details: Any) -> None:
    recorder.tell(json.dumps({"name": name, "state": state, "time": time.time(), **details}))


@contextmanager
def _noted(recorder: Child, name: str, **details: Any) -> Iterator[dict[str, Any]]:
    """Yields the details of its end, to be filled in."""
    _note(recorder, name, "RUNNING", **details)
    try:
        yield (ending := dict[str, Any]())
    except (KeyboardInterrupt, _Terminated):
        _note(recorder, name, "CANCELLED", message=STOPPED)
        raise
    except Exception as error:
        _note(recorder, name, "FAILED", message=f"{type(error).__name__}: {error}")
        raise
    _note(recorder, name, "COMPLETED", **ending)


@dataclass(frozen=True)
class _NotedRun(Run):
    recorder: Child = field(kw_only=True)

    def stage[T](self, name: str, work: Callable[..., T], *arguments: Any) -> T:
        with _noted(self.recorder, name):
            return work(*arguments)


@_ending_in_order()
def run_noted(
    recorder: Child,
    runner: Runner,
    command: str,
    parameters: dict[str, Any],
    stages: Callable[[Run], Summary],
) -> Summary:
    """`recorder` runs `recorder_process`, and has answered that it is ready."""
    run = _NotedRun(runner, recorder=recorder)
    try:
        with _noted(recorder, command, parameters=parameters) as ending:
            summary = stages(run)
            ending["outcome"] = outcome_of(summary)
            ending["artifacts"] = list(artifacts_of(command, summary, run.plots))
    finally:
        with dispensable("the run"):
            if (answer := recorder.answer()) != READY:
                raise ForensicsError(answer)
    return summary
