"""Write a feature set as one plain Zarr, Parquet or CSV, a block at a time."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from forensics import files
from forensics.errors import ForensicsError, UsageError
from forensics.names import native
from forensics.spreadsheet import csv_bytes
from forensics.store.dataset import open_features, stored_rows
from forensics.store.manifest import new_name
from forensics.store.store import Store


def export(store: Store, features: str, out: files.Place) -> int:
    """Returns the number of rows. The format follows the extension of `out`."""
    target = Path(native(files.absolute(out)))
    writers = {".zarr": _zarr, ".parquet": _parquet, ".csv": _csv}
    if target.suffix.lower() not in writers or files.is_remote(str(out)):
        raise UsageError(f"{out} must be a local path that ends in {', '.join(writers)}.")
    if target.exists():
        raise ForensicsError(f"{target} exists. Delete it or choose another place.")
    return writers[target.suffix.lower()](store, features, target)


def _tables(store: Store, features: str) -> Iterator[pd.DataFrame]:
    described, selection = stored_rows(store, features)
    columns = [f"f{number}" for number in range(selection.width)]
    start = 0
    for block in selection.blocks() if len(selection) else [selection]:
        rows = described[start : start + len(block)].astype("str")
        yield rows.join(pd.DataFrame(block.read(), rows.index, columns))
        start += len(block)


def _csv(store: Store, features: str, target: Path) -> int:
    rows = 0
    with files.replacing(target) as file:
        for table in _tables(store, features):
            file.write(csv_bytes(table, header=not rows))
            rows += len(table)
    return rows


def _parquet(store: Store, features: str, target: Path) -> int:
    tables = (pa.Table.from_pandas(t, preserve_index=False) for t in _tables(store, features))
    first = next(tables)
    with files.replacing(target) as file, pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
    return pq.read_metadata(target).num_rows


def _zarr(store: Store, features: str, target: Path) -> int:
    dataset = open_features(store.path, features)
    partial = target.with_name(f".{new_name()}.partial")
    try:
        # Zarr needs chunks of one size.
        dataset["values"] = dataset["values"].variable.chunk(
            {"row": max(*dataset.chunks["row"], 1)}
        )
        dataset.to_zarr(partial, consolidated=False)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return dataset.sizes["row"]
