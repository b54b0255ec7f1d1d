"""The questions that a page answers about each photo: their columns, and what deserves a look."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from forensics.records import Summary
from forensics.reports import pages
from forensics.tasks import task_named
from forensics.verdicts import DOUBTFUL, GENERATED, INCONCLUSIVE, PROCESSED, SPLICED, UNKNOWN

SECOND_LOOK = 1  # the least concern for which a photo is put first
NO_GROUP = "no group"
_MIXED = "Metadata: EXIF names several cameras in its group, though their sensor noise matches."
_RULED_OUT = "The pixels rule out the camera that its EXIF names."


class Column(NamedTuple):
    title: str
    kind: Literal["verdict", "number", "text", "reason"]
    values: pd.Series
    is_listed: bool = True  # or else only in the photo's own view


@dataclass(frozen=True)
class Question:
    """`wording` names the template that explains it. Every series has an entry for each photo."""

    wording: str
    title: str
    columns: list[Column]
    reasons: pd.Series
    concern: pd.Series
    model: Summary = field(default_factory=Summary)  # the record of the model that answered
    model_path: str = ""


def _scale(words: pd.Series, levels: dict[str, float]) -> pd.Series:
    return words.map(levels).astype(float).fillna(0)


def history(verdicts: pd.Series, reasons: pd.Series, cameras: pd.Series) -> Question:
    columns = [
        Column("History", "verdict", verdicts),
        Column("EXIF camera", "text", cameras, False),
    ]
    concern = _scale(verdicts, {GENERATED: 5, PROCESSED: 2, INCONCLUSIVE: 0.5})
    return Question("questions/history", "History", columns, reasons, concern)


def edits(verdicts: pd.Series, scores: pd.Series, reasons: pd.Series) -> Question:
    columns = [Column("Edits", "verdict", verdicts), Column("Score", "number", scores)]
    concern = _scale(verdicts, {SPLICED: 3, INCONCLUSIVE: 1}) + 0.4 * scores.fillna(0)
    # A photo that is only too processed to judge has nothing for a second look to find.
    concern -= 0.5 * ((verdicts == INCONCLUSIVE) & (scores < DOUBTFUL))
    return Question("questions/edits", "Edits", columns, reasons, concern)


def groups(rows: pd.DataFrame, cameras: pd.Series, is_alone_on_page: bool = False) -> Question:
    """`rows` are those of `group`."""
    named = cameras.where((cameras != "") & (rows.device != ""))
    is_mixed = named.groupby(rows.device).transform("nunique") > 1
    device = rows.device.mask((rows.device == "") & (rows.status == "ok"), NO_GROUP)
    columns = [Column("Device", "verdict", device)]
    reasons = pd.Series(np.where(is_mixed, _MIXED, ""), rows.index, "str")
    if is_alone_on_page:
        columns.append(Column("EXIF camera", "text", cameras))
        reasons = reasons.mask(rows.reason != "", rows.reason)
    else:  # Most photos of a mixed case join no group, which is not worth a line each.
        columns.append(Column("Why no group", "text", rows.reason, False))
    return Question("questions/groups", "Device", columns, reasons, is_mixed * 1.5)


def prediction(
    record: Summary, path: str, results: pd.DataFrame, title: str, is_alone_on_page: bool = False
) -> Question:
    """`results` are those of `predict`."""
    wording = f"tasks/{record['task']}"
    rows = task_named(record["task"]).ranked(results)
    # What the task ranks first goes first among equals.
    rank = pd.Series(np.linspace(0.4, 0, len(rows)), rows.index).reindex(results.index)
    rows = rows.reindex(results.index)
    columns = [Column(title, "verdict", rows.verdict)]
    for key, name in (words := pages.wording(wording)).columns.items():
        is_number = pd.api.types.is_float_dtype(rows[key])
        values = rows[key] if is_number else rows[key].astype("str").str.replace("|", ", ")
        name = name if is_alone_on_page else f"{title}: {name}"
        is_listed = is_alone_on_page and key not in words.unlisted
        columns.append(Column(name, "number" if is_number else "text", values, is_listed))
    # A model abstains on most photos of a mixed case, which would bury what the rest have found.
    doubt = SECOND_LOOK if is_alone_on_page else 0.6
    concern = _scale(rows.verdict, {SPLICED: 3, UNKNOWN: doubt, INCONCLUSIVE: doubt})
    reasons = rows.reason
    if "exif_check" in rows:
        disagrees = rows.exif_check == "disagrees"
        concern = concern.mask(disagrees, 2.5)
        reasons = reasons.mask(disagrees, (_RULED_OUT + " " + reasons).str.strip())
    concern = concern + rank * is_alone_on_page
    return Question(wording, title, columns, reasons, concern, record, path)


def chief_reasons(questions: list[Question]) -> pd.Series:
    """For each photo, the reason of the question that is of most concern."""
    weights = [each.concern.where(each.reasons != "", -1) for each in questions]
    reasons = np.array([each.reasons.to_numpy(object) for each in questions])
    chief = reasons[np.argmax(weights, axis=0), np.arange(reasons.shape[1])]
    return pd.Series(chief, questions[0].reasons.index, "str")
