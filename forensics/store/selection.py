"""Chosen rows of a store, read on demand, even while the store is being compacted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forensics.errors import DamagedStoreError
from forensics.features import feature_set
from forensics.store.index import Index, read_index
from forensics.store.manifest import Manifest, Segment
from forensics.store.segment import feature_key, read_values
from forensics.store.store import Store

if TYPE_CHECKING:
    import dask.array as da

_BLOCK_BYTES = 2**25
_ROW = np.dtype(
    [("digest", "S32"), ("photo", "i4"), ("request", "i4"), ("tile", "i4"), ("resolved", "i4")]
)


class Request(NamedTuple):
    """A variant of some photos, given by their positions in a table of photos."""

    variant: str
    photos: np.ndarray


class _Places(NamedTuple):
    segments: list[Segment]
    segment: np.ndarray
    offset: np.ndarray


@dataclass(frozen=True)
class Selection:
    """Rows in order of content hash, as segments hold them; blocks thus mix the labels."""

    store: Store
    features: tuple[str, ...]
    variants: tuple[str, ...]  # by request
    resolved_names: list[str]
    rows: np.ndarray
    places: tuple[_Places, ...]  # by feature set

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        parts = (feature_set(spec).columns for spec in self.features)
        return sum(part.stop - part.start for part in parts)

    @property
    def pictures(self) -> np.ndarray:
        """For each row, the number of its picture: one variant of one photo."""
        return np.cumsum(self.starts_picture) - 1

    @property
    def starts_picture(self) -> np.ndarray:
        photo, request = (np.diff(self.rows[name], prepend=-1) for name in ("photo", "request"))
        return (photo != 0) | (request != 0)

    def take(self, chosen: np.ndarray | slice) -> "Selection":
        places = []
        for segments, segment, offset in self.places:
            used, renumbered = np.unique(segment[chosen], return_inverse=True)
            places.append(_Places([segments[at] for at in used], renumbered, offset[chosen]))
        return replace(self, rows=self.rows[chosen], places=tuple(places))

    def blocks(self) -> Iterator["Selection"]:
        """Consecutive parts of about equal size that fit in memory and hold whole pictures."""
        starts = np.flatnonzero(self.starts_picture)
        count = min(len(starts), -(-len(self) * self.width * 4 // _BLOCK_BYTES))
        edges = [starts[len(starts) * block // count] for block in range(count)]
        for start, stop in zip(edges, [*edges[1:], len(self)], strict=False):
            yield self.take(slice(start, stop))

    def read(self) -> np.ndarray:
        try:
            return self._read(self.places)
        except DamagedStoreError:
            return self.store.consistently(lambda manifest: self._read(self._found_in(manifest)))

    def lazy(self) -> "da.Array":
        import dask
        import dask.array as da

        blocks = [
            da.from_delayed(dask.delayed(block.read)(), (len(block), self.width), np.float32)
            for block in self.blocks()
        ]
        return da.concatenate(blocks or [da.empty((0, self.width), dtype=np.float32)])

    def _read(self, places: Sequence[_Places]) -> np.ndarray:
        values = np.empty((len(self), self.width), np.float32)
        left = 0
        for spec, (segments, segment, offset) in zip(self.features, places, strict=True):
            part = feature_set(spec).columns
            right = left + part.stop - part.start
            for number in np.unique(segment):
                rows = np.flatnonzero(segment == number)
                stored = read_values(self.store.path, segments[number], offset[rows])
                values[rows, left:right] = stored[:, part]
            left = right
        return values

    def _found_in(self, manifest: Manifest) -> list[_Places]:
        return [
            _locate(self.store, index, self.variants, self.rows)
            for index in _indexes(self.store, manifest, self.features)
        ]


def _indexes(store: Store, manifest: Manifest, features: Sequence[str]) -> Iterator[Index]:
    return (read_index(store.path, manifest, feature_key(feature_set(spec))) for spec in features)


def _locate(store: Store, index: Index, variants: Sequence[str], rows: np.ndarray) -> _Places:
    places = _Places(index.segments, np.empty(len(rows), np.int32), np.empty(len(rows), np.int32))
    for request in np.unique(rows["request"]):
        at = np.flatnonzero(rows["request"] == request)
        wanted, owner = np.unique(rows["digest"][at], return_inverse=True)
        owners, entries = index.find(variants[request], wanted)
        if len(np.unique(owners)) < len(wanted):
            raise DamagedStoreError(store.path, "rows that were being read have been removed")
        entries = entries[np.searchsorted(owners, owner) + rows["tile"][at]]
        places.segment[at], places.offset[at] = entries["segment"], entries["offset"]
    return places


def select(
    store: Store, features: Sequence[str], digests: np.ndarray, requests: Sequence[Request]
) -> Selection:
    """The stored rows of the requested variants, with the feature sets side by side."""
    variants = tuple(request.variant for request in requests)

    def read(manifest: Manifest) -> Selection:
        indexes = _indexes(store, manifest, features)
        first = next(indexes)
        parts = [np.empty(0, _ROW)]
        for number, (variant, photos) in enumerate(requests):
            owners, entries = first.find(variant, digests[photos])
            part = np.empty(len(owners), _ROW)
            part["digest"], part["resolved"] = entries["digest"], entries["resolved"]
            part["photo"], part["request"] = photos[owners], number
            part["tile"] = np.arange(len(owners)) - np.searchsorted(owners, owners)
            parts.append(part)
        rows = np.concatenate(parts)
        rows = rows[np.lexsort((rows["photo"], rows["digest"]))]
        places = [_locate(store, first, variants, rows)]
        places += [_locate(store, index, variants, rows) for index in indexes]
        return Selection(
            store, tuple(features), variants, first.resolved_names, rows, tuple(places)
        )

    return store.consistently(read)
