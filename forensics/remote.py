"""What fsspec's file systems leave to their caller: odd keys, outages and conditional writes."""

import errno
import random
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from forensics.errors import ForensicsError

_CHAINED = re.compile(r"::\w+://")
_CONFLICT_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # seconds


def _system(url: str) -> tuple[Any, str]:
    import fsspec

    if _CHAINED.search(url):
        return fsspec.url_to_fs(url, use_listings_cache=False)
    # Only the root is parsed, because fsspec takes any `::` in a key for a chain of URLs.
    system, _ = fsspec.url_to_fs("/".join(url.split("/")[:3]), use_listings_cache=False)
    return system, system._strip_protocol(url)


@contextmanager
def reached(url: str) -> Iterator[tuple[Any, str]]:
    """The URL's file system and path. A fault that is not about one file is an outage."""
    try:
        yield _system(url)
    except ForensicsError:
        raise
    except Exception as raised:
        # Over HTTP, fsspec calls every failure "not found", and keeps the real one as its cause.
        is_web = url.startswith(("http://", "https://"))
        error = (is_web and isinstance(raised, FileNotFoundError) and raised.__cause__) or raised
        status = getattr(error, "status", None)
        if isinstance(error, FileNotFoundError | FileExistsError):
            raise
        if status in (404, 410):
            raise FileNotFoundError(url) from error
        if isinstance(error, PermissionError) or status in (401, 403):
            raise PermissionError(errno.EACCES, str(error), url) from error
        raise ForensicsError(f"Cannot reach {url}: {error}") from error


def read(url: str, most: int | None) -> bytes:
    with reached(url) as (system, inner):
        if not most:
            return system.cat_file(inner)
        try:
            return system.cat_file(inner, start=0, end=most)[:most]
        except Exception:
            if system.size(inner) == 0:  # No range of an empty file can be asked for.
                return b""
            raise


def open_file(url: str) -> IO[bytes]:
    """A file that can be read in any order."""
    with reached(url) as (system, inner):
        return system.open(inner, block_size=2**20)


def write(url: str, data: bytes, *, exclusive: bool) -> None:
    with reached(url) as (system, inner):
        if "s3" not in system.protocol:  # S3 has no folders, and this would create the bucket.
            system.makedirs(inner.rpartition("/")[0], exist_ok=True)
        if not exclusive:
            system.pipe_file(inner, data)
            return
        for wait in (*_CONFLICT_WAITS, None):
            try:
                system.pipe_file(inner, data, mode="create")
                return
            except OSError as error:
                if system.exists(inner):
                    raise FileExistsError(url) from error
                # S3 answers 409 while another write to the key is under way, which may yet fail.
                response = getattr(error.__cause__, "response", {})
                if not wait or response.get("ResponseMetadata", {}).get("HTTPStatusCode") != 409:
                    raise
                time.sleep(wait * random.uniform(0.5, 1.5))


def remove(url: str) -> None:
    """File by file, because fsspec's `rm` reads `[`, `*` and `?` in a key as a pattern."""
    with reached(url) as (system, inner):
        found = system.find(inner, withdirs=True, detail=True)
        remove_folder = system.rm_file if "s3" in system.protocol else system.rmdir
        for path in sorted(found, reverse=True):
            with suppress(FileNotFoundError):
                (remove_folder if found[path]["type"] == "directory" else system.rm_file)(path)


def can_create_if_absent(folder: str) -> bool:
    """Whether, of two writers of one new file, the second is sure to be refused."""
    from fsspec import AbstractFileSystem

    with reached(folder) as (system, _):
        # fsspec's own method looks first and writes afterwards. HTTP's does not look.
        method = getattr(system.pipe_file, "__func__", None)
        if method is AbstractFileSystem.pipe_file or "http" in system.protocol:
            return False
    # Some servers take the condition and ignore it.
    probe = f"{folder}/.{uuid.uuid4().hex}.probe"
    write(probe, b"", exclusive=True)
    try:
        write(probe, b"", exclusive=True)
    except FileExistsError:
        return True
    finally:
        remove(probe)
    return False
