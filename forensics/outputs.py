"""Outputs never go into a source, and never replace a file that this program did not write."""

import functools
import hashlib
import itertools
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from forensics import files
from forensics.errors import ForensicsError, UsageError
from forensics.files import Place
from forensics.names import native, printable
from forensics.photos import manifest
from forensics.photos.kinds import suffix_of

# How every page starts, which is how one is recognised before it is replaced.
PAGE_OPENING = "<!doctype html>\n<!-- forensics -->"
_RECORD = ".forensics-files.json"


def refuse_inside(sources: Iterable[Place], *outputs: Place | None) -> None:
    """Refuse an output that would change a source, through symbolic links on either side too."""
    if not any(outputs):
        return
    parts = {part: source for source in sources for part in _reach(_real(source))}
    for output in filter(None, outputs):
        path = files.absolute(output)
        owned = [_real(own) for own in _owned(path)]
        entered = (
            [_real(path)] if files.exists(f"{path}/manifests") else owned
        )  # a store: all of it
        written = [_real(path), *(place for own in entered for place in _reach(own))]
        for part, source in parts.items():
            if any(place.startswith(part) for place in written):
                raise ForensicsError(
                    f"{output} lies in the source {source}, which is never written to. "
                    "Choose a place outside it."
                )
        for source in dict.fromkeys(parts.values()) if owned else ():
            for part in itertools.chain(_reach(_real(source)), _listed(source)):
                if part.startswith(tuple(owned)):
                    raise ForensicsError(
                        f"Writing to {output} could replace {printable(part[:-1])}, which is part "
                        f"of the source {source}. Choose another place."
                    )


def _owned(path: str) -> list[str]:
    """What is there already, and a run may write into or replace."""
    if not files.exists(path):
        return []
    return [f"{path}/{name}" for name in _recorded(path)] if files.entry(path).is_folder else [path]


def _reach(place: str) -> Iterator[str]:
    """A real place, and where every symbolic link under it leads."""
    waiting, walked = [place], list[str]()
    while waiting:
        if not (root := waiting.pop()).startswith(tuple(walked)):
            yield root
            if os.path.isdir(root):  # noqa: PTH112
                walked.append(root)
                waiting += map(_resolved, _links(root))


def _links(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as found:
        for item in found:
            if item.is_symlink():
                yield item.path
            elif item.is_dir():
                yield from _links(item.path)


def _listed(source: Place) -> Iterator[str]:
    """The real places of a manifest's photos and masks."""
    path, real_folder = files.absolute(source), functools.cache(_real)
    if suffix_of(path) not in manifest.SUFFIXES:
        return
    with suppress(ForensicsError, OSError, ValueError):  # Listing the photos will say why.
        for row in manifest.read_manifest(path):
            for named in filter(None, (row.path, row.mask)):
                folder, name = os.path.split(named)
                real = real_folder(folder) + native(name)
                yield _resolved(real) if os.path.islink(real) else real + os.sep  # noqa: PTH114


def is_inside(inner: Place, outer: Place) -> bool:
    return _real(inner).startswith(_real(outer))


def _resolved(path: str) -> str:
    return os.path.normcase(os.path.realpath(path)).rstrip(os.sep) + os.sep


def _real(place: Place) -> str:
    """Without links, and with a closing separator, so that what lies inside it starts with it."""
    path = files.absolute(place)
    return path.replace("/", os.sep) + os.sep if files.is_remote(path) else _resolved(native(path))


def _recorded(folder: str) -> set[str]:
    record = f"{folder}/{_RECORD}"
    return set(json.loads(files.read(record))) if files.exists(record) else set()


def _refuse(path: str) -> ForensicsError:
    return ForensicsError(f"{path} exists and was not written by forensics. Choose another place.")


def check_folder(folder: Place, names: Collection[str]) -> set[str]:
    """Check that the named files and sub-folders may be written; return those that are ours."""
    folder = files.absolute(folder)
    if files.exists(folder) and not files.entry(folder).is_folder:
        raise _refuse(folder)
    ours = _recorded(folder)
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
