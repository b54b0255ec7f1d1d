"""Clocks, memory gauges and a warm cluster."""

import itertools
import os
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
    """Wall time, the CPU time of a process and its children, and peak resident memory in MB."""

    seconds: float = 0
    cpu: float = 0
    own: float = 0
    largest_child: float = 0


@contextmanager
def usage(process: psutil.Process | None = None) -> Iterator[Usage]:
    """Of this process, unless another is given."""
    used, stop, watched = Usage(), threading.Event(), process or psutil.Process()

    def watch() -> None:
        for tick in itertools.count():
            if stop.wait(0.02):
                return
            with suppress(psutil.Error):
                used.own = max(used.own, watched.memory_info().rss / 1e6)
                children = () if tick % 50 else watched.children(True)
                sizes = (child.memory_info().rss / 1e6 for child in children)
                used.largest_child = max(used.largest_child, *sizes, 0)

    threading.Thread(target=watch, daemon=True).start()
    started, before = time.perf_counter(), sum(os.times()[:4])
    try:
        yield used
    finally:
        used.seconds, used.cpu = time.perf_counter() - started, sum(os.times()[:4]) - before
        stop.set()


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def command(
    *arguments: object, cwd: Path, meanwhile: Callable[[psutil.Process], None] = lambda _: None
) -> Usage:
    words = [sys.executable, "-c", "from flows.cli import main; main()", *map(str, arguments)]
    process = psutil.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with usage(process) as used:
        meanwhile(process)
        said = process.communicate()[1].decode()
    if process.returncode:
        raise RuntimeError(said)
    return used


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
