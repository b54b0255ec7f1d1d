"""The files inside a ZIP, read in place. `case.zip!/a/b.jpg` names one; nothing is unpacked."""

import errno
import functools
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import IO

from forensics.errors import ForensicsError

MARK = "!"
MOST_FILES = 1_000_000
# Photos hardly shrink in a ZIP. Up to the floor, anything may.
MOST_EXPANSION, EXPANSION_FLOOR = 100, 200_000_000
_ARCHIVE_END = re.compile(r"(?i)\.zip(?=!(/|$))")
_ENCRYPTED = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


def split(path: str) -> tuple[str, str] | None:
    """An archive's path and a name in it, if `path` has that form."""
    found = _ARCHIVE_END.search(path) if MARK in path else None
    return (path[: found.end()], path[found.end() + 2 :]) if found else None


def _is_bomb(unpacked: int, packed: int) -> bool:
    return unpacked > max(EXPANSION_FLOOR, MOST_EXPANSION * packed)


class Archive:
    """Its folders are those that its files' names imply. The root's name is empty."""

    def __init__(self, path: str, file: IO[bytes]) -> None:
        size = file.seek(0, 2)
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise ForensicsError(f"{path} is not a ZIP, or is damaged: {error}.") from None
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        if len(members) > MOST_FILES:
            raise ForensicsError(f"{path} holds over {MOST_FILES:,} files. Unpack it first.")
        if _is_bomb(unpacked := sum(member.file_size for member in members), size):
            raise ForensicsError(
                f"{path} would unpack to {unpacked / 1e9:.1f} GB, over {MOST_EXPANSION} times its "
                "size, which photos do not. If you trust it, unpack it first."
            )
        self.files: dict[str, zipfile.ZipInfo] = {}
        self.folders: dict[str, dict[str, None]] = defaultdict(dict, {"": {}})
        for member in members:
            self._add(member)

    def _add(self, member: zipfile.ZipInfo) -> None:
        parts = [part for part in re.split(r"[/\\]", member.filename) if part.strip(".")]
        *folders, name = parts[-100:] or ["unnamed"]
        folder = ""
        for part in folders:
            self.folders[folder][folder := f"{folder}/{part}".lstrip("/")] = None
        path = f"{folder}/{name}".lstrip("/")
        if path in self.files or path in self.folders:  # A ZIP may hold one name twice.
            path = f"{folder}/({member.header_offset}) {name}".lstrip("/")
        self.files[path], self.folders[folder][path] = member, None

    def stamp(self, name: str) -> str:
        member = self._member(name)
        return f"{member.file_size}:{member.CRC:x}:{'-'.join(map(str, member.date_time))}"

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self.files:
            raise FileNotFoundError(errno.ENOENT, "it is not in the ZIP", name)
        return self.files[name]

    def read(self, name: str, most: int | None) -> bytes:
        member = self._member(name)
        if member.flag_bits & _ENCRYPTED:
            raise OSError(errno.EACCES, "it is encrypted; unpack the ZIP first")
        # Python's other methods unpack all of a block at once, however large that is.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError(errno.ENOTSUP, "it is not stored or deflated; unpack the ZIP first")
        if _is_bomb(member.file_size, member.compress_size):
            raise OSError(errno.EFBIG, f"it would unpack to over {MOST_EXPANSION} times its size")
        try:
            with self._zip.open(member) as file:
                return file.read(most or member.file_size)
        except _DAMAGE as error:
            raise OSError(errno.EIO, f"the ZIP is damaged there ({error})") from None


@functools.lru_cache(maxsize=4)
def opened_archive(path: str, stamp: str, open_file: Callable[[str], IO[bytes]]) -> Archive:
    """Kept open while its stamp holds, since reading its directory takes as long as it is."""
    return Archive(path, open_file(path))
