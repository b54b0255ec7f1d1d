"""Find damage in a store, and clear it so that extraction computes the lost rows again."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from forensics import files
from forensics.errors import DamagedStoreError
from forensics.store import manifest as manifests
from forensics.store import segment as segments
from forensics.store.keyed import damaged_keyed
from forensics.store.manifest import Manifest, Segment
from forensics.store.rewriting import rewrite, swap
from forensics.store.store import Store


def _inspect(store: Store, segment: Segment) -> tuple[list[str], np.ndarray]:
    """The segment's damaged files, and the offsets of the rows that can be kept."""
    try:
        keys = segments.read_keys(store.path, segment)
    except DamagedStoreError as error:
        return [error.args[0]], np.arange(0)
    damaged, lost = [], np.zeros(segment.rows, bool)
    step = segments.chunk_rows(segment.width)
    for start in range(0, segment.rows, step):
        try:
            segments.read_values(store.path, segment, np.array([start]))
        except DamagedStoreError as error:
            damaged.append(error.args[0])
            lost[start : start + step] = True
    # A photo is kept whole or not at all: half of its tiles would pass for all of them.
    photos = keys[:, segments.SHA256].astype("S64")
    return damaged, np.flatnonzero(~np.isin(photos, photos[lost]))


def _damaged_listings(store: Store, manifest: Manifest) -> dict[str, manifests.ListingFile]:
    damaged = {}
    for source, file in manifest.listings.items():
        try:
            store.listing_bytes(file)
        except DamagedStoreError:
            damaged[source] = file
    return damaged


def _restamp(store: Store, stamps: dict[str, str]) -> None:
    def change(manifest: Manifest) -> None:
        for name in stamps.keys() & manifest.segments.keys():
            manifest.segments[name] = replace(manifest.segments[name], stamp=stamps[name])

    manifests.publish(store.path, change)


def verify(place: files.Place) -> list[str]:
    """Read every chunk and name the damaged files. The next run looks at those again."""
    try:
        store = Store.open(place)
    except DamagedStoreError as error:
        return [error.args[0]]
    manifest = store.manifest()
    found = {name: _inspect(store, segment)[0] for name, segment in manifest.segments.items()}
    listings = _damaged_listings(store, manifest).values()
    # What another run retired in the meantime is gone, not damaged.
    now = store.manifest()
    damaged = {name: paths for name, paths in found.items() if paths and name in now.segments}
    _restamp(store, dict.fromkeys(damaged, ""))
    return [
        *dict.fromkeys(path for paths in damaged.values() for path in paths),
        *(store.listing_path(file.name) for file in listings if file in now.listings.values()),
        *damaged_keyed(store.path),
    ]


def heal(store: Store) -> None:
    """Drop damaged rows and listings. Only segments whose files were touched are read."""
    store.consistently(partial(_heal, store))


def _heal(store: Store, manifest: Manifest) -> None:
    present = defaultdict(list)
    root = f"{store.path}/segments"
    for file in files.tree(root):
        present[file.path[len(root) + 1 :].replace("\\", "/").partition("/")[0]].append(file)
    sound = {}
    for name, segment in manifest.segments.items():
        if (stamp := segments.stamp_of(present[name])) != segment.stamp:
            damaged, kept = _inspect(store, segment)
            if damaged:
                swap(store, [segment], rewrite(store, [(segment, kept)]))
            else:
                sound[name] = stamp
    _restamp(store, sound)
    broken = _damaged_listings(store, manifest).values()

    def drop(manifest: Manifest) -> None:
        manifest.listings = {s: file for s, file in manifest.listings.items() if file not in broken}

    manifests.publish(store.path, drop)
