"""Read a CSV manifest as people really save it."""

import csv
import io
import itertools
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from forensics import files
from forensics.errors import ForensicsError
from forensics.names import ESCAPED
from forensics.spreadsheet import unguarded

SUFFIXES = ("csv", "tsv", "txt")
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 100
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_FENCE = re.compile(r"\s*(```|~~~)[`~]*\s*\w*\s*")
_BACKSLASH = re.compile(rf"(?!{ESCAPED.pattern})\\")


class Listed(NamedTuple):
    path: str
    label: str = ""
    group: str = ""
    mask: str = ""
    maker: str = ""


def plain_name(name: str) -> str:
    """A label or group, without the differences that nobody can see."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", name)).split())


def read_manifest(manifest: str) -> Iterator[Listed]:
    with files.opened(manifest) as file:
        try:
            yield from _rows(manifest, io.TextIOWrapper(file, "utf-8-sig", newline=""))
        except UnicodeDecodeError:
            raise ForensicsError(f"{manifest} is not UTF-8. Save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise ForensicsError(f"{manifest} is not valid CSV: {error}.") from None


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(manifest: str, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(lines, _LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            if "path" in names:
                if twice := [name for name in Listed._fields if names.count(name) > 1]:
                    raise ForensicsError(f"{manifest} has two '{twice[0]}' columns. Keep one.")
                # With one column nothing is separated, so a comma is part of a name.
                return number, separator if len(names) > 1 else "\t", names
    raise ForensicsError(
        f"{manifest} has no 'path' column. A manifest's header names path and, "
        "optionally, label, group, maker and mask."
    )


def _rows(manifest: str, lines: Iterator[str]) -> Iterator[Listed]:
    header_line, separator, names = _find_header(manifest, lines)
    folder = manifest.removesuffix(files.name_of(manifest))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    fence = ""
    for cells in reader:
        cells = [unguarded(cell.strip()) for cell in cells]
        row = dict(zip(names, cells, strict=False))
        if not any(cells) or _names(cells) == names:
            continue
        where = f"{manifest}, line {header_line + reader.line_num}"
        if fence:
            raise ForensicsError(f"{where}: text follows the code fence {fence}. Delete both.")
        if _FENCE.fullmatch(cells[0]) and not any(cells[1:]):  # pasted from a chat or a web page
            fence = cells[0]
            continue
        if any(cells[len(names) :]):
            raise ForensicsError(
                f"{where}: more cells than the header has. Quote a name that holds '{separator}'."
            )
        if not row.get("path"):
            raise ForensicsError(f"{where}: the path is empty. Fill it in or delete the row.")
        if "\n" in row["path"] or "\n" in row.get("label", ""):
            raise ForensicsError(f"{where}: a cell spans lines. Look for an unclosed quote.")
        mask = row.get("mask", "")
        yield Listed(
            _resolve(row["path"], folder),
            plain_name(row.get("label", "")),
            plain_name(row.get("group", "")),
            mask and _resolve(mask, folder),
            plain_name(row.get("maker", "")),
        )


def _resolve(path: str, folder: str) -> str:
    path = _BACKSLASH.sub("/", path).removeprefix("file://")
    if files.is_remote(path):
        return path
    if files.is_remote(folder):
        protocol, _, inner = folder.partition("://")
        return f"{protocol}://{posixpath.normpath(inner + path)}"
    return os.path.normpath(os.path.join(folder, path))  # noqa: PTH118
