"""The table and page of an output folder that several `locate` runs may share."""

import functools
import hashlib
import io

import pandas as pd

from forensics import files
from forensics.extraction.findings import MAPS
from forensics.records import Summary
from forensics.reports import pages
from forensics.spreadsheet import csv_bytes

RESULTS = "results.csv"


def _read_runs(folder: str) -> list[bytes]:
    paths = sorted(file.path for file in files.entries(folder))
    return [files.read(path) for path in paths if path.endswith(".parquet")]


def _updated(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """A later run speaks for the photos that it has, and for all that lay in its folders."""
    folders = tuple(f"{name}/" for name in later.folders[0].split("\n") if name)
    outdated = earlier.path.isin(later.path) | earlier.path.str.startswith(folders)
    return pd.concat([earlier[~outdated], later], ignore_index=True)


def write_located(folder: str, source: str, rows: pd.DataFrame, record: Summary) -> Summary:
    """Replace this source's rows and keep other sources'. Returns where they were written.

    Each run keeps its rows in a file of its own, and whichever ends last gathers them all.
    """
    runs = f"{folder}/{MAPS}/runs"
    own = f"{runs}/{hashlib.sha256(source.encode()).hexdigest()[:16]}.parquet"
    listed = set(rows.path)
    folders = "\n".join(name for name in source.split("\n") if name not in listed)
    files.write(
        own, rows.assign(made=pd.Timestamp.now("UTC"), folders=folders).to_parquet(index=False)
    )
    gathered: list[bytes] = []
    while (found := _read_runs(runs)) != gathered:
        gathered = found
        parts = [pd.read_parquet(io.BytesIO(data)) for data in found]
        table = functools.reduce(_updated, sorted(parts, key=lambda part: part.made[0]))
        table = table.drop(columns=["made", "folders"])
        files.write(f"{folder}/{RESULTS}", csv_bytes(table))
        ranked = table[table.status == "ok"].sort_values("score", ascending=False, kind="stable")
        page = pages.write_report(
            folder,
            "findings",
            record,
            rows=ranked.to_dict("records"),
            counts=ranked.verdict.value_counts().to_dict(),
            failures=table[table.status != "ok"].to_dict("records"),
        )
    return {"results": f"{folder}/{RESULTS}", "report": page}
