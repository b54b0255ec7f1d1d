"""Numbered manifests, written create-if-absent: a reader sees a whole one or the one before."""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from forensics import files
from forensics.errors import DamagedStoreError, ForensicsError

FORMAT = 1
_KEPT = 16


@dataclass(frozen=True)
class Segment:
    name: str
    feature: str  # the feature set, its parameters and version, and the decoding version
    rows: int
    width: int
    stamp: str = ""  # of its files when they were last known to be sound
    is_checked: bool = True  # whether it is known to hold no row of a misread file


@dataclass(frozen=True)
class ListingFile:
    name: str
    sha256: str


@dataclass
class Manifest:
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)
    segments: dict[str, Segment] = field(default_factory=dict)
    listings: dict[str, ListingFile] = field(default_factory=dict)  # by source, oldest first


def new_name() -> str:
    """A unique name that starts with the time, so that leftovers can be aged."""
    return f"{int(time.time())}-{uuid.uuid4().hex[:12]}"


def numbers(store: str) -> list[int]:
    names = (files.name_of(found.path) for found in files.entries(f"{store}/manifests"))
    return sorted(int(name[:12]) for name in names if re.fullmatch(r"\d{12}\.json", name))


def _path(store: str, number: int) -> str:
    return f"{store}/manifests/{number:012}.json"


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _encode(manifest: Manifest) -> bytes:
    segments = [vars(segment).copy() for segment in manifest.segments.values()]
    # In a list of its own, which the first release passes over, and drops when it writes.
    checked = [segment["name"] for segment in segments if segment.pop("is_checked")]
    content = {
        "identity": manifest.identity,
        "segments": segments,
        "checked": checked,
        "listings": {source: asdict(file) for source, file in manifest.listings.items()},
    }
    return json.dumps({"format": FORMAT, "sha256": _checksum(content), "content": content}).encode()


def _read(store: str, number: int) -> Manifest:
    path = _path(store, number)
    try:
        document = json.loads(files.read(path))
        if document["format"] > FORMAT:
            raise ForensicsError(
                f"{store} is a store of format {document['format']}; this version reads up to "
                f"format {FORMAT}. Upgrade forensics."
            )
        content = document["content"]
        if document["sha256"] != _checksum(content):
            raise ValueError("wrong checksum")
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedStoreError(path, error) from None
    checked = set(content.get("checked", ()))
    return Manifest(
        content["identity"],
        {s["name"]: Segment(**s, is_checked=s["name"] in checked) for s in content["segments"]},
        {source: ListingFile(**file) for source, file in content["listings"].items()},
    )


def latest(store: str) -> tuple[int, Manifest]:
    while found := numbers(store):
        try:
            return found[-1], _read(store, found[-1])
        except FileNotFoundError:
            continue  # Writers moved on, and dropped it, since the listing.
    raise ForensicsError(f"{store} is not a feature store. `forensics extract` makes one.")


def _create(store: str, number: int, manifest: Manifest) -> bool:
    try:
        files.write(_path(store, number), _encode(manifest), exclusive=True)
    except FileExistsError:
        return False
    return True


def start(store: str) -> None:
    """Make sure that the newest manifest is sound, falling back to the last one that is."""
    found = numbers(store)
    sound = Manifest()
    for number in reversed(found):
        try:
            sound = _read(store, number)
        except (DamagedStoreError, FileNotFoundError):
            continue
        if number == found[-1]:
            return
        break
    _create(store, max(found, default=0) + 1, sound)


def publish(store: str, change: Callable[[Manifest], object]) -> None:
    """Apply a change to the newest manifest. It may be applied again if writers race."""
    while True:
        number, manifest = latest(store)
        before = _encode(manifest)
        change(manifest)
        if _encode(manifest) == before:
            return
        if _create(store, number + 1, manifest):
            found = numbers(store)
            for old in found[:-_KEPT]:
                files.remove(_path(store, old))
            # Otherwise the number was free only because it had been used and dropped.
            if number + 1 in found[-_KEPT:]:
                return
