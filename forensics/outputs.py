"""Outputs never go into a source, and never replace a file that this program did not write."""

import json
from collections.abc import Iterable
from pathlib import Path

from forensics import files
from forensics.errors import ForensicsError
from forensics.files import Place

# How every page starts, which is how one is recognised before it is replaced.
PAGE_OPENING = "<!doctype html>\n<!-- forensics -->"
_RECORD = ".forensics-files.json"


def refuse_inside(sources: Iterable[Place], *outputs: Place | None) -> None:
    for source in sources:
        for output in filter(None, outputs):
            if _real(output).is_relative_to(_real(source)):
                raise ForensicsError(
                    f"{output} lies in the source {source}, which is never written to. "
                    "Choose a place outside it."
                )


def _real(place: Place) -> Path:
    path = files.absolute(place)
    return Path(path) if files.is_remote(path) else Path(path).resolve()


def _refuse(path: str) -> ForensicsError:
    return ForensicsError(f"{path} exists and was not written by forensics. Choose another place.")


def check_folder(folder: Place, names: Iterable[str]) -> set[str]:
    """Check that the named files and sub-folders may be written; return those that are ours."""
    folder = files.absolute(folder)
    if files.exists(folder) and not files.entry(folder).is_folder:
        raise _refuse(folder)
    record = f"{folder}/{_RECORD}"
    ours = set(json.loads(files.read(record))) if files.exists(record) else set()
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


def check_file(place: Place, opening: str) -> str:
    """The absolute path of a lone output, which is absent, empty or starts as ours do."""
    path = files.absolute(place)
    expected = opening.encode()
    if files.exists(path) and (
        files.entry(path).is_folder or files.read(path, len(expected)) not in (b"", expected)
    ):
        raise _refuse(path)
    return path
