"""The chunks of a PNG, so that no fault in its metadata keeps its pixels from being read."""

import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from PIL import Image

MAGIC = b"\x89PNG\r\n\x1a\n"
_PICTURE = (b"IHDR", b"PLTE", b"IDAT")
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_EXIF_KEYS = ("exif", "Raw profile type exif", "XML:com.adobe.xmp")
_NO_PIXELS = b"\0\0\0\0IDAT"


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole of it: length, kind, body and checksum."""
    view, at = memoryview(data), len(MAGIC)
    while at + 8 <= len(data) and (kind := data[at + 4 : at + 8]) != b"IEND":
        stop = at + 12 + int.from_bytes(data[at : at + 4])
        yield kind, view[at:stop]
        at = stop


def opened(data: bytes, keys: Collection[str]) -> Image.Image:
    """The undecoded picture, with its EXIF, transparency and named texts wherever they stand."""
    picture, described = [], {}
    wanted = {key.encode() for key in (*keys, *_EXIF_KEYS)}
    for kind, chunk in _chunks(data):
        if kind in _PICTURE:
            picture.append(chunk)
        elif kind in (b"eXIf", b"tRNS"):
            described[kind] = chunk
        elif kind in _TEXT and (key := bytes(chunk[8:88]).partition(b"\0")[0]) in wanted:
            described[key] = chunk
    image = _open(*picture)
    for chunk in described.values():
        with suppress(Exception):  # Each is read alone, so that a bad one costs only itself.
            image.info |= _open(picture[0], chunk, _NO_PIXELS).info
    return image


def _open(*chunks: Any) -> Image.Image:
    return Image.open(io.BytesIO(b"".join((MAGIC, *chunks))), formats=["PNG"])


def picture_parts(data: bytes) -> Iterator[bytes | memoryview]:
    bodies = [(kind, chunk[8:-4]) for kind, chunk in _chunks(data) if kind in _PICTURE]
    if not any(kind == b"IDAT" for kind, _ in bodies):
        raise ValueError("no pixels")
    # Without their lengths, because tools that edit metadata may cut the stream up anew.
    return (body for _, body in bodies)
