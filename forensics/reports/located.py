"""The table and page of an output folder that several `locate` runs may share."""

import functools
import hashlib
import io

import pandas as pd

from forensics import files
from forensics.extraction.fanout import Runner
from forensics.extraction.findings import MAPS, Findings
from forensics.records import Summary
from forensics.reports import pages, questions
from forensics.reports.case_page import Case, Contents, write_case_folder
from forensics.reports.sheets import located_sheet
from forensics.spreadsheet import csv_bytes


def _read_runs(folder: str) -> list[bytes]:
    paths = sorted(file.path for file in files.entries(folder))
    return [files.read(path) for path in paths if path.endswith(".parquet")]


def _updated(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """A later run speaks for the photos that it has, and for all that lay in its folders."""
    folders = tuple(f"{name}/" for name in later.folders[0].split("\n") if name)
    outdated = earlier.path.isin(later.path) | earlier.path.str.startswith(folders)
    return pd.concat([earlier[~outdated], later], ignore_index=True)


def _contents(table: pd.DataFrame, findings: Findings, source: str) -> Contents:
    asked = [questions.edits(table.verdict, table.score, table.reason.fillna(""))]
    sheet = functools.partial(located_sheet, findings)
    table = table.assign(store=table.store.fillna(""))  # An earlier release did not note it.
    return Contents("Signs of editing", source, table, asked, sheet, ("path", "sha256", "store"))


def write_located(
    runner: Runner,
    folder: str,
    source: str,
    rows: pd.DataFrame,
    findings: Findings,
    case: Case,
    record: Summary,
) -> Summary:
    """Replace this source's rows and keep other sources'. Returns what the summary gains.

    Each run keeps its rows in a file of its own, and whichever ends last gathers them all.
    """
    runs = f"{folder}/{MAPS}/runs"
    own = f"{runs}/{hashlib.sha256(source.encode()).hexdigest()[:16]}.parquet"
    listed = set(rows.path)
    folders = "\n".join(name for name in source.split("\n") if name not in listed)
    rows = rows.assign(made=pd.Timestamp.now("UTC"), folders=folders, store=findings.store)
    files.write(own, rows.to_parquet(index=False))
    gathered: list[bytes] = []
    while (found := _read_runs(runs)) != gathered:
        gathered = found
        parts = [pd.read_parquet(io.BytesIO(data)) for data in found]
        table = functools.reduce(_updated, sorted(parts, key=lambda part: part.made[0]))
        results = table.drop(columns=["made", "folders", "store"])
        files.write(f"{folder}/{pages.RESULTS}", csv_bytes(results))
        sources = source if len(table) == len(rows) else f"{source}\nand those of other runs"
        gained = write_case_folder(
            runner, folder, _contents(table, findings, sources), case, record
        )
    return gained | {"flagged": _contents(rows, findings, source).flagged}
