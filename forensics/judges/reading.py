"""The rows that a judge reads: features, and then whatever it makes of their keyed result."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.keyed_results import KeyedResults
from forensics.extraction.measure import Compare
from forensics.judges.judge import Judge

if TYPE_CHECKING:
    from forensics.store.selection import Selection


def comparer(judge: Judge) -> Compare | None:
    return getattr(judge, "compare", None)


def shared_comparer(
    runner: Runner, judge: Judge
) -> AbstractContextManager[Callable[[], Compare | None]]:
    """For a job to fetch. Such a judge may be hundreds of megabytes, so it is sent only once."""
    return (runner if comparer(judge) else Runner()).sharing(comparer(judge))


def keyed_pictures(selection: "Selection") -> tuple[KeyedResults, pd.DataFrame]:
    """The keyed results of a selection's first feature set, with each row's sha256 and variant."""
    rows = selection.rows
    keys = {
        # NumPy drops the zero bytes that a digest ends with.
        "sha256": [digest.hex().ljust(64, "0") for digest in rows["digest"].tolist()],
        "variant": [selection.resolved_names[at] for at in rows["resolved"]],
    }
    return KeyedResults(selection.store.path, selection.features[0]), pd.DataFrame(keys)


def _compared(
    compare: Callable[[], Compare], results: KeyedResults, sha256: str, variant: str
) -> np.ndarray:
    return compare()(results.read(sha256, variant))


def stored_values(
    runner: Runner, judge: Judge, selection: "Selection"
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block's rows, with the picture of each."""
    with shared_comparer(runner, judge) as compare:
        for block in selection.blocks():
            values = block.read()
            if comparer(judge):
                results, keys = keyed_pictures(block)
                job = Job("Comparing photos", partial(_compared, compare, results))  # type: ignore[arg-type]
                values = np.hstack([values, runner.each(job, keys)])
            yield values, block.pictures
