"""The table and page of `examine`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pandas as pd

from forensics import files
from forensics.extraction.examination import CLAIMS, PLACE, Examiner
from forensics.extraction.fanout import Runner
from forensics.records import Summary
from forensics.reports import pages, questions
from forensics.reports.case_page import Case, Contents, write_case_folder
from forensics.reports.sheets import examined_sheet
from forensics.spreadsheet import csv_bytes


class Predicted(NamedTuple):
    name: str  # the model's, in columns
    path: str
    record: Summary
    rows: pd.DataFrame


@dataclass(frozen=True)
class Examined:
    """Each table has a row for each photo."""

    rows: pd.DataFrame  # history and edits
    groups: pd.DataFrame
    predicted: Sequence[Predicted]

    def questions(self) -> list[questions.Question]:
        rows = self.rows
        return [
            questions.history(rows.history, rows.history_reason, rows.exif_camera),
            questions.edits(rows.edits, rows.score, rows.edits_reason),
            questions.groups(self.groups, rows.exif_camera),
            *(
                questions.prediction(p.record, p.path, p.rows, f"Model {p.name}")
                for p in self.predicted
            ),
        ]

    def results(self) -> pd.DataFrame:
        rows = self.rows
        return (
            rows[["path", "sha256", "status", "error", "history", "edits", "score"]]
            .assign(device=self.groups.device)
            .assign(**{f"verdict_{each.name}": each.rows.verdict for each in self.predicted})
            .assign(reason=questions.chief_reasons(self.questions()))
            .join(rows[["history_reason", "edits_reason"]])
            .assign(device_reason=self.groups.reason)
            .assign(**{f"reason_{each.name}": each.rows.reason for each in self.predicted})
            .join(rows.filter([*CLAIMS, *PLACE]))
        )


def write_examined(
    runner: Runner, folder: str, found: Examined, examiner: Examiner, case: Case, record: Summary
) -> Summary:
    """Returns what the summary gains."""
    files.write(f"{folder}/{pages.RESULTS}", csv_bytes(found.results()))
    cameras = examiner.encoders.cameras()
    models, makers = {each.name for each in cameras}, {each.maker for each in cameras}
    signers = examiner.signers.count("BEGIN CERTIFICATE")
    used = (
        ("Known encoders", f"{len(models)} cameras of {len(makers)} makers"),
        ("Trusted signers", f"{signers} certificates" if signers else "None were given"),
    )
    with runner.sharing(examiner) as shared:
        sheet = partial(examined_sheet, shared, case.shows_locations)
        asked = found.questions()
        contents = Contents(
            "Photo examination", record["source"], found.rows, asked, sheet, used=used
        )
        return write_case_folder(runner, folder, contents, case, record)
