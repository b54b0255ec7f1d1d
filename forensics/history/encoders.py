"""The table of known encoders: cameras, editors, libraries and messengers. It is plain JSON."""

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from pydantic import TypeAdapter, ValidationError

from forensics import files
from forensics.errors import UsageError
from forensics.history.claims import Claims
from forensics.history.signature import Layout, Signature

SHIPPED = Path(__file__).with_name("encoders.json")
OPENING = '{"encoders": ['
CAMERA: Literal["camera"] = "camera"
type Kind = Literal["camera", "editor", "library", "messenger"]


@dataclass(frozen=True)
class Encoder:
    """One way in which one camera model or program writes files.

    Attributes:
        tables: The JPEG luminance tables that it was seen to use, each as 128 hex digits.
        maker: For a camera, the first word of its EXIF make, in lower case.
        maker_note: Whether every file that was seen had one; likewise `thumbnail`.
    """

    kind: Kind
    name: str
    layout: Layout
    tables: tuple[str, ...] = ()
    maker: str = ""
    maker_note: bool = False
    thumbnail: bool = False

    def __post_init__(self) -> None:
        if any(len(steps) != 64 or 0 in steps for steps in map(bytes.fromhex, self.tables)):
            raise ValueError("a table needs 64 steps, from 01 to ff")

    @classmethod
    def of_camera(cls, claims: Claims, signature: Signature) -> Self:
        has_thumbnail = bool(claims.thumbnail) or signature.has_thumbnail_item
        own = cls.of(CAMERA, claims.camera, signature)
        return replace(
            own, maker=claims.maker, maker_note=claims.has_maker_note, thumbnail=has_thumbnail
        )

    @classmethod
    def of(cls, kind: Kind, name: str, signature: Signature) -> Self:
        tables = (bytes(signature.steps).hex(),) if signature.steps else ()
        return cls(kind, name, signature.layout, tables)


@dataclass(frozen=True)
class Encoders:
    encoders: tuple[Encoder, ...] = ()
    editors: tuple[str, ...] = ()  # words that mark a software name as no camera's firmware

    def __add__(self, other: "Encoders") -> "Encoders":
        return Encoders(pooled([*self.encoders, *other.encoders]), self.editors + other.editors)

    def cameras(self, maker: str | None = None) -> list[Encoder]:
        found = (each for each in self.encoders if each.kind == CAMERA)
        return [each for each in found if maker in (None, each.maker)]

    def programs(self) -> list[Encoder]:
        return [each for each in self.encoders if each.kind != CAMERA]

    def json(self) -> bytes:
        """An encoder to a line, so that a person can read and prune it."""
        table = _FORMAT.dump_python(self, mode="json")
        lines = ",\n".join(map(json.dumps, table["encoders"]))
        return f'{OPENING}\n{lines}\n],\n"editors": {json.dumps(table["editors"])}}}\n'.encode()


_FORMAT = TypeAdapter(Encoders)


def pooled(seen: Iterable[Encoder]) -> tuple[Encoder, ...]:
    """One entry for each name and layout."""
    found: dict[tuple[str, ...], Encoder] = {}
    for new in seen:
        key = new.kind, new.name, repr(new.layout)
        old = found.get(key, new)
        found[key] = replace(
            old,
            tables=tuple(sorted({*old.tables, *new.tables})),
            maker_note=old.maker_note and new.maker_note,
            thumbnail=old.thumbnail and new.thumbnail,
        )
    return tuple(found[key] for key in sorted(found))


def read_encoders(place: files.Place) -> Encoders:
    try:
        text = files.read(files.absolute(place)).removeprefix(b"\xef\xbb\xbf")
        return _FORMAT.validate_json(text)
    except FileNotFoundError:
        raise UsageError(f"{place} does not exist. `forensics encoders` makes one.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise UsageError(f"{place} is no table of encoders: {where} {fault['msg']}.") from None


@functools.cache
def shipped() -> Encoders:
    return read_encoders(SHIPPED)
