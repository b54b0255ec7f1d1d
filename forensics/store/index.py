"""Where each stored row of a feature set is, held in arrays rather than in objects."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics.store.manifest import Manifest, Segment
from forensics.store.segment import REQUESTED, RESOLVED, SHA256, read_keys

NO_PICTURE = 0  # the code of the empty resolved name
_ENTRY = np.dtype([("digest", "S32"), ("resolved", "i4"), ("segment", "i4"), ("offset", "i4")])
_AT_ONCE = 50_000


def digests(hexadecimal: pd.Series | np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
    """SHA-256 strings, or those at the `chosen` positions, as an array of 32-byte values."""
    found = np.empty(len(hexadecimal if chosen is None else chosen), "S32")
    for start in range(0, len(found), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        block = hexadecimal[part] if chosen is None else hexadecimal.take(chosen[part])
        found[part] = np.frombuffer(bytes.fromhex("".join(block.astype(object).tolist())), "S32")
    return found


@dataclass(frozen=True)
class Index:
    segments: list[Segment]
    resolved_names: list[str]
    variants: dict[str, np.ndarray]  # by requested name: entries in order of digest, then of tile

    def has(self, variant: str, wanted: np.ndarray) -> np.ndarray:
        return self._spans(variant, wanted)[2] > 0

    def find(self, variant: str, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of the wanted digests: its position in `wanted`, and its entry."""
        entries, starts, counts = self._spans(variant, wanted)
        owners = np.repeat(np.arange(len(wanted)), counts)
        found = entries[np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]]
        real = found["resolved"] != NO_PICTURE
        return owners[real], found[real]

    def _spans(self, variant: str, wanted: np.ndarray) -> tuple[np.ndarray, ...]:
        entries = self.variants.get(variant, np.empty(0, _ENTRY))
        stored = np.ascontiguousarray(entries["digest"])
        starts = np.searchsorted(stored, wanted)
        return entries, starts, np.searchsorted(stored, wanted, "right") - starts


def read_index(store: str, manifest: Manifest, feature: str) -> Index:
    segments = [segment for segment in manifest.segments.values() if segment.feature == feature]
    codes = {"": NO_PICTURE}
    parts = defaultdict(list)
    for number, segment in enumerate(segments):
        keys = read_keys(store, segment).astype(object)
        entries = np.empty(segment.rows, _ENTRY)
        entries["digest"] = digests(keys[:, SHA256])
        entries["segment"], entries["offset"] = number, np.arange(segment.rows)
        local, names = pd.factorize(keys[:, RESOLVED])
        entries["resolved"] = np.array([codes.setdefault(n, len(codes)) for n in names])[local]
        local, names = pd.factorize(keys[:, REQUESTED])
        for code, name in enumerate(names):
            parts[name].append(entries[local == code])
    variants = {name: _first_copies(parts.pop(name)) for name in list(parts)}
    return Index(segments, list(codes), variants)


def _first_copies(parts: list[np.ndarray]) -> np.ndarray:
    """Sort by digest. Where two runs stored the same photo, keep the earlier segment's rows."""
    entries = np.concatenate(parts)
    parts.clear()
    entries = entries[np.argsort(entries["digest"], kind="stable")]
    is_first = np.r_[True, entries["digest"][1:] != entries["digest"][:-1]]
    is_kept = entries["segment"] == entries["segment"][is_first][is_first.cumsum() - 1]
    return entries if is_kept.all() else entries[is_kept]
