"""Real processes for tests: a Dask scheduler with workers, and ways to watch them."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

DASK = str(Path(sys.executable).with_name("dask"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def background(*arguments, **options):
    """A process that is killed afterwards, with everything that it started."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    process = psutil.Popen(list(map(str, arguments)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def worker(address, *arguments, **options):
    fixed = "--nthreads 1 --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0".split()
    return background(DASK, "worker", address, *fixed, *arguments, **options)


@contextmanager
def scheduler(protocol="tcp", **options):
    """Yields the address and the process."""
    port = free_port()
    fixed = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0".split()
    with background(
        DASK, "scheduler", "--port", port, "--protocol", protocol, *fixed, **options
    ) as process:
        yield f"{protocol}://127.0.0.1:{port}", process
