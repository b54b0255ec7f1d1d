"""Run a job over a table of photos, with a bounded number of futures in flight."""

import queue
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from forensics.errors import ForensicsError
from forensics.extraction.batch import Job, Outcome, Work
from forensics.extraction.watchdog import photo_timeout
from forensics.registry import REGISTERED
from forensics.threads import using_threads

if TYPE_CHECKING:
    from distributed import Client, Future

_BATCH_SECONDS = 6.0
_SHORTEST_SECONDS = 0.5
_MOST_PHOTOS = 4000
_FUTURES_PER_THREAD = 2
_POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 300

type Progress = Callable[[str, int, int], None]  # title, photos finished, photos in all


@dataclass(frozen=True)
class Runner:
    """Where work runs, and who is told. Without a client it runs in this process."""

    client: "Client | None" = None
    progress: Progress = lambda title, finished, total: None
    threads: int = 1  # in this process

    def __post_init__(self) -> None:
        if self.client and REGISTERED:
            from forensics.extraction.registered import RegisteredParts

            self.client.register_plugin(RegisteredParts(dict(REGISTERED)))

    def run(
        self,
        job: Job,
        photos: pd.DataFrame,
        costs: pd.Series | None = None,
        chosen: np.ndarray | None = None,
    ) -> Iterator[Outcome]:
        """Outcomes as they finish.

        `costs` are relative, and size the batches. `chosen` has the positions of the photos to
        do, in order; by default, all.
        """
        chosen = np.arange(len(photos)) if chosen is None else chosen
        if not len(chosen):
            return
        batches = _Batches(np.ones(len(chosen)) if costs is None else costs.to_numpy(float)[chosen])
        work_on = partial(Work.of, job, photos, chosen)
        if self.client:
            outcomes = _Dispatcher(self.client, work_on, batches).outcomes()
        elif len(chosen) == 1:
            outcomes = _alone(work_on, self.threads)
        else:
            outcomes = _in_process(work_on, batches, self.threads)
        finished = 0
        self.progress(job.title, finished, len(chosen))
        for outcome in outcomes:
            yield outcome
            finished += len(outcome.done) + len(outcome.errors)
            self.progress(job.title, finished, len(chosen))

    @contextmanager
    def sharing[T](self, value: T) -> Iterator[Callable[[], T]]:
        """Send each worker a large value once, where a job would send it with every batch.

        Yields the function with which a job fetches it.
        """
        if not self.client:
            yield lambda: value
            return
        from forensics.extraction.shared import SharedValue

        plugin = SharedValue(value)
        self.client.register_plugin(plugin)
        try:
            yield plugin.fetcher()
        finally:
            with suppress(OSError):  # A lost scheduler is reported by the job.
                self.client.unregister_worker_plugin(plugin.name)

    def gather(
        self, job: Job, photos: pd.DataFrame, costs: pd.Series | None = None
    ) -> tuple[dict[Any, Any], dict[Any, str]]:
        """Each photo's result or error, by its label in the index, for results that are small."""
        results: dict[Any, Any] = {}
        errors: dict[Any, str] = {}
        for outcome in self.run(job, photos, costs):
            results.update(zip(outcome.done, outcome.result, strict=True))
            errors.update(outcome.errors)
        return results, errors

    def each(self, job: Job, items: pd.DataFrame, costs: pd.Series | None = None) -> list[Any]:
        """Each item's result, in order, for work that must not lose one."""
        results, errors = self.gather(job, items, costs)
        if errors:
            raise ForensicsError(f"{job.title} failed: {min(errors.values())}.")
        return [results[label] for label in items.index]


class _Batches:
    """Cuts consecutive photos into batches of a few seconds, by the rate seen so far."""

    def __init__(self, costs: np.ndarray) -> None:
        self._ends = np.r_[0, np.cumsum(np.maximum(costs, 1))]
        self._next = 0
        self._rate = 0.0

    def __bool__(self) -> bool:
        return self._next < len(self._ends) - 1

    def take(self, threads: int) -> range:
        start = self._next
        # Batches shrink towards the end, so that the workers finish together.
        share = (self._ends[-1] - self._ends[start]) / (_FUTURES_PER_THREAD * threads)
        cost = np.clip(share, self._rate * _SHORTEST_SECONDS, self._rate * _BATCH_SECONDS)
        stop = int(np.searchsorted(self._ends, self._ends[start] + cost, "right")) - 1
        self._next = min(max(stop, start + 1), start + _MOST_PHOTOS)
        return range(start, self._next)

    def learn(self, batch: range, seconds: float) -> None:
        self._rate = (self._ends[batch.stop] - self._ends[batch.start]) / max(seconds, 1e-3)


type _WorkOn = Callable[[range, float | None], Work]


def _alone(work_on: _WorkOn, threads: int) -> Iterator[Outcome]:
    with using_threads(threads):
        outcome = work_on(range(1), None)()
    yield outcome


def _in_process(work_on: _WorkOn, batches: _Batches, threads: int) -> Iterator[Outcome]:
    while batches and threads == 1:
        outcome = work_on(batch := batches.take(1), None)()
        batches.learn(batch, outcome.seconds)
        yield outcome
    flying: dict[futures.Future[Outcome], range] = {}
    with futures.ThreadPoolExecutor(threads) as pool:
        while batches or flying:
            while batches and len(flying) < threads:
                batch = batches.take(threads)
                flying[pool.submit(work_on(batch, None))] = batch
            for future in futures.wait(flying, return_when=futures.FIRST_COMPLETED).done:
                batches.learn(flying.pop(future), future.result().seconds)
                yield future.result()


class _Dispatcher:
    """A batch whose worker dies is retried photo by photo. A photo fails only if it dies alone."""

    def __init__(self, client: "Client", work_on: _WorkOn, batches: _Batches) -> None:
        self._client, self._work_on, self._batches = client, work_on, batches
        self._timeout = photo_timeout()
        self._finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._flying: dict[Future, tuple[range, int]] = {}  # with the deaths that it has seen
        self._retries: deque[range] = deque()
        self._suspects: deque[range] = deque()
        self._threads, self._counted, self._staffed = 1, 0.0, time.monotonic()
        self._submitted = 0.0

    def outcomes(self) -> Iterator[Outcome]:
        try:
            while self._batches or self._flying or self._retries or self._suspects:
                self._count_threads()
                self._fill()
                try:
                    future = self._finished.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                yield from self._collect(future)
        finally:
            for future in self._flying:
                future.release()

    def _count_threads(self) -> None:
        now = time.monotonic()
        if now - self._counted < _POLL_SECONDS:
            return
        if self._client.status != "running":
            raise _lost_scheduler()
        try:
            threads = sum(self._client.nthreads().values())
        except OSError as error:
            raise _lost_scheduler() from error
        self._counted, self._threads = now, max(threads, 1)
        if threads:
            self._staffed = now
        elif now - self._staffed > _PATIENCE_SECONDS:
            raise ForensicsError("The cluster has no workers left. Start some and run again.")

    def _fill(self) -> None:
        while len(self._flying) < _FUTURES_PER_THREAD * self._threads:
            if self._retries:
                self._submit(self._retries.popleft(), deaths=1)
            elif self._batches:
                self._submit(self._batches.take(self._threads), deaths=0)
            else:
                break
        if self._suspects and not self._flying:
            self._submit(self._suspects.popleft(), deaths=2)

    def _submit(self, batch: range, deaths: int) -> None:
        future = self._client.submit(self._work_on(batch, self._timeout), pure=False)
        self._flying[future], self._submitted = (batch, deaths), time.monotonic()
        future.add_done_callback(self._finished.put)

    def _collect(self, future: "Future") -> Iterator[Outcome]:
        from distributed import KilledWorker

        batch, deaths = self._flying.pop(future)
        try:
            outcome = future.result()
        except KilledWorker:
            if deaths < 2:
                singles = (range(at, at + 1) for at in batch)
                (self._suspects if deaths else self._retries).extend(singles)
                return
            cause = "it crashed its worker, or exhausted its memory"
            if time.monotonic() - self._submitted >= self._timeout:
                cause = f"it hung: no answer in {self._timeout:g} s"
            outcome = self._work_on(batch, None).failed(cause)
        except futures.CancelledError as error:
            raise _lost_scheduler() from error
        else:
            self._batches.learn(batch, outcome.seconds)
        finally:
            future.release()
        yield outcome


def _lost_scheduler() -> ForensicsError:
    return ForensicsError("Lost the Dask scheduler. Finished photos are kept; run again to resume.")
