"""Open a store, and publish segments and listings in it."""

import hashlib
import io
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from forensics import files
from forensics.errors import DamagedStoreError, ForensicsError
from forensics.row_blocks import row_blocks
from forensics.store import manifest as manifests
from forensics.store.manifest import ListingFile, Manifest, Segment

_ROWS_AT_ONCE = 25_000


def is_gone(source: str) -> bool:
    """Whether a listing's source is local, and no longer there."""
    return not files.is_remote(source) and not all(map(files.exists, source.split("\n")))


def _is_empty_or_store(path: str) -> bool:
    if not files.entry(path).is_folder:
        return False
    names = {files.name_of(found.path) for found in files.entries(path)}
    return names <= {"manifests"} or bool(manifests.numbers(path))


@dataclass(frozen=True)
class Store:
    path: str

    @classmethod
    def open(cls, place: files.Place) -> "Store":
        store = cls(files.absolute(place))
        store.manifest()
        return store

    @classmethod
    def create(cls, place: files.Place) -> "Store":
        """Open a store for writing, making it if there is nothing in its place."""
        path = files.absolute(place)
        if files.exists(path) and not _is_empty_or_store(path):
            raise ForensicsError(f"{path} exists and is not a feature store. Choose another.")
        files.require_create_if_absent(f"{path}/manifests")
        manifests.start(path)
        return cls(path)

    def manifest(self) -> Manifest:
        return manifests.latest(self.path)[1]

    def consistently[T](self, read: Callable[[Manifest], T]) -> T:
        """Read from the newest manifest, starting again if a writer retires part of it."""
        while True:
            number, manifest = manifests.latest(self.path)
            try:
                return read(manifest)
            except DamagedStoreError:
                if manifests.latest(self.path)[0] == number:
                    raise

    def add(self, segments: Sequence[Segment]) -> None:
        if segments:
            added = {segment.name: segment for segment in segments}
            manifests.publish(self.path, lambda manifest: manifest.segments.update(added))

    def listing_path(self, name: str) -> str:
        return f"{self.path}/listings/{name}"

    def listing_bytes(self, file: ListingFile) -> bytes:
        path = self.listing_path(file.name)
        try:
            data = files.read(path)
        except FileNotFoundError:
            raise DamagedStoreError(path, "no such file") from None
        if hashlib.sha256(data).hexdigest() != file.sha256:
            raise DamagedStoreError(path, "wrong checksum")
        return data

    def read_listing(self, file: ListingFile, columns: list[str] | None = None) -> pd.DataFrame:
        return pd.read_parquet(pa.BufferReader(self.listing_bytes(file)), columns=columns)

    def listing(self, source: str) -> Iterator[pd.DataFrame]:
        """The source's photos as last surveyed, a block at a time."""
        data = self.consistently(
            lambda manifest: (file := manifest.listings.get(source)) and self.listing_bytes(file)
        )
        if data:
            blocks = pq.ParquetFile(pa.BufferReader(data)).iter_batches(_ROWS_AT_ONCE)
            yield from (block.to_pandas() for block in blocks)

    def publish_listing(self, source: str, photos: pd.DataFrame) -> None:
        self._publish_blocks(source, row_blocks(photos, _ROWS_AT_ONCE))

    def revise_listing(self, source: str, change: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
        """`change` is given a block at a time."""
        self._publish_blocks(source, map(change, self.listing(source)))

    def _publish_blocks(self, source: str, blocks: Iterator[pd.DataFrame]) -> None:
        tables = (pa.Table.from_pandas(block, preserve_index=False) for block in blocks)
        if (first := next(tables, None)) is None:
            return
        with pq.ParquetWriter(written := io.BytesIO(), first.schema, compression="zstd") as writer:
            for table in itertools.chain([first], tables):
                writer.write_table(table)
        data = written.getvalue()
        file = ListingFile(f"{manifests.new_name()}.parquet", hashlib.sha256(data).hexdigest())
        newest = list(self.manifest().listings.items())[-1:]
        if [(name, old.sha256) for name, old in newest] == [(source, file.sha256)]:
            return
        files.write(self.listing_path(file.name), data)
        replaced: set[ListingFile | None] = set()

        def swap(manifest: Manifest) -> None:
            replaced.add(manifest.listings.pop(source, None))
            manifest.listings[source] = file

        manifests.publish(self.path, swap)
        for old in filter(None, replaced - {file}):
            files.remove(self.listing_path(old.name))
