"""A judge's verdicts on stored pictures of labelled photos."""

import numpy as np
import pandas as pd

from forensics.datasets.plan import Plan
from forensics.datasets.stored_rows import photo_digests
from forensics.extraction.fanout import Runner
from forensics.judges.judge import Judge
from forensics.judges.tables import stored_verdicts
from forensics.store.selection import select
from forensics.store.store import Store


def planned_verdicts(
    store: Store,
    judge: Judge,
    features: tuple[str, ...],
    plan: Plan,
    photos: pd.DataFrame,
    groups: np.ndarray,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """A row for each picture of the plan, with its photo's label and group."""
    selection = select(store, features, photo_digests(photos), plan.requests)
    verdicts = stored_verdicts(judge, selection, [part for _, part in plan.requests], runner)
    return verdicts.assign(
        label=photos.label.array[verdicts.photo],
        group=groups[verdicts.photo],
        variant=pd.array(plan.names, "str")[verdicts.request],
    )
