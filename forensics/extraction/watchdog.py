"""End a worker process whose photo hangs, even in native code that never lets Python run."""

import faulthandler
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_DEFAULT_SECONDS = 600.0
_lock = threading.Lock()
_deadlines: dict[int, float] = {}


def photo_timeout() -> float:
    return float(os.environ.get("FORENSICS_PHOTO_TIMEOUT", _DEFAULT_SECONDS))


def _rearm() -> None:
    # A process has one such timer, so it follows the earliest deadline of all its threads.
    if _deadlines:
        remaining = max(min(_deadlines.values()) - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(remaining, exit=True, file=2)
    else:
        faulthandler.cancel_dump_traceback_later()


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    with _lock:
        _deadlines[threading.get_ident()] = time.monotonic() + seconds
        _rearm()
    try:
        yield
    finally:
        with _lock:
            del _deadlines[threading.get_ident()]
            _rearm()
