"""Find the photos of a source, one at a time."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from forensics import archives, files
from forensics.photos import kinds, manifest
from forensics.photos.manifest import Listed, plain_name

_REMOTE_REQUESTS = 32
_MOST_SKIPPED_NAMED = 1000
_A_ZIP = "a ZIP is opened only when it is given as a source of its own"


class Skipped(NamedTuple):
    path: str
    error: str  # why it is not analysed


def first_photos(sources: Iterable[files.Place], most: int) -> list[tuple[str, int]]:
    """The paths and sizes in bytes of the first few photos, without listing the rest."""
    found = (photo for source in sources for photo in Walker().source(files.absolute(source)))
    return [(path, files.stamped_size(stamp)) for path, *_, stamp in itertools.islice(found, most)]


def _stamped(photo: Listed) -> tuple[str, ...]:
    with suppress(OSError, ValueError):
        if not (found := files.entry(photo.path)).is_folder:
            return (*photo, found.stamp)
    return (*photo, "")


class Walker:
    def __init__(self) -> None:
        self.skipped = 0
        self.named: list[Skipped] = []

    def _skip(self, path: str, why: str) -> None:
        self.skipped += 1
        if len(self.named) < _MOST_SKIPPED_NAMED:
            self.named.append(Skipped(path, why))

    def source(self, source: str) -> Iterator[tuple[str, ...]]:
        if not files.exists(source):
            yield _stamped(Listed(source))
        elif (root := files.entry(source)).is_folder:
            yield from self._folder(source, "", {root.stamp})
        elif kinds.suffix_of(source) == "zip" and _why_no_photo(source, root.stamp):
            yield from self._folder(_unwrapped(source + archives.MARK), "", set())
        elif kinds.suffix_of(source) in manifest.SUFFIXES and _why_no_photo(source, root.stamp):
            yield from self._manifest(source)
        else:
            yield (*Listed(source), root.stamp)

    def _manifest(self, source: str) -> Iterator[tuple[str, ...]]:
        with ThreadPoolExecutor(_REMOTE_REQUESTS) as requests:
            for block in itertools.batched(manifest.read_manifest(source), 1000):
                yield from (requests.map if files.is_remote(block[0].path) else map)(
                    _stamped, block
                )

    def _folder(self, folder: str, label: str, seen: set[str]) -> Iterator[tuple[str, ...]]:
        labelled = Listed("", label)[1:]
        for path, stamp, is_folder in files.entries(folder):
            name = files.name_of(path)
            if kinds.is_clutter(name):
                continue
            if not is_folder:
                if why := _why_no_photo(path, stamp):
                    self._skip(path, why)
                else:
                    yield (path, *labelled, stamp)
            elif stamp in seen:
                continue
            elif name.startswith("."):
                for hidden, *_ in Walker()._folder(path, name, seen | {stamp}):
                    self._skip(hidden, "it is in a hidden folder")
            elif label:
                seen.add(stamp)
                yield from self._folder(path, label, seen)
            else:
                # Each label has its own record, so a folder linked under two is listed under both.
                yield from self._folder(path, plain_name(name) or name, seen | {stamp})


def _unwrapped(root: str) -> str:
    """A ZIP is often of one folder, whose own sub-folders are the labels."""
    inside = [
        each for each in files.entries(root) if not kinds.is_clutter(files.name_of(each.path))
    ]
    return inside[0].path if len(inside) == 1 and inside[0].is_folder else root


def _why_no_photo(path: str, stamp: str) -> str:
    """Empty for a file that is named as a photo, or starts as one."""
    suffix = kinds.suffix_of(path)
    if suffix in kinds.PHOTO_SUFFIXES or suffix in kinds.RAW_SUFFIXES:
        return ""
    if not stamp:
        return "it is a broken link, or not a regular file"
    if not files.stamped_size(stamp):
        return "the file is empty"
    try:
        opening = files.read(path, kinds.SNIFFED_BYTES)
    except OSError as error:
        return f"cannot read the file: {error.strerror or error}"
    if kinds.PHOTO_MAGIC.match(opening):
        return ""
    return _A_ZIP if suffix == "zip" else "not a photo in a known format"
