"""What one future does: a few seconds of photos, each of which may fail alone."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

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


@dataclass(frozen=True)
class Work:
    """One opaque callable, because Dask would walk a list of photos in search of tasks."""

    job: Job
    labels: list[int]
    columns: dict[str, list[Any]]
    timeout: float | None

    @classmethod
    def of(
        cls, job: Job, photos: pd.DataFrame, chosen: np.ndarray, batch: range, timeout: float | None
    ) -> Self:
        rows = photos.iloc[chosen[batch.start : batch.stop]]
        columns = {name: rows[name].astype(object).tolist() for name in rows}
        return cls(job, rows.index.tolist(), columns, timeout)

    @property
    def __name__(self) -> str:
        return self.job.title.replace(" ", "_")

    def __call__(self) -> Outcome:
        rows = zip(*self.columns.values(), strict=True)
        records = (dict(zip(self.columns, values, strict=True)) for values in rows)
        return run_batch(self.job, list(zip(self.labels, records, strict=True)), self.timeout)

    def failed(self, cause: str) -> Outcome:
        return Outcome([], self.job.finish([]), dict.fromkeys(self.labels, cause))
