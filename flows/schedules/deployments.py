"""Serve the scheduled flow, and every command's flow for launching from the Prefect UI."""

import inspect
from typing import Any

from prefect import serve
from prefect.schedules import Cron, Interval
from prefect.types.entrypoint import EntrypointType

import flows
from flows.schedule_file import Schedule, ScreeningSchedule

_SCHEDULED = (Schedule.flow, ScreeningSchedule.flow)


def _deployment(name: str, schedule: Schedule | ScreeningSchedule) -> Any:
    flow = getattr(flows, name)
    if name == schedule.flow:
        timing = (
            Interval(schedule.interval, timezone=schedule.timezone)
            if schedule.interval
            else Cron(str(schedule.cron), timezone=schedule.timezone)
        )
        parameters = {"settings": schedule.settings.model_dump(mode="json")}
        settings: dict[str, Any] = {"schedule": timing, "parameters": parameters}
    else:
        # Forms start from the schedule's store and cluster.
        offered = inspect.signature(flow.fn).parameters
        shared = {"workers", "scheduler"} | ({"store"} if offered["store"].default else set())
        settings = {"parameters": schedule.model_dump(include=shared, exclude_none=True)}
    return flow.to_deployment(schedule.name, entrypoint_type=EntrypointType.MODULE_PATH, **settings)


def serve_schedule(schedule: Schedule | ScreeningSchedule) -> None:
    names = [schedule.flow, *(name for name in flows.__all__ if name not in _SCHEDULED)]
    serve(*(_deployment(name, schedule) for name in names), print_starting_message=False)
