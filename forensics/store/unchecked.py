"""Rows from the first release, which misread some files. Each is checked once.

Only unchecked segments are ever changed, so a late or repeated clean-up loses no new row.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from forensics.store import manifest as manifests
from forensics.store.index import digests
from forensics.store.manifest import Manifest, Segment
from forensics.store.rewriting import rewrite, swap
from forensics.store.segment import SHA256, read_keys
from forensics.store.store import Store


def _unchecked(store: Store, manifest: Manifest) -> dict[Segment, np.ndarray]:
    """Each unchecked segment, with the digest of each of its rows."""
    return {
        segment: digests(read_keys(store.path, segment)[:, SHA256])
        for segment in manifest.segments.values()
        if not segment.is_checked
    }


def has_unchecked_rows(store: Store, hashes: pd.Series) -> np.ndarray:
    held = store.consistently(lambda manifest: list(_unchecked(store, manifest).values()))
    if not held:
        return np.zeros(len(hashes), bool)
    return np.isin(digests(hashes), np.concatenate(held))


def settle(store: Store, sound: pd.Series, misread: pd.Series) -> None:
    """Mark the unchecked rows of `sound` photos as checked, and drop those of `misread` ones."""
    sorted_sound, sorted_misread = np.sort(digests(sound)), np.sort(digests(misread))

    def step(manifest: Manifest) -> bool:
        whole, is_done = set(), True
        for segment, rows in _unchecked(store, manifest).items():
            kept, dropped = _among(rows, sorted_sound), _among(rows, sorted_misread)
            if kept.all():
                whole.add(segment.name)
            elif kept.any() or dropped.any():
                checked = replace(segment, is_checked=True)
                parts = ((checked, kept), (segment, ~kept & ~dropped))
                new = [s for at, rows in parts for s in rewrite(store, [(at, rows.nonzero()[0])])]
                swap(store, [segment], new)
            else:
                continue
            is_done = False

        def mark(newest: Manifest) -> None:
            for name in whole & newest.segments.keys():
                newest.segments[name] = replace(newest.segments[name], is_checked=True)

        manifests.publish(store.path, mark)
        return is_done

    # Until nothing is left, because another run may have moved the rows to a new segment.
    while not store.consistently(step):
        pass


def _among(rows: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, rows) < np.searchsorted(ordered, rows, "right")
