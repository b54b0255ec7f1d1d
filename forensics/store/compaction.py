"""Merge small segments and delete leftovers, so that the number of files stays bounded."""

import re
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from forensics import files
from forensics.store import manifest as manifests
from forensics.store.dataset import current_photos
from forensics.store.index import Index, digests, read_index
from forensics.store.keyed import keyed_files
from forensics.store.manifest import Manifest, Segment
from forensics.store.rewriting import Part, rewrite, swap
from forensics.store.store import Store, is_gone

_FULL_BYTES = 2**26
_FULL_ROWS = 100_000
_SMALL_SEGMENTS_TOLERATED = 16
# Until then, an unpublished segment may belong to a run that is still going.
_LEFTOVER_SECONDS = 24 * 3600

type Merger = Callable[[Store, list[list[Part]]], None]  # calls `merge_bin` on each


def _fullness(segment: Segment) -> float:
    return max(segment.rows / _FULL_ROWS, segment.rows * segment.width * 4 / _FULL_BYTES)


def _places(entries: np.ndarray, listed: np.ndarray | None) -> np.ndarray:
    if listed is not None:
        entries = entries[np.isin(entries["digest"], listed)]
    return np.column_stack([entries["segment"], entries["offset"]])


def _parts(index: Index, listed: np.ndarray | None) -> Iterator[Part]:
    live = np.concatenate([_places(entries, listed) for entries in index.variants.values()])
    live = live[np.lexsort(live.T[::-1])]
    edges = np.searchsorted(live[:, 0], np.arange(1, len(index.segments)))
    return zip(index.segments, np.split(live[:, 1], edges), strict=True)


def _bins(parts: Iterable[Part]) -> Iterator[list[Part]]:
    bin_: list[Part] = []
    fullness = 0.0
    for segment, kept in parts:
        if _fullness(segment) < 0.5 or len(kept) < segment.rows:
            if bin_ and fullness + _fullness(segment) > 1:
                yield bin_
                bin_, fullness = [], 0.0
            bin_.append((segment, kept))
            fullness += _fullness(segment)
    if len(bin_) > 1 or any(len(kept) < segment.rows for segment, kept in bin_):
        yield bin_


def merge_bin(store: Store, parts: list[Part]) -> None:
    swap(store, [segment for segment, _ in parts], rewrite(store, parts))


def _in_turn(store: Store, bins: list[list[Part]]) -> None:
    for parts in bins:
        merge_bin(store, parts)


def compact(
    store: Store, *, prune: bool = False, only_if_due: bool = False, merge_all: Merger = _in_turn
) -> None:
    """With `prune`, also forget vanished sources, and drop the rows of unlisted photos."""

    def merge(manifest: Manifest) -> None:
        listed = None
        if prune:
            hashes = current_photos(store, manifest, []).sha256
            listed, kept = digests(hashes[hashes != ""]), set(hashes)
            for path in [path for path, sha256 in keyed_files(store.path) if sha256 not in kept]:
                files.remove(path)
        segments, bins = manifest.segments.values(), list[list[Part]]()
        for feature in dict.fromkeys(segment.feature for segment in segments):
            small = sum(s.feature == feature and _fullness(s) < 0.5 for s in segments)
            if only_if_due and small <= _SMALL_SEGMENTS_TOLERATED:
                continue
            found = list(_parts(read_index(store.path, manifest, feature), listed))
            for is_checked in (True, False):  # Apart, or the checked would be checked again.
                bins += _bins(part for part in found if part[0].is_checked == is_checked)
        merge_all(store, bins)

    def forget(manifest: Manifest) -> None:
        for source in list(filter(is_gone, manifest.listings)):
            del manifest.listings[source]

    if prune:
        manifests.publish(store.path, forget)
    store.consistently(merge)
    _delete_leftovers(store)


def _delete_leftovers(store: Store) -> None:
    found = [
        item.path
        for folder in ("segments", "listings")
        for item in files.entries(f"{store.path}/{folder}")
    ]
    manifest = store.manifest()
    live = manifest.segments.keys() | {file.name for file in manifest.listings.values()}
    for path in found:
        name = files.name_of(path)
        born = re.fullmatch(r"(\d+)-[0-9a-f]{12}(\.parquet)?", name)
        if born and name not in live and int(born[1]) < time.time() - _LEFTOVER_SECONDS:
            files.remove(path)
