"""The file that `predict` writes: CSV, or Parquet where its name says so."""

from contextlib import suppress

import pandas as pd

from forensics import files, outputs
from forensics.errors import UsageError
from forensics.photos.kinds import suffix_of
from forensics.spreadsheet import csv_bytes

_OPENING = "path,sha256,status,verdict,best_label,p_"
_PARQUET = ("parquet", "pq")
_OTHER_FORMATS = "xlsx xls ods json jsonl html tsv zarr feather arrow gz zip".split()


def check_place(place: str, kaggle: bool) -> str:
    """The absolute path, if only earlier verdicts would be replaced there."""
    if (suffix := suffix_of(files.name_of(place))) in _PARQUET:
        import pyarrow.parquet as pq

        with suppress(OSError, ValueError), files.opened(path := files.absolute(place)) as file:
            if ",".join(pq.read_schema(file).names).startswith(_OPENING):
                return path
    path = outputs.check_file(place, None if kaggle else _OPENING)
    if suffix in _OTHER_FORMATS:
        raise UsageError(f"{place} cannot be written as .{suffix}. Use .csv or .parquet.")
    return path


def write_verdicts(path: str, table: pd.DataFrame, kaggle: bool) -> None:
    is_parquet = suffix_of(files.name_of(path)) in _PARQUET
    data = table.to_parquet(index=False) if is_parquet else csv_bytes(table)
    if kaggle:
        outputs.remember(data)
    files.write(path, data)
