"""List the photos of a source: a photo, a folder, a ZIP or a manifest, local or remote."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import ForensicsError
from forensics.memory import hand_back
from forensics.photos.manifest import Listed
from forensics.photos.walking import Skipped, Walker
from forensics.records import Summary

_COLUMNS = (*Listed._fields, "stamp")
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Listing:
    """`photos` has a row per file: path, label, group, mask, maker and stamp, as Arrow strings."""

    source: str
    photos: pd.DataFrame
    skipped: int  # files that are not photos
    skipped_files: tuple[Skipped, ...] = ()  # up to a thousand of them

    def described(self) -> Summary:
        """The keys of a summary that account for the skipped files."""
        return {
            "skipped": self.skipped,
            "skipped_files": [{"path": path, "error": why} for path, why in self.skipped_files],
        }


def list_source(
    *sources: files.Place, must_exist: bool = True, may_be_empty: bool = False
) -> Listing:
    """Photos in order of source, then of path. Unless one must exist, a missing source is a row."""
    names = [files.absolute(source) for source in sources]
    if must_exist and not any(map(files.exists, names)):
        raise ForensicsError(f"{names[0]} does not exist.")
    walker = Walker()
    blocks = [
        _block(rows, number)
        for number, name in enumerate(names)
        for rows in itertools.batched(walker.source(name), _ROWS_AT_ONCE)
    ]
    if not blocks and may_be_empty:
        blocks = [_block((), 0)]
    if not blocks:
        examples = ", ".join(files.name_of(file.path) for file in sorted(walker.named)[:3])
        skipped = f" ({walker.skipped} other files skipped, such as {examples})" if examples else ""
        raise ForensicsError(f"No photos in {', '.join(names)}{skipped}.")
    return Listing("\n".join(names), _sorted(blocks), walker.skipped, tuple(sorted(walker.named)))


def _block(rows: Sequence[tuple[str, ...]], source: int) -> pd.DataFrame:
    columns = {name: pd.array([row[at] for row in rows], "str") for at, name in enumerate(_COLUMNS)}
    return pd.DataFrame(columns).assign(source=np.int32(source))


def _sorted(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    """Takes the blocks apart a column at a time, so that the listing is never held twice."""
    photos = pd.concat(blocks, ignore_index=True)
    blocks.clear()
    order = photos.path.argsort(kind="stable").to_numpy()
    order = order[np.argsort(photos.pop("source").to_numpy()[order], kind="stable")]
    columns = {}
    for name in list(photos):
        columns[name] = photos.pop(name).array[order]
        hand_back()
    return pd.DataFrame(columns, copy=False)
