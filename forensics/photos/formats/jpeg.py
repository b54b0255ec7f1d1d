"""The segments of a JPEG's main frame (ITU-T T.81, annex B)."""

import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from PIL import Image, UnidentifiedImageError

MAGIC = b"\xff\xd8\xff"
START, END = b"\xff\xd8", b"\xff\xd9"
END_OF_IMAGE, SCAN, ADOBE = 0xD9, 0xDA, 0xEE
FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
PROGRESSIVE = frozenset((0xC2, 0xCA))
_METADATA = frozenset((*range(0xE0, 0xF0), 0xFE))
_NEEDED = re.compile(rb"Exif\0|JFIF.{10}|Adobe.{7}", re.DOTALL)  # EXIF, and what names the colours
# Not a stuffed zero, padding, or one of the markers that stand within a scan.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")


class Segment(NamedTuple):
    marker: int
    body: bytes
    coded: memoryview  # the entropy-coded data after a scan's header
    end: int  # the offset just past it

    @property
    def head(self) -> bytes:
        return bytes((0xFF, self.marker)) + (len(self.body) + 2).to_bytes(2) + self.body


def segments_of(data: bytes) -> Iterator[Segment]:
    view, at = memoryview(data), len(START)
    while found := _MARKER.search(data, at):
        marker, at = found[0][1], found.end()
        if marker == END_OF_IMAGE:
            yield Segment(marker, b"", view[:0], at)
            return
        body = data[at + 2 : at + int.from_bytes(data[at : at + 2])]
        at = stop = at + 2 + len(body)
        if marker == SCAN:
            stop = following.start() if (following := _MARKER.search(data, at)) else len(data)
        yield Segment(marker, body, view[at:stop], stop)
        at = stop


def main_frame(data: bytes) -> tuple[list[Segment], bool]:
    """The segments up to the last scan, and whether there is no scan still to come.

    What follows that scan is not looked at: some phones put a trailer there, with no end marker.
    """
    found: list[Segment] = []
    owed: set[tuple[int, int]] = set()  # (component, coefficient), until its last bit is sent
    is_progressive = False
    for segment in segments_of(data):
        marker, body = segment[:2]
        if marker == END_OF_IMAGE:
            return found, True
        found.append(segment)
        if marker in FRAMES:
            is_progressive = marker in PROGRESSIVE
            owed = {(component, at) for component in body[6:18:3] for at in range(64)}
        elif marker == SCAN and len(body) > 3:
            first, last, bits = body[-3:] if is_progressive else (0, 63, 0)
            if not bits & 15:
                owed -= {(c, at) for c in body[1:-3:2][:4] for at in range(first, last + 1)}
            if not owed:
                return found, True
    return found, False


def without_metadata(segments: list[Segment]) -> list[Segment]:
    return [segment for segment in segments if segment.marker not in _METADATA]


def opened(file: IO[bytes]) -> Image.Image:
    """The undecoded picture, even if a profile or a caption in it is malformed."""
    try:
        return Image.open(file, formats=["JPEG"])
    except UnidentifiedImageError:
        file.seek(0)
        segments, has_all_scans = main_frame(file.read())
    kept = (
        segment.head + segment.coded
        for segment in segments
        if segment.marker not in _METADATA or _NEEDED.match(segment.body)
    )
    return Image.open(io.BytesIO(b"".join((START, *kept, END * has_all_scans))), formats=["JPEG"])


def picture_parts(data: bytes) -> Iterator[bytes | memoryview]:
    segments, _ = main_frame(data)
    if not any(segment.coded for segment in segments):
        raise ValueError("no scan")
    # Adobe's segment changes the colours, unless it names the usual transform.
    yield from (s.body[11:12] for s in segments if s.marker == ADOBE and s.body[11:12] != b"\1")
    for segment in without_metadata(segments):
        yield from (segment.head, segment.coded)
