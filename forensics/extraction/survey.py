"""Hash new and changed photos and read their headers; recognise the rest by their stamps."""

import hashlib
import io
import time
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from forensics import files
from forensics.errors import PhotoError
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.memory import hand_back
from forensics.photos.decode import photo_bytes, unreadable
from forensics.photos.header import Header, read_header
from forensics.photos.limits import MAX_FILE_BYTES, refuse_small
from forensics.records import Summary

# `tables` is a checksum of the JPEG tables here, 0 for none: the text would outweigh the rest.
_BLANK: dict[str, Any] = {"sha256": "", "error": "", **Header()._asdict(), "tables": 0}
_TYPES = {name: "str" if isinstance(blank, str) else "int64" for name, blank in _BLANK.items()}
_CHECKPOINT_SECONDS = 60
_BLOCK_ROWS = 25_000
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


class _Headers:
    """What is known of each photo, in blocks, so that learning of some never copies them all."""

    def __init__(self, photos: pd.DataFrame) -> None:
        self._photos, self._blocks = photos, dict[int, pd.DataFrame]()
        self._waiting: list[pd.DataFrame] = []
        self.is_known = np.zeros(len(photos), bool)

    def add(self, found: pd.DataFrame) -> None:
        """`found` is indexed by position."""
        found = found[~self.is_known[found.index]]
        self.is_known[found.index] = True
        self._waiting.append(found)
        if sum(map(len, self._waiting)) >= _BLOCK_ROWS:
            self._sort_in()

    def _sort_in(self) -> None:
        found, self._waiting = pd.concat([_table([]), *self._waiting]), []
        for number, own in found.groupby(found.index // _BLOCK_ROWS):
            self._blocks[number] = pd.concat([self._blocks.get(number), own]).sort_index()
        del found
        hand_back()

    def table(self) -> pd.DataFrame:
        self._sort_in()
        count, blocks = len(self._photos), [_table([])]
        for number, start in enumerate(range(0, count, _BLOCK_ROWS)):
            rows = pd.RangeIndex(start, min(start + _BLOCK_ROWS, count))
            if len(block := self._blocks.get(number, blocks[0])) < len(rows):
                block = block.reindex(rows).fillna(_BLANK).astype(_TYPES)
            blocks.append(block)
        found = pd.concat(blocks, ignore_index=True).set_axis(self._photos.index)
        return pd.concat([self._photos, found], axis=1)


def _recognised(photos: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """By position, the headers of the photos that are as a block of an earlier listing has them."""
    # A listing that lacks a column dates from other rules for reading headers.
    if earlier.empty or not set(_BLANK) <= set(earlier):
        return _table([])
    near = photos[photos.path.between(earlier.path.min(), earlier.path.max())]
    known = earlier[(earlier.error == "") & (earlier.sha256 != "") & (earlier.stamp != "")]
    known = known.drop_duplicates("path")
    return near.reset_index().merge(known, on=["path", "stamp"]).set_index("index")[list(_BLANK)]


def survey(
    runner: Runner,
    photos: pd.DataFrame,
    previous: Iterable[pd.DataFrame] = (),
    checkpoint: Callable[[pd.DataFrame], None] = lambda photos: None,
) -> pd.DataFrame:
    """A listing's photos, with their sha256, error and header columns."""
    headers, stamped = _Headers(photos), photos[["path", "stamp"]].reset_index(drop=True)
    for earlier in previous:
        headers.add(_recognised(stamped, earlier))
    saved, job = time.monotonic(), Job("Reading photos", _describe, _table)
    for outcome in runner.run(job, stamped, chosen=np.flatnonzero(~headers.is_known)):
        headers.add(outcome.result.set_axis(pd.Index(outcome.done, int)))
        if outcome.errors:
            failed = _table([_BLANK | {"error": error} for error in outcome.errors.values()])
            headers.add(failed.set_axis(list(outcome.errors)))
        if time.monotonic() - saved > _CHECKPOINT_SECONDS:
            checkpoint(headers.table())
            saved = time.monotonic()
    surveyed = headers.table()
    del headers
    # In one piece: Arrow joins a column's pieces whenever rows are picked from it.
    surveyed["sha256"] = pd.array(pa.chunked_array(surveyed.sha256).combine_chunks(), "str")
    hand_back()
    return surveyed


def surveyed_bytes(path: str, sha256: str) -> bytes:
    """The photo's bytes, provided that they are still the ones that were hashed."""
    data = photo_bytes(path)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise PhotoError("the file changed during the run; run again")
    return data


def contents_of(photos: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The position of one sound photo for each content, in order of hash; and for each photo, the
    number of its content, or -1."""
    order = photos.sha256.argsort(kind="stable").to_numpy()
    order = order[(photos.error == "").to_numpy()[order]]
    is_first = np.ones(len(order), bool)
    for start in range(1, len(order), _BLOCK_ROWS):
        hashes = photos.sha256.array[order[start - 1 : start + _BLOCK_ROWS]]
        is_first[start : start + _BLOCK_ROWS] = hashes[1:] != hashes[:-1]
    numbers = np.full(len(photos), -1)
    numbers[order] = is_first.cumsum() - 1
    return order[is_first], numbers


def distinct(photos: pd.DataFrame) -> pd.DataFrame:
    """One sound photo for each content, in order of hash."""
    return photos[["path", "sha256", "width", "height"]].iloc[contents_of(photos)[0]]


def with_errors(photos: pd.DataFrame, errors: dict[int, str]) -> pd.DataFrame:
    """Mark photos as failed, along with their copies."""
    if not errors:
        return photos
    return failing(photos, dict(zip(photos.sha256[list(errors)], errors.values(), strict=True)))


def failing(photos: pd.DataFrame, by_content: dict[str, str]) -> pd.DataFrame:
    """The same, from the errors by hash."""
    has_failed = photos.sha256.isin(list(by_content))
    return photos.assign(
        error=photos.error.mask(has_failed, photos.sha256[has_failed].map(by_content))
    )


def failure_summary(photos: pd.DataFrame) -> Summary:
    failed = photos.loc[photos.error != "", ["path", "error"]]
    listed = failed[:_MOST_FAILURES_SHOWN].assign(status="failed").to_dict("records")
    return {"photos": len(photos), "failed": len(failed), "failures": listed}


def pixel_counts(photos: pd.DataFrame) -> pd.Series:
    return photos.width.astype(np.float64) * photos.height
