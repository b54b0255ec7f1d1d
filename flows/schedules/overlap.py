"""Keep scheduled runs apart."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from forensics.errors import ForensicsError
from forensics.names import native


@contextmanager
def only_run(lock_file: str) -> Iterator[None]:
    """The system frees the lock when a run is killed; Prefect's own limit would hold its slot."""
    lock = FileLock(native(lock_file))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ForensicsError("An earlier run is still running, so this one did nothing.") from None
    try:
        yield
    finally:
        lock.release()
