"""The Dask cluster: a local one sized to this process's limits, or the user's own."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from forensics.errors import ForensicsError, UsageError

if TYPE_CHECKING:  # A small job starts no cluster.
    from distributed import Client, LocalCluster

_WORKER_BYTES = 1.5e9
_FIRST_WORKER_SECONDS = 300
_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS: dict[str, Any] = {
    # Extraction finds the photo to blame; Dask's own retries would only kill more workers.
    "distributed.scheduler.allowed-failures": 0,
    # A paused worker never frees memory that it did not take for results.
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask's default returns every array to the system, and the next photo faults it in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}
# Ctrl-C reaches every process, but the command alone should act on it. Workers share its terminal,
# where libraries' warnings would break up the progress bar.
_QUIET_WORKER = """
import signal, warnings
signal.signal(signal.SIGINT, signal.SIG_IGN)
warnings.simplefilter("ignore")
"""
_enclosing: "ContextVar[tuple[str | None, Client] | None]" = ContextVar("client", default=None)


def _local_cluster(workers: int | None) -> "LocalCluster":
    from dask.system import CPU_COUNT
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    count = workers or max(1, min(CPU_COUNT, int(MEMORY_LIMIT // _WORKER_BYTES) - 1))
    return LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT // (count + 1),
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=None,
        preload=[_QUIET_WORKER],
        silence_logs=logging.CRITICAL,
    )


def _remote_client(scheduler: str) -> "Client":
    from distributed import Client

    try:
        client = Client(scheduler)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ForensicsError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    try:
        client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise ForensicsError(f"The scheduler at {scheduler} has no workers.") from None
    return client


def is_connected() -> bool:
    return _enclosing.get() is not None


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator["Client"]:
    """A client. Inside another such block, it is that block's, so that flows share one cluster."""
    import dask
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    if workers and scheduler:
        raise UsageError("--workers sizes a local cluster, so it cannot go with --scheduler.")
    if (enclosing := _enclosing.get()) and enclosing[0] == scheduler:
        yield enclosing[1]
        return
    with ExitStack() as stack:
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
        )
        if scheduler:
            client = _remote_client(scheduler)
        else:
            stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
            client = Client(stack.enter_context(_local_cluster(workers)))
        stack.callback(_enclosing.reset, _enclosing.set((scheduler, stack.enter_context(client))))
        try:
            yield client
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise ForensicsError(
                "Lost the Dask scheduler or a worker. Finished photos are kept; run again."
            ) from error
