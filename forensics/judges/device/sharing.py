"""Find what one label's fingerprint shares with another's, and count it against both."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from forensics.devices.alignment import Aligner
from forensics.devices.evidence import threshold
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.judges.device.judge import Known

_CHANCE = 0.01  # of finding anything shared among devices that share nothing
_ALLOWANCE = 1.5  # Some photos carry more of a shared pattern than the average does.


def _with_earlier(fetch: Callable[[], Sequence[Known]], at: int) -> list[float]:
    known = fetch()
    aligner = Aligner(known[at].view.residual)
    return [
        max(
            max(each.full or 0, each.small or 0) for each in aligner.agreements(other.view.residual)
        )
        if other.label != known[at].label
        else 0.0
        for other in known[:at]
    ]


def agreement_table(runner: Runner, known: Sequence[Known]) -> np.ndarray:
    """Between every two views of different labels."""
    with runner.sharing(known) as fetch:
        job = Job("Comparing fingerprints", partial(_with_earlier, fetch))
        rows = runner.each(job, pd.DataFrame({"at": range(len(known))}))
    table = np.zeros((len(known), len(known)))
    for at, row in enumerate(rows):
        table[at, :at] = table[:at, at] = row
    return table


def with_shared(
    known: Sequence[Known], table: np.ndarray
) -> tuple[tuple[Known, ...], list[tuple[int, int]]]:
    """The views with their `shared` set, and the pairs of labels that share something."""
    table = np.where(table > threshold(_CHANCE, 2 * table.size), table, 0)
    # A sum of n photos agrees √n times as well as one of them.
    shared = _ALLOWANCE * (table / np.sqrt([each.view.photos for each in known])).max(axis=1)
    pairs = {(known[a].label, known[b].label) for a, b in np.argwhere(np.triu(table))}
    marked = (replace(each, shared=float(own)) for each, own in zip(known, shared, strict=True))
    return tuple(marked), sorted(pairs)
