"""Turn a judge's answers into the rows that users see."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics.judges.judge import INCONCLUSIVE, Judge

if TYPE_CHECKING:
    from forensics.store.selection import Selection

TOO_SMALL = "too small or too clipped for this model"


def verdict_table(judge: Judge, values: np.ndarray, pictures: np.ndarray) -> pd.DataFrame:
    """A row for each picture: verdict, best_label and p_<label>."""
    probabilities, verdicts = np.empty((0, len(judge.classes_))), np.empty(0, str)
    if len(pictures):
        judgement = judge.judge(values, pictures)
        probabilities, verdicts = judgement.probabilities, judgement.verdicts
    best = judge.classes_[probabilities.argmax(axis=1)]
    answers = pd.DataFrame({"verdict": verdicts, "best_label": best}, dtype="str")
    columns = [f"p_{label}" for label in judge.classes_]
    return answers.join(pd.DataFrame(probabilities, columns=columns, dtype=float))


def with_unjudged(table: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """A row for everything that was asked about. What gave no picture is inconclusive."""
    return table.reindex(index).fillna({"verdict": INCONCLUSIVE, "best_label": ""})


def stored_verdicts(judge: Judge, selection: "Selection", asked: list[np.ndarray]) -> pd.DataFrame:
    """Judge stored rows, a block at a time. `asked` holds the photos of each request."""
    tables = [verdict_table(judge, block.read(), block.pictures) for block in selection.blocks()]
    table = pd.concat(tables or [verdict_table(judge, np.empty(0), np.empty(0))])
    firsts = selection.rows[selection.starts_picture]
    requests = np.repeat(np.arange(len(asked)), [len(photos) for photos in asked])
    index = pd.MultiIndex.from_arrays([requests, np.concatenate(asked)], names=["request", "photo"])
    table.index = pd.MultiIndex.from_arrays([firsts["request"], firsts["photo"]])
    return with_unjudged(table, index).reset_index()


def unjudged_findings(verdicts: pd.DataFrame) -> list[str]:
    count = (verdicts.best_label == "").sum()
    return [f"{count} pictures are {TOO_SMALL}, and count as wrong."] if count else []
