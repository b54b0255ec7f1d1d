"""Outputs never go into a source, and never replace a file that this program did not write."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from forensics import files
from forensics.errors import ForensicsError, UsageError
from forensics.files import Place

# How every page starts, which is how one is recognised before it is replaced.
PAGE_OPENING = "<!doctype html>\n<!-- forensics -->"
_RECORD = ".forensics-files.json"


def refuse_inside(sources: Iterable[Place], *outputs: Place | None) -> None:
    for source in sources:
        for output in filter(None, outputs):
            if is_inside(output, source):
                raise ForensicsError(
                    f"{output} lies in the source {source}, which is never written to. "
                    "Choose a place outside it."
                )


def is_inside(inner: Place, outer: Place) -> bool:
    return _real(inner).is_relative_to(_real(outer))


def _real(place: Place) -> Path:
    path = files.absolute(place)
    return Path(path) if files.is_remote(path) else Path(path).resolve()


def _refuse(path: str) -> ForensicsError:
    return ForensicsError(f"{path} exists and was not written by forensics. Choose another place.")


def check_folder(folder: Place, names: Collection[str]) -> set[str]:
    """Check that the named files and sub-folders may be written; return those that are ours."""
    folder = files.absolute(folder)
    if files.exists(folder) and not files.entry(folder).is_folder:
        raise _refuse(folder)
    record = f"{folder}/{_RECORD}"
    ours = set(json.loads(files.read(record))) if files.exists(record) else set()
    if "model.json" in ours - set(names) and "report.html" in names:
        raise ForensicsError(f"{folder} holds a model and its report. Choose another place.")
    for name in set(names) - ours:
        if files.exists(f"{folder}/{name}"):
            raise _refuse(f"{folder}/{name}")
    return ours


def claim_folder(folder: Place, names: Iterable[str]) -> str:
    """Record the named files and sub-folders as ours, and return the folder's absolute path."""
    folder, names = files.absolute(folder), set(names)
    ours = check_folder(folder, names)
    if not names <= ours:
        files.write(f"{folder}/{_RECORD}", json.dumps(sorted(ours | names)).encode())
    return folder


def _receipt(data: bytes) -> Path:
    return user_cache_path("forensics") / "written" / hashlib.sha256(data).hexdigest()


def remember(data: bytes) -> None:
    """Record that we wrote a file whose format leaves no room to say so."""
    with suppress(OSError):
        files.write(str(_receipt(data)), b"")


def check_file(place: Place, opening: str | None) -> str:
    """The absolute path of a lone output: absent, empty, opening as ours do, or remembered."""
    if os.fspath(place).endswith("/"):
        raise UsageError(f"{place} names a folder; give a file's name.")
    path = files.absolute(place)
    if not files.exists(path):
        return path
    found = files.entry(path)
    if not found.is_folder:
        if not files.stamped_size(found.stamp):
            return path
        if opening and files.read(path, len(opening)) == opening.encode():
            return path
        if not opening and _receipt(files.read(path)).exists():
            return path
    raise _refuse(path)
