"""The table and page of photos sorted by device."""

from functools import partial

import pandas as pd

from forensics import files
from forensics.extraction.fanout import Runner
from forensics.extraction.views import Views
from forensics.records import Summary
from forensics.reports import pages, questions
from forensics.reports.case_page import Case, Contents, write_case_folder
from forensics.reports.sheets import plain_sheet
from forensics.spreadsheet import csv_bytes


def write_groups(
    runner: Runner, folder: str, rows: pd.DataFrame, cameras: pd.Series, case: Case, record: Summary
) -> Summary:
    """`cameras` is what EXIF says of each row. Returns what the summary gains."""
    files.write(f"{folder}/{pages.RESULTS}", csv_bytes(rows))
    rows = rows.sort_values("device", key=lambda names: names.mask(names == ""), kind="stable")
    asked = [questions.groups(rows, cameras[rows.index], is_alone_on_page=True)]
    sheet = partial(plain_sheet, Views(record["store"]))
    contents = Contents("Photos sorted by device", record["source"], rows, asked, sheet)
    return write_case_folder(runner, folder, contents, case, record)
