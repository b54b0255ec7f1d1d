"""Hash new and changed photos and read their headers; recognise the rest by their stamps."""

import hashlib
import io
import time
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import PhotoError
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.photos.decode import photo_bytes, unreadable
from forensics.photos.header import Header, read_header
from forensics.photos.limits import MAX_FILE_BYTES, refuse_small
from forensics.records import Summary

# `tables` is a checksum of the JPEG tables here, 0 for none: the text would outweigh the rest.
_BLANK: dict[str, Any] = {"sha256": "", "error": "", **Header()._asdict(), "tables": 0}
_TYPES = {name: "str" if isinstance(blank, str) else "int64" for name, blank in _BLANK.items()}
_CHECKPOINT_SECONDS = 60
_MOST_FAILURES_SHOWN = 1000


def _describe(path: str, stamp: str) -> dict[str, Any]:
    if files.stamped_size(stamp) > MAX_FILE_BYTES:
        raise PhotoError(f"too large: the file is past the limit of {MAX_FILE_BYTES / 1e9:g} GB")
    try:
        if not stamp and files.entry(path).is_folder:
            raise PhotoError("it is a folder")
        data = files.read(path)
    except OSError as error:
        raise unreadable(error) from None
    sha256 = hashlib.sha256(data).hexdigest()
    try:
        header = read_header(io.BytesIO(data), path)
        refuse_small(header.width, header.height)
    except PhotoError as error:
        return _BLANK | {"sha256": sha256, "error": str(error)}
    tables = zlib.crc32(header.tables.encode())
    return {"sha256": sha256, "error": "", **header._asdict(), "tables": tables}


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_BLANK)).astype(_TYPES)


def survey(
    runner: Runner,
    photos: pd.DataFrame,
    previous: pd.DataFrame | None = None,
    checkpoint: Callable[[pd.DataFrame], None] = lambda photos: None,
) -> pd.DataFrame:
    """A listing's photos, with their sha256, error and header columns."""
    parts = [_table([])]
    # A listing that lacks a column dates from other rules for reading headers.
    if previous is not None and set(_BLANK) <= set(previous):
        sound = previous[(previous.error == "") & (previous.sha256 != "") & (previous.stamp != "")]
        known = sound[["path", "stamp", *_BLANK]].drop_duplicates("path")
        keyed = photos[["path", "stamp"]].reset_index()
        parts.append(keyed.merge(known, on=["path", "stamp"]).set_index("index")[list(_BLANK)])

    def assembled() -> pd.DataFrame:
        found = pd.concat(parts).reindex(photos.index).fillna(_BLANK).astype(_TYPES)
        return pd.concat([photos, found], axis=1)

    pending = photos.loc[~photos.index.isin(parts[-1].index), ["path", "stamp"]]
    saved = time.monotonic()
    for outcome in runner.run(Job("Reading photos", _describe, _table), pending):
        parts.append(outcome.result.set_axis(outcome.done))
        if outcome.errors:
            failed = _table([_BLANK | {"error": error} for error in outcome.errors.values()])
            parts.append(failed.set_axis(list(outcome.errors)))
        if time.monotonic() - saved > _CHECKPOINT_SECONDS:
            checkpoint(assembled())
            saved = time.monotonic()
    return assembled()


def surveyed_bytes(path: str, sha256: str) -> bytes:
    """The photo's bytes, provided that they are still the ones that were hashed."""
    data = photo_bytes(path)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise PhotoError("the file changed during the run; run again")
    return data


def distinct(photos: pd.DataFrame) -> pd.DataFrame:
    """One sound photo for each content, in order of hash."""
    sound = photos.loc[photos.error == "", ["path", "sha256", "width", "height"]]
    return sound.drop_duplicates("sha256").sort_values("sha256")


def with_errors(photos: pd.DataFrame, errors: dict[int, str]) -> pd.DataFrame:
    """Mark photos as failed, along with their copies."""
    if not errors:
        return photos
    by_content = dict(zip(photos.sha256[list(errors)], errors.values(), strict=True))
    return photos.assign(error=photos.sha256.map(by_content).fillna(photos.error))


def failure_summary(photos: pd.DataFrame) -> Summary:
    failed = photos.loc[photos.error != "", ["path", "error"]]
    listed = failed[:_MOST_FAILURES_SHOWN].assign(status="failed").to_dict("records")
    return {"photos": len(photos), "failed": len(failed), "failures": listed}


def pixel_counts(photos: pd.DataFrame) -> pd.Series:
    return photos.width.astype(np.float64) * photos.height
