"""What one future does: a few seconds of photos, each of which may fail alone."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from forensics.errors import ForensicsError, PhotoError
from forensics.extraction.watchdog import deadline

# Arming the watchdog starts a thread, which costs as much as reading a small photo's header.
_REARM_SECONDS = 0.25


@dataclass(frozen=True)
class Job:
    """On a worker, `each` gets a photo's columns as keywords and `finish` the batch's results."""

    title: str
    each: Callable[..., Any]
    finish: Callable[[list[Any]], Any] = list
    watched: bool = True  # whether an item that takes too long counts as hung


class Outcome(NamedTuple):
    done: list[int]  # the photos that went into `result`, by their labels in the table's index
    result: Any
    errors: dict[int, str]
    seconds: float = 0.0


def run_batch(
    job: Job, photos: Sequence[tuple[int, dict[str, Any]]], timeout: float | None
) -> Outcome:
    started = time.monotonic()
    results, errors = {}, {}
    waiting = list(reversed(photos))
    while waiting:
        with deadline(timeout + _REARM_SECONDS) if timeout and job.watched else nullcontext():
            rearm = time.monotonic() + _REARM_SECONDS
            while waiting and time.monotonic() < rearm:
                label, columns = waiting.pop()
                try:
                    results[label] = job.each(**columns)
                except PhotoError as error:
                    errors[label] = str(error)
                except MemoryError:
                    errors[label] = "it needs more memory than the worker has"
                except (ForensicsError, OSError):
                    raise  # Not this photo's fault: the others would fail too.
                except Exception as error:
                    errors[label] = f"could not be analysed: {type(error).__name__}: {error}"
    result = job.finish(list(results.values()))
    return Outcome(list(results), result, errors, time.monotonic() - started)
