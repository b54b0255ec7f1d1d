"""Keyed arrays: a result too large for a row, in a file of its own that a worker writes."""

import json
import zipfile
import zlib
from collections.abc import Iterator

import numpy as np

from forensics import files
from forensics.arrays import Arrays, assembled, packed, taken_apart, unpacked

_SETTINGS = "$settings"
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, EOFError, KeyError, NotImplementedError)


def _path(store: str, kind: str, sha256: str) -> str:
    return f"{store}/arrays/{kind}/{sha256[:2]}/{sha256}.npz"


def write_keyed(store: str, kind: str, sha256: str, result: object, compress: bool = True) -> None:
    """`result` is a dataclass; `kind` names the method, with all that decides its values."""
    arrays: Arrays = {}
    settings = json.dumps(taken_apart(result, arrays)).encode()
    arrays[_SETTINGS] = np.frombuffer(settings, np.uint8)
    files.write(_path(store, kind, sha256), packed(arrays, compress=compress))


def read_keyed[T](store: str, kind: str, sha256: str, result: type[T]) -> T | None:
    """None if it is absent or fails its checksums, so that it is computed again."""
    try:
        arrays = unpacked(files.read(_path(store, kind, sha256)))
        return assembled(result, json.loads(arrays[_SETTINGS].tobytes()), arrays)
    except (FileNotFoundError, *_DAMAGE):
        return None


def remove_keyed(store: str, kind: str, sha256: str) -> None:
    files.remove(_path(store, kind, sha256))


def keyed_files(store: str, kind: str = "") -> Iterator[tuple[str, str]]:
    """Each file's path, and the hash of its photo."""
    for file in files.tree(f"{store}/arrays/{kind}".rstrip("/")):
        if (name := files.name_of(file.path)).endswith(".npz"):
            yield file.path, name.removesuffix(".npz")


def damaged_keyed(store: str) -> Iterator[str]:
    for path, _ in keyed_files(store):
        try:
            unpacked(files.read(path))
        except _DAMAGE:
            yield path
