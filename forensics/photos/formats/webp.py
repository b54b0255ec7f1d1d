"""The chunks of a WebP."""

from collections.abc import Iterator

_PICTURE = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")


def picture_parts(data: bytes) -> Iterator[bytes | memoryview]:
    view, at = memoryview(data), 12
    end = min(len(data), 8 + int.from_bytes(data[4:8], "little"))
    while at + 8 <= end:
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        if data[at : at + 4] in _PICTURE:
            yield view[at : at + 8 + size]
        at += 8 + size + size % 2
