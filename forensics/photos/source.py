"""List the photos of a source: a photo, a folder, a ZIP or a manifest, local or remote."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import ForensicsError
from forensics.photos.manifest import Listed
from forensics.photos.walking import Skipped, Walker
from forensics.records import Summary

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
    found = ((*row, number) for number, name in enumerate(names) for row in walker.source(name))
    columns = dict.fromkeys([*Listed._fields, "stamp"], "str") | {"source": "int32"}
    blocks = [
        pd.DataFrame(block, columns=list(columns)).astype(columns)
        for block in itertools.batched(found, _ROWS_AT_ONCE)
    ]
    if not blocks and may_be_empty:
        blocks = [pd.DataFrame(columns=list(columns)).astype(columns)]
    if not blocks:
        examples = ", ".join(files.name_of(file.path) for file in sorted(walker.named)[:3])
        skipped = f" ({walker.skipped} other files skipped, such as {examples})" if examples else ""
        raise ForensicsError(f"No photos in {', '.join(names)}{skipped}.")
    return Listing("\n".join(names), _sorted(blocks), walker.skipped, tuple(sorted(walker.named)))


def _sorted(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    """Takes the blocks apart a column at a time, so that the listing is never held twice."""
    photos = pd.concat(blocks, ignore_index=True)
    blocks.clear()
    order = photos.path.argsort(kind="stable").to_numpy()
    order = order[np.argsort(photos.pop("source").to_numpy()[order], kind="stable")]
    return pd.DataFrame({name: photos.pop(name).array[order] for name in list(photos)}, copy=False)
