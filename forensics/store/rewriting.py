"""Replace segments with new ones that hold some of their rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forensics import files
from forensics.store import manifest as manifests
from forensics.store.index import digests
from forensics.store.manifest import Manifest, Segment
from forensics.store.segment import SHA256, folder_of, read_keys, read_values, write_segment
from forensics.store.store import Store

type Part = tuple[Segment, np.ndarray]  # a segment, and the offsets of the rows to keep


def rewrite(store: Store, parts: Sequence[Part]) -> list[Segment]:
    """Write the kept rows of several segments as one, if any are kept."""
    parts = [part for part in parts if len(part[1])]
    if not parts:
        return []
    keys = np.concatenate([read_keys(store.path, segment)[kept] for segment, kept in parts])
    values = np.concatenate([read_values(store.path, segment, kept) for segment, kept in parts])
    order = np.argsort(digests(keys[:, SHA256]), kind="stable")
    keys, values = keys[order], values[order]
    written = write_segment(store.path, parts[0][0].feature, keys, values)
    return [replace(written, is_checked=all(segment.is_checked for segment, _ in parts))]


def swap(store: Store, old: Sequence[Segment], new: Sequence[Segment]) -> None:
    """Publish `new` in place of `old`, unless another run has already replaced some of those."""

    def change(manifest: Manifest) -> None:
        if all(segment.name in manifest.segments for segment in old):
            # In the first one's place, so that every run agrees which copy of a row counts.
            successors = {segment.name: () for segment in old} | {old[0].name: new}
            manifest.segments = {
                kept.name: kept
                for name, segment in manifest.segments.items()
                for kept in successors.get(name, [segment])
            }

    manifests.publish(store.path, change)
    live = store.manifest().segments
    for segment in (*old, *new):
        if segment.name not in live:
            files.remove(folder_of(store.path, segment.name))
