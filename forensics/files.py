"""Local paths and fsspec URLs, read and written alike. Writes are whole and durable."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from forensics.errors import ForensicsError

type Place = str | os.PathLike[str]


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
    return path.rstrip("/") if is_remote(path) else os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111


def name_of(path: str) -> str:
    return path.replace(os.sep, "/").rpartition("/")[2]


@contextmanager
def _remote(url: str) -> Iterator[tuple[Any, str]]:
    """The URL's file system and path. A fault that is not about one file is an outage."""
    import fsspec

    try:
        yield fsspec.url_to_fs(url, use_listings_cache=False)
    except (FileNotFoundError, FileExistsError, ForensicsError):
        raise
    except PermissionError as error:
        raise PermissionError(errno.EACCES, str(error), url) from error
    except Exception as error:
        raise ForensicsError(f"Cannot reach {url}: {error}") from error


def _local_entry(path: str) -> Entry:
    status = os.stat(path)  # noqa: PTH116 - Path objects double the cost of a listing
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
    return Entry(url, f"{info['size']}:{version}", False)


def entry(path: str) -> Entry:
    if not is_remote(path):
        return _local_entry(path)
    with _remote(path) as (system, inner):
        return _remote_entry(path, system.info(inner))


def exists(path: str) -> bool:
    try:
        entry(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def entries(folder: str) -> Iterator[Entry]:
    """A folder's contents, if any. One that cannot be examined has an empty stamp."""
    with suppress(FileNotFoundError):
        if is_remote(folder):
            with _remote(folder) as (system, inner):
                listed = system.ls(inner, detail=True)
            for info in listed:
                if (path := info["name"].rstrip("/")) != inner:
                    yield _remote_entry(f"{folder}/{name_of(path)}", info)
            return
        with os.scandir(folder) as found:
            for item in found:
                try:
                    yield _local_entry(item.path)
                except OSError:
                    yield Entry(item.path, "", False)


def tree(folder: str) -> Iterator[Entry]:
    """Every file under a folder that this program wrote."""
    if is_remote(folder):
        with _remote(folder) as (system, inner):
            found = system.find(inner, detail=True)
        for path, info in found.items():
            yield _remote_entry(folder + path.removeprefix(inner), info)
        return
    for item in entries(folder):
        yield from tree(item.path) if item.is_folder else [item]


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    if is_remote(path):
        with _remote(path) as (system, inner), system.open(inner) as file:
            yield file
    else:
        with Path(path).open("rb") as file:
            yield file


def read(path: str, most: int | None = None) -> bytes:
    if is_remote(path):
        with _remote(path) as (system, inner):
            return system.cat_file(inner, 0, most) if most else system.cat_file(inner)
    with Path(path).open("rb") as file:
        return file.read(most)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


@contextmanager
def replacing(path: Place, *, exclusive: bool = False) -> Iterator[IO[bytes]]:
    """A local file that appears whole, under its name, only if the block succeeds."""
    target = Path(path)
    _make_folder(target.parent)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (os.link if exclusive else os.replace)(partial, target)
        _sync_folder(target.parent)
    except OSError as error:
        error.filename = str(target)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write(path: str, data: bytes, *, exclusive: bool = False) -> None:
    """Write a whole file. If `exclusive`, raise FileExistsError where there already is one."""
    if not is_remote(path):
        with replacing(path, exclusive=exclusive) as file:
            file.write(data)
        return
    with _remote(path) as (system, inner):
        if "s3" not in system.protocol:  # S3 has no folders, and this would create the bucket.
            system.makedirs(inner.rpartition("/")[0], exist_ok=True)
        try:
            system.pipe_file(inner, data, mode="create" if exclusive else "overwrite")
        except OSError as error:
            if exclusive and system.exists(inner):
                raise FileExistsError(path) from error
            raise


def remove(path: str) -> None:
    """Delete a file or folder, if it is there."""
    with suppress(FileNotFoundError):
        if is_remote(path):
            with _remote(path) as (system, inner):
                system.rm(inner, recursive=True)
        elif Path(path).is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            Path(path).unlink()
