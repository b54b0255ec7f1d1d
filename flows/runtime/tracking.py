"""A run whose stages and progress show in Prefect."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any
from uuid import UUID

from prefect import task
from prefect.artifacts import (
    create_link_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE

from flows.cluster import connect
from flows.runtime.progress import ProgressBar
from flows.runtime.run import Run
from forensics.extraction.fanout import Runner

_UPDATE_SECONDS = 3


class _TrackedRun(Run):
    def stage[T](self, name: str, work: Callable[..., T], *arguments: Any) -> T:
        # In and out by closure: Prefect would walk every table that it was handed.
        result: list[T] = []

        def call() -> None:
            result.append(work(*arguments))

        task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)(call)()
        return result.pop()


class _TrackedProgress(ProgressBar):
    _artifact: UUID
    _updated = 0.0

    def __call__(self, title: str, finished: int, total: int) -> None:
        super().__call__(title, finished, total)
        if not finished:
            self._artifact = create_progress_artifact(0, description=title)  # type: ignore[assignment]
        elif finished == total or time.monotonic() - self._updated > _UPDATE_SECONDS:
            described = f"{title}: {finished} of {total}"
            update_progress_artifact(self._artifact, 100 * finished / total, described)
            self._updated = time.monotonic()


@contextmanager
def tracked_run(workers: int | None, scheduler: str | None) -> Iterator[Run]:
    with connect(workers, scheduler) as client, closing(_TrackedProgress()) as progress:
        if link := client.dashboard_link:
            create_link_artifact(link, "Dask dashboard", "dask-dashboard", "Live during the run")
        yield _TrackedRun(Runner(client, progress), bool(scheduler))
