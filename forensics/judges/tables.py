"""Turn a judge's answers into the rows that users see."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics.extraction.fanout import Runner
from forensics.judges.judge import Judge, Judgement
from forensics.judges.reading import stored_values
from forensics.verdicts import INCONCLUSIVE

if TYPE_CHECKING:
    from forensics.store.selection import Selection

TOO_SMALL = "too small or too clipped for this model"


def verdict_table(judge: Judge, values: np.ndarray, pictures: np.ndarray) -> pd.DataFrame:
    """A row for each picture: verdict, best_label, p_<label>, reason and evidence_<sign>."""
    found = Judgement(np.empty((0, len(judge.labels))), np.empty(0, str))
    if len(pictures):
        found = judge.judge(values, pictures)
    best = np.array(judge.labels)[found.probabilities.argmax(axis=1)]
    words = pd.DataFrame({"verdict": found.verdicts, "best_label": best, "reason": found.reasons})
    words = words.astype("str")
    chances = pd.DataFrame(found.probabilities, columns=list(judge.labels), dtype=float)
    signs = {name: np.where(applied, strengths, np.nan) for name, strengths, applied in found.signs}
    evidence = pd.DataFrame(signs, words.index, list(judge.SIGNS), float).add_prefix("evidence_")
    parts = [words.iloc[:, :2], chances.add_prefix("p_"), words.reason, evidence]
    return pd.concat(parts, axis=1).assign(**found.columns)


def with_unjudged(table: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """A row for everything that was asked about. What gave no picture is inconclusive."""
    blanks = {"verdict": INCONCLUSIVE, "best_label": "", "reason": f"The photo is {TOO_SMALL}."}
    return table.reindex(index).fillna(blanks)


def stored_verdicts(
    judge: Judge, selection: "Selection", asked: list[np.ndarray], runner: Runner | None = None
) -> pd.DataFrame:
    """Judge stored rows, a block at a time. `asked` holds the photos of each request."""
    blocks = stored_values(runner or Runner(), judge, selection)
    tables = [verdict_table(judge, values, pictures) for values, pictures in blocks]
    table = pd.concat(tables or [verdict_table(judge, np.empty(0), np.empty(0))])
    firsts = selection.rows[selection.starts_picture]
    requests = np.repeat(np.arange(len(asked)), [len(photos) for photos in asked])
    index = pd.MultiIndex.from_arrays([requests, np.concatenate(asked)], names=["request", "photo"])
    table.index = pd.MultiIndex.from_arrays([firsts["request"], firsts["photo"]])
    return with_unjudged(table, index).reset_index()


def unjudged_findings(verdicts: pd.DataFrame) -> list[str]:
    count = (verdicts.best_label == "").sum()
    return [f"{count} pictures are {TOO_SMALL}, and count as wrong."] if count else []
