"""Read a run's journal, and write it into the database that an embedded server would use.

It answers twice: whether that is where runs go, and whether the run was written.
"""

import asyncio
import gc
import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from flows.runtime.child import READY, cause_told
from flows.runtime.shown import DIED, SEPARATOR


@dataclass
class _Span:
    """A run or a stage, with the journal's lines for its start and its end."""

    start: dict[str, Any]
    end: dict[str, Any] = field(default_factory=dict)


def _read_journal() -> list[_Span]:
    """The run, then its stages."""
    spans, unended = list[_Span](), list[_Span]()
    for line in sys.stdin:
        with suppress(ValueError):  # A killed parent may leave half a line.
            if (note := json.loads(line, object_hook=_printable))["state"] == "RUNNING":
                spans.append(_Span(note))
                unended.append(spans[-1])
            else:
                unended.pop().end = note
        if not unended:
            break
    for span in unended:
        span.end = {"state": "CRASHED", "message": DIED, "time": time.time()}
    return spans


def _printable(fields: dict[str, Any]) -> dict[str, Any]:
    """A file name may not be UTF-8."""
    from forensics.names import printable

    return {name: printable(v) if isinstance(v, str) else v for name, v in fields.items()}


def _state(note: dict[str, Any]) -> Any:
    from prefect.server.schemas.states import State

    when = datetime.fromtimestamp(note["time"], UTC)
    return State.model_validate(
        {"type": note["state"], "timestamp": when, "message": note.get("message")}
    )


async def _write(database: Any, run: _Span, *stages: _Span) -> None:
    from prefect.server.schemas import core

    models: Any = import_module("prefect.server.models")  # Its decorators hide its types.
    async with database.session_context(begin_transaction=True) as session:
        flow = await models.flows.create_flow(session, core.Flow(name=run.start["name"]))
        begun = core.FlowRun(
            flow_id=flow.id, parameters=run.start["parameters"], state=_state(run.start)
        )
        begun.name = SEPARATOR.join(filter(None, [begun.name, run.end.get("outcome")]))
        made = await models.flow_runs.create_flow_run(session, begun)
        for number, stage in enumerate(stages):
            name, state = stage.start["name"], _state(stage.start)
            task = core.TaskRun(
                flow_run_id=made.id, name=name, task_key=name, dynamic_key=str(number), state=state
            )
            step = await models.task_runs.create_task_run(session, task)
            await models.task_runs.set_task_run_state(session, step.id, _state(stage.end), True)
        for fields in run.end.get("artifacts", ()):
            artifact = core.Artifact(flow_run_id=made.id, **fields)
            await models.artifacts.create_artifact(session, artifact)
        await models.flow_runs.set_flow_run_state(session, made.id, _state(run.end), True)


async def _record() -> None:
    from prefect.server.database import provide_database_interface
    from prefect.settings import get_current_settings
    from sqlalchemy.exc import DBAPIError
    from sqlalchemy.orm import configure_mappers

    from flows.runtime.prefect_server import start_lock

    database = provide_database_interface()
    # While the run is going.
    import_module("prefect.server.models")
    configure_mappers()
    if spans := _read_journal():
        with start_lock(get_current_settings().home):
            try:
                await _write(database, *spans)
            except DBAPIError:  # Checking the schema every time would take longer than writing.
                await database.create_db()
                await _write(database, *spans)
    with suppress(OSError):
        print(READY, flush=True)
    os._exit(0)


def main() -> None:
    gc.disable()
    from flows.runtime.prefect_server import server_in_reach

    if server_in_reach():
        raise LookupError("runs go to a server")
    with suppress(OSError):
        print(READY, flush=True)
    asyncio.run(_record())


if __name__ == "__main__":
    with cause_told():
        main()
