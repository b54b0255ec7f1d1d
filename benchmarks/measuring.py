"""Clocks, memory gauges and a warm cluster."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from flows.cluster import connect
from flows.runtime.prefect_server import prefect_server


@dataclass
class Usage:
    """Wall time, and peak resident memory in MB."""

    seconds: float = 0
    own: float = 0
    largest_child: float = 0


@contextmanager
def usage() -> Iterator[Usage]:
    used, stop, process = Usage(), threading.Event(), psutil.Process()

    def watch() -> None:
        while not stop.wait(0.2):
            with suppress(psutil.Error):
                used.own = max(used.own, process.memory_info().rss / 1e6)
                sizes = (child.memory_info().rss / 1e6 for child in process.children(True))
                used.largest_child = max(used.largest_child, *sizes, 0)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    try:
        yield used
    finally:
        used.seconds = time.perf_counter() - started
        stop.set()


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def command(*arguments: object, cwd: Path) -> None:
    program = Path(sys.executable).with_name("forensics")
    done = subprocess.run([program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


@contextmanager
def started() -> Iterator[Any]:
    """A running Prefect server and cluster, which flows in the block share."""
    with prefect_server() as server, connect(None, None) as client, server.in_use():
        yield client


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) and cell < 1000 else cell for cell in cells)
    print(
        "|",
        " | ".join(f"{t:.0f}" if isinstance(t, float) else str(t) for t in texts),
        "|",
        flush=True,
    )


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
