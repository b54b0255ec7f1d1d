"""The table and page of photos sorted by device."""

import pandas as pd

from forensics import files
from forensics.extraction.fanout import Runner
from forensics.records import Summary
from forensics.reports import pages
from forensics.reports.located import RESULTS
from forensics.reports.triage import thumbnails
from forensics.spreadsheet import csv_bytes

FILES = (RESULTS, pages.REPORT, pages.FIGURES)
_SHOWN_EACH = 8
_MOST_SHOWN = 400  # A HEIC has to be decoded whole for its thumbnail.


def write_groups(
    runner: Runner, folder: str, rows: pd.DataFrame, cameras: pd.Series, record: Summary
) -> Summary:
    """`cameras` is what EXIF says of each row. Returns where the files were written."""
    files.write(f"{folder}/{RESULTS}", csv_bytes(rows))
    sound = rows.assign(camera=cameras)[rows.status == "ok"]
    rank = sound.groupby("device").cumcount()
    shown = sound.loc[rank[rank < _SHOWN_EACH].sort_values(kind="stable").index[:_MOST_SHOWN]]
    groups = {name: own.to_dict("records") for name, own in sound.groupby("device")}
    page = pages.write_report(
        folder,
        "groups",
        record,
        alone=groups.pop("", []),
        groups=groups,
        thumbnails=thumbnails(runner, shown),
    )
    return {"results": f"{folder}/{RESULTS}", "report": page}
