"""Local paths and fsspec URLs, read and written alike. Writes are whole and durable.

A name that is not UTF-8 comes and goes in its escaped form (`names.py`). What lies in a ZIP
can be read too (`archives.py`).
"""

import errno
import io
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from forensics import archives, remote
from forensics.errors import ForensicsError
from forensics.names import escaped, native, printable

type Place = str | os.PathLike[str]

_LOCK = ".forensics-lock"


class Entry(NamedTuple):
    """A file or folder. The stamp changes whenever a file's bytes may have."""

    path: str
    stamp: str
    is_folder: bool


def stamped_size(stamp: str) -> int:
    return int(stamp.partition(":")[0] or 0)


def is_remote(path: str) -> bool:
    return "://" in path


def absolute(place: Place) -> str:
    path = os.fspath(place).removeprefix("file://")
    if is_remote(path):
        return path.rstrip("/")
    return printable(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def name_of(path: str) -> str:
    return path.replace(os.sep, "/").rpartition("/")[2]


def _local_entry(path: str) -> Entry:
    status = os.stat(native(path))  # noqa: PTH116 - Path objects double the cost of a listing
    if stat.S_ISDIR(status.st_mode):
        return Entry(path, f"{status.st_dev}:{status.st_ino}", True)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "not a regular file", path)
    return Entry(path, f"{status.st_size}:{status.st_ctime_ns:x}:{status.st_mtime_ns:x}", False)


def _remote_entry(url: str, info: dict[str, Any]) -> Entry:
    if info["type"] == "directory":
        return Entry(url, url, True)
    keys = ("ETag", "etag", "md5Hash", "mtime", "LastModified", "created")
    # A file system that cannot tell what changed gets a stamp that never matches.
    version = next((info[key] for key in keys if info.get(key)), None) or uuid.uuid4()
    return Entry(url, f"{info['size'] or 0}:{version}", False)


def _open_for_keeps(path: str) -> IO[bytes]:
    return remote.open_file(path) if is_remote(path) else Path(native(path)).open("rb")


def _archived(path: str) -> tuple[archives.Archive, str] | None:
    """The ZIP that a path leads into, and the name within it."""
    if not (parts := archives.split(path)):
        return None
    try:
        found = entry(parts[0])
    except (FileNotFoundError, NotADirectoryError):
        return None  # A real folder may be named so too.
    if found.is_folder:
        return None
    return archives.opened_archive(found.path, found.stamp, _open_for_keeps), parts[1]


def _archived_entry(archive: archives.Archive, name: str, path: str) -> Entry:
    is_folder = name in archive.folders
    return Entry(path, path if is_folder else archive.stamp(name), is_folder)


def entry(path: str) -> Entry:
    if inside := _archived(path):
        return _archived_entry(*inside, path)
    if not is_remote(path):
        return _local_entry(path)
    with remote.reached(path) as (system, inner):
        return _remote_entry(path, system.info(inner))


def exists(path: str) -> bool:
    try:
        entry(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def entries(folder: str) -> Iterator[Entry]:
    """A folder's contents, if any. One that cannot be examined has an empty stamp."""
    if inside := _archived(folder):
        archive, inner = inside
        for name in archive.folders.get(inner, ()):
            yield _archived_entry(archive, name, f"{folder}/{name_of(name)}")
        return
    with suppress(FileNotFoundError):
        if is_remote(folder):
            with remote.reached(folder) as (system, inner):
                listed = system.ls(inner, detail=True)
            for info in listed:
                if (path := info["name"].rstrip("/")) != inner:
                    yield _remote_entry(f"{folder}/{name_of(path)}", info)
            return
        with os.scandir(native(folder)) as found:
            for item in found:
                path = escaped(item.path)
                try:
                    yield _local_entry(path)
                except OSError:
                    yield Entry(path, "", False)


def tree(folder: str) -> Iterator[Entry]:
    """Every file under a folder that this program wrote."""
    if is_remote(folder):
        with remote.reached(folder) as (system, inner):
            found = system.find(inner, detail=True)
        for path, info in found.items():
            yield _remote_entry(folder + path.removeprefix(inner), info)
        return
    for item in entries(folder):
        yield from tree(item.path) if item.is_folder else [item]


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    if _archived(path):
        yield io.BytesIO(read(path))
    elif is_remote(path):
        with remote.reached(path) as (system, inner), system.open(inner) as file:
            yield file
    else:
        with Path(native(path)).open("rb") as file:
            yield file


def read(path: str, most: int | None = None) -> bytes:
    if inside := _archived(path):
        return inside[0].read(inside[1], most)
    if is_remote(path):
        return remote.read(path, most)
    with Path(native(path)).open("rb") as file:
        return file.read(most)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some mounts sync only files.
                raise
        finally:
            os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _cannot_create_if_absent(folder: str, why: str) -> ForensicsError:
    return ForensicsError(
        f"{folder} cannot hold a store: {why}, so two runs could overwrite each other's work. "
        "Use a local disk, or S3 with conditional writes."
    )


def require_create_if_absent(folder: str) -> None:
    """Refuse a remote place where `exclusive` would not hold. A local one refuses as it writes."""
    if is_remote(folder) and not remote.can_create_if_absent(folder):
        raise _cannot_create_if_absent(folder, "it cannot create a file only if that is absent")


def _place_if_absent(partial: Path, target: Path) -> None:
    try:
        os.link(partial, target)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:  # exFAT and some SMB mounts have no hard links.
        if os.name == "nt":  # There, renaming never replaces.
            partial.rename(target)
            return
        with _locked(target.parent):
            if target.exists():
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST)) from None
            partial.replace(target)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A lock that the system frees if its holder dies."""
    import fcntl

    with (folder / _LOCK).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            why = "its file system has neither hard links nor locks"
            raise _cannot_create_if_absent(escaped(str(folder)), why) from None
        yield


@contextmanager
def replacing(path: Place, *, exclusive: bool = False) -> Iterator[IO[bytes]]:
    """A local file that appears whole, under its name, only if the block succeeds."""
    target = Path(native(os.fspath(path)))
    _make_folder(target.parent)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (_place_if_absent if exclusive else os.replace)(partial, target)
        _sync_folder(target.parent)
    except OSError as error:
        error.filename = printable(str(target))
        raise
    finally:
        partial.unlink(missing_ok=True)


def write(path: str, data: bytes, *, exclusive: bool = False) -> None:
    """Write a whole file. If `exclusive`, raise FileExistsError where there already is one."""
    if is_remote(path):
        remote.write(path, data, exclusive=exclusive)
        return
    with replacing(path, exclusive=exclusive) as file:
        file.write(data)


def remove(path: str) -> None:
    """Delete a file or folder, if it is there."""
    with suppress(FileNotFoundError):
        if is_remote(path):
            remote.remove(path)
        elif (local := Path(native(path))).is_dir():
            shutil.rmtree(local, ignore_errors=True)
        else:
            local.unlink()
