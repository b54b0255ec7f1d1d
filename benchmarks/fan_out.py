"""One run feeding hundreds of workers, whose work is a timed wait.

The listing, the plan, the batches and the store's manifests are real, and so is the scheduler.
"""

import asyncio
import multiprocessing
import os
import time
from pathlib import Path

import dask
import psutil
from distributed import Client, Worker

from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, usage
from flows.runtime.run import Run
from flows.stages.extraction import survey_into
from forensics.extraction.batch import Outcome, Work
from forensics.extraction.extract import extract, for_all
from forensics.extraction.fanout import Runner
from forensics.photos.source import list_source
from forensics.store.manifest import Segment, new_name
from tests.processes import scheduler

_WORKERS, _FEATURES = 200, ("wavelet", "lbp", "rlrn")
# What a real worker takes over a photo of 384×256, in seconds.
_TO_READ, _TO_EXTRACT = 0.0004, 0.0056
_IDLE = {
    "distributed.admin.tick.interval": "10s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.profile.enabled": False,
}


def _waited(work: Work) -> Outcome:
    started, count = time.monotonic(), len(work.labels)
    if is_reading := "stamp" in work.columns:
        one = {name: values[0] for name, values in work.columns.items()}
        hashes = [os.urandom(32).hex() for _ in range(count)]
        result = work.job.finish([work.job.each(**one)]).iloc[[0] * count]
        result = result.assign(sha256=hashes, content=hashes)
    else:
        result = [Segment(new_name(), name, count, 1) for name in _FEATURES]
    ends = started + count * (_TO_READ if is_reading else _TO_EXTRACT)
    time.sleep(max(0, ends - time.monotonic()))
    return Outcome(work.labels, result, {}, time.monotonic() - started)


def _host_workers(address: str) -> None:
    async def serve() -> None:
        options = {"nthreads": 1, "host": "127.0.0.1", "memory_limit": 0, "silence_logs": 50}
        for _ in range(_WORKERS):
            await Worker(address, dashboard_address="127.0.0.1:0", **options)
        await asyncio.Event().wait()

    Work.__call__ = _waited
    dask.config.set(_IDLE)
    asyncio.run(serve())


def run(inputs: Inputs, work: Path) -> None:
    source, count = inputs.million(), inputs.scaled(1_000_000)
    with scheduler() as (address, process), Client(address) as client:
        host = multiprocessing.get_context("spawn").Process(target=_host_workers, args=[address])
        host.start()
        try:
            client.wait_for_workers(_WORKERS)
            _measure(client, process, source, count, work)
        finally:
            host.kill()


def _measure(
    client: Client, scheduler: psutil.Process, source: Path, count: int, work: Path
) -> None:
    times: dict[str, list[float]] = {}

    def progress(title: str, finished: int, total: int) -> None:
        times.setdefault(title, []).append(time.perf_counter())

    run, before = Run(Runner(client, progress)), sum(scheduler.cpu_times()[:2])
    with usage() as used:
        surveyed = survey_into(run, list_source(source), str(work / "store")).narrowed()
        requests = for_all(surveyed.photos, ["original"])
        extract(run.runner, surveyed.store, surveyed.photos, _FEATURES, requests)
    costs = used.cpu / count, (sum(scheduler.cpu_times()[:2]) - before) / count
    started, *_, ended = times["Extracting features"]
    heading(
        "Workers", "Photos", "Seconds", "Of which extracting", "Workers busy then",
        "Client (µs a photo)", "Scheduler (µs a photo)", "Workers fed", "Client (MB)",
    )  # fmt: skip
    row(
        _WORKERS, count, used.seconds, ended - started, count * _TO_EXTRACT / (ended - started),
        *(1e6 * cost for cost in costs), int((_TO_READ + _TO_EXTRACT) / max(costs)), used.own,
    )  # fmt: skip
