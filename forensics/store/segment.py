"""One immutable Zarr group: `keys` says what each row is, and `values` holds the features."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.core.buffer import default_buffer_prototype
from zarr.storage import MemoryStore

from forensics import files
from forensics.errors import DamagedStoreError
from forensics.features import FeatureSet
from forensics.photos.decode import DECODING_VERSION
from forensics.store.manifest import Segment, new_name

# The columns of `keys`. A variant that gave no picture has one row, whose resolved name is empty.
SHA256, REQUESTED, RESOLVED = range(3)
_CHUNK_BYTES = 2**20


def feature_key(feature: FeatureSet) -> str:
    return f"{feature.spec} v{feature.version} decoding v{DECODING_VERSION}"


def folder_of(store: str, name: str) -> str:
    return f"{store}/segments/{name}"


def chunk_rows(width: int) -> int:
    return max(1, _CHUNK_BYTES // (4 * width))


def stamp_of(found: Iterable[files.Entry]) -> str:
    return hashlib.sha256(" ".join(sorted(file.stamp for file in found)).encode()).hexdigest()[:16]


def write_segment(store: str, feature: str, keys: np.ndarray, values: np.ndarray) -> Segment:
    """Write rows durably. They are unseen until a manifest names the segment."""
    rows, width = values.shape
    # Built in memory, because Zarr's own file store does not sync.
    built: dict[str, Any] = {}
    group = zarr.create_group(MemoryStore(built), attributes={"feature": feature})
    for name, data, chunk in (
        ("keys", keys.astype(np.dtypes.StringDType()), rows),
        ("values", values, min(rows, chunk_rows(width))),
    ):
        group.create_array(
            name,
            data=data,
            chunks=(chunk, data.shape[1]),
            chunk_key_encoding={"name": "default", "separator": "."},
            compressors=(ZstdCodec(level=1), Crc32cCodec()),
            config={"write_empty_chunks": True},
        )
    segment = Segment(new_name(), feature, rows, width)
    folder = folder_of(store, segment.name)
    try:
        for key, buffer in built.items():
            files.write(f"{folder}/{key}", buffer.to_bytes())
    except OSError:
        files.remove(folder)
        raise
    return replace(segment, stamp=stamp_of(files.tree(folder)))


class _Array:
    """A Zarr array read chunk by chunk, so that damage is named and an outage is not damage."""

    def __init__(self, folder: str, shape: tuple[int, int]) -> None:
        self._folder = folder
        self._fetched: dict[str, Any] = {}
        self._fetch("zarr.json")
        try:
            self._array = zarr.open_array(MemoryStore(self._fetched), zarr_format=3)
            self._array = self._array.with_config({"read_missing_chunks": False})
            if self._array.shape != shape:
                raise ValueError(f"its shape is not {shape}")
        except Exception as error:
            raise DamagedStoreError(f"{folder}/zarr.json", error) from None

    def _fetch(self, key: str) -> None:
        try:
            data = files.read(f"{self._folder}/{key}")
        except FileNotFoundError:
            raise DamagedStoreError(f"{self._folder}/{key}", "no such file") from None
        self._fetched.clear()
        self._fetched[key] = default_buffer_prototype().buffer.from_bytes(data)

    def chunk(self, number: int) -> np.ndarray:
        key = f"c.{number}.0"
        self._fetch(key)
        try:
            return np.asarray(self._array.blocks[number])
        except MemoryError:
            raise
        except Exception:
            raise DamagedStoreError(f"{self._folder}/{key}", "wrong checksum") from None


def read_keys(store: str, segment: Segment) -> np.ndarray:
    return _Array(f"{folder_of(store, segment.name)}/keys", (segment.rows, 3)).chunk(0)


def read_values(store: str, segment: Segment, offsets: np.ndarray) -> np.ndarray:
    array = _Array(f"{folder_of(store, segment.name)}/values", (segment.rows, segment.width))
    values = np.empty((len(offsets), segment.width), np.float32)
    chunks, within = np.divmod(offsets, chunk_rows(segment.width))
    for number in np.unique(chunks):
        wanted = chunks == number
        values[wanted] = array.chunk(int(number))[within[wanted]]
    return values
