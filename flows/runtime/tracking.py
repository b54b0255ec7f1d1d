"""A run whose stages and progress show in Prefect."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from prefect import task
from prefect.artifacts import (
    create_link_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE
from prefect.context import SettingsContext, get_settings_context
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings
from prefect.states import Cancelled, State

from flows.cluster import connect, is_connected
from flows.runtime.cancelling import STOPS, look_for_cancel
from flows.runtime.progress import ProgressBar
from flows.runtime.reporting import warn_unrecorded
from flows.runtime.run import Run
from flows.small_jobs import is_small, thread_count
from forensics.extraction.fanout import Runner

_UPDATE_SECONDS = 3
_PAUSE_PER_SECOND_LOST = 10


class _Updates:
    """Calls to Prefect in the middle of work, which may neither end it nor hold it up for long."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _UPDATE_SECONDS
        self._paused_until = 0.0
        self._impatient = get_current_settings().copy_with_update({PREFECT_CLIENT_MAX_RETRIES: 0})

    def send(self, update: Callable[[], object]) -> None:
        if (started := time.monotonic()) < self._paused_until:
            return
        try:
            with SettingsContext(profile=get_settings_context().profile, settings=self._impatient):
                update()
        except Exception as error:
            if not self._paused_until:
                warn_unrecorded("the run's progress", error)
            now = time.monotonic()
            self._paused_until = now + _PAUSE_PER_SECOND_LOST * (now - started)

    def check_in(self) -> bool:
        """Every few seconds, stop if the run was cancelled. Says whether this was such a time."""
        if time.monotonic() < self._due:
            return False
        self.send(look_for_cancel)
        self._due = time.monotonic() + _UPDATE_SECONDS
        return True


@dataclass(frozen=True)
class _TrackedRun(Run):
    updates: _Updates = field(kw_only=True)

    def stage[T](self, name: str, work: Callable[..., T], *arguments: Any) -> T:
        self.updates.check_in()
        # In and out by closure: Prefect would walk every table that it was handed.
        result: list[T] = []
        stops: list[BaseException] = []

        def call() -> State | None:
            try:
                result.append(work(*arguments))
            except STOPS as stop:
                stops.append(stop)
                return Cancelled()
            return None

        stage = task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        state = stage(call)(return_state=True)
        if stops:
            raise stops.pop()
        if not result:
            state.result()  # Raises what the work did.
        return result.pop()


class _TrackedProgress(ProgressBar):
    def __init__(self, updates: _Updates) -> None:
        super().__init__()
        self._updates = updates
        self._artifact: Any = None

    def __call__(self, title: str, finished: int, total: int) -> None:
        super().__call__(title, finished, total)
        if not finished:
            self._artifact = None
        if not self._updates.check_in() and 0 < finished < total:
            return
        shown = 100 * finished / total, f"{title}: {finished} of {total}"
        self._updates.send(partial(self._show, *shown))

    def _show(self, percent: float, description: str) -> None:
        if self._artifact:
            update_progress_artifact(self._artifact, percent, description)
        else:
            self._artifact = create_progress_artifact(percent, description=description)


@contextmanager
def tracked_run(
    workers: int | None, scheduler: str | None, sources: Sequence[str] = ()
) -> Iterator[Run]:
    """If the `sources` are few photos, no cluster is started for them."""
    updates = _Updates()
    if not is_connected() and is_small(sources, workers, scheduler):
        with closing(_TrackedProgress(updates)) as progress:
            yield _TrackedRun(Runner(None, progress, thread_count()), updates=updates)
        return
    with connect(workers, scheduler) as client, closing(_TrackedProgress(updates)) as progress:
        if link := client.dashboard_link:
            described = "Dask dashboard", "dask-dashboard", "Live during the run"
            updates.send(partial(create_link_artifact, link, *described))
        yield _TrackedRun(Runner(client, progress), bool(scheduler), updates=updates)
