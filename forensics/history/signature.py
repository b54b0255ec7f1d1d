"""How a file was written: the habits of its encoder, whatever the picture shows."""

import itertools
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image

from forensics.photos.formats import heif, jpeg

_NAMES = {0xDB: "DQT", 0xC4: "DHT", 0xDD: "DRI"} | {m: f"SOF{m - 0xC0}" for m in jpeg.FRAMES}
_HUFFMAN = 0xC4
_OPENERS = {b"JFIF": "JFIF", b"Exif": "Exif", b"Adob": "Adobe"}
# How many codes of each length the tables of the JPEG standard's annex K.3 have.
_STANDARD_HUFFMAN = frozenset(
    bytes.fromhex(counts)
    for counts in (
        "00010501010101010100000000000000",
        "00030101010101010101010000000000",
        "0002010303020403050504040000017d",
        "00020102040403040705040400010277",
    )
)
_MOST_PARTS = 24
# These come and go with a photo's features, not with its writer.
_OPTIONAL_BOXES = (b"grpl", b"iref", b"idat", b"free", b"uuid", b"mpvd", b"sefd")


@dataclass(frozen=True)
class Layout:
    """For a JPEG, or else for a HEIC:

    Attributes:
        opening: The order of its JFIF, Exif and Adobe segments; or its first two brands.
        coding: The order of its table and frame segments; or of its boxes.
        entropy: `standard` or `fitted` Huffman tables; or `x265` where that encoder signed it.
    """

    opening: str
    coding: str
    entropy: str

    @property
    def is_heic(self) -> bool:
        return self.coding.startswith("ftyp")

    @property
    def is_unlike_a_camera(self) -> bool:
        """Exif requires its own segment to come first, and a baseline frame."""
        is_foreign = self.opening.startswith("JFIF") or "Adobe" in self.opening
        return is_foreign or "SOF2" in self.coding or self.entropy == "x265"


@dataclass(frozen=True)
class Signature:
    layout: Layout
    steps: tuple[int, ...] = ()  # a JPEG's luminance table, row by row
    has_thumbnail_item: bool = False  # A HEIC keeps its thumbnail outside EXIF.


def read_signature(image: Image.Image, data: bytes) -> Signature | None:
    """None for the formats that cameras do not write, and for a file too odd to take apart."""
    if data.startswith(jpeg.MAGIC):
        tables = getattr(image, "quantization", {})
        steps = np.clip(tables[min(tables)], 1, 255).tolist() if tables else []
        return Signature(jpeg_layout(data), tuple(steps))
    with suppress(LookupError):
        if image.format == "HEIF":
            return _heif_signature(data)
    return None


def jpeg_layout(data: bytes) -> Layout:
    head = list(itertools.takewhile(lambda s: s.marker != jpeg.SCAN, jpeg.segments_of(data)))
    # Apple marks a camera's JPEG that has a gain map with a JFIF segment of its own kind.
    notes = (s.body[:4] for s in head if s.marker >= 0xE0 and s.body[14:18] != b"AMPF")
    opening = dict.fromkeys(_OPENERS[note] for note in notes if note in _OPENERS)
    coding = [_NAMES[segment.marker] for segment in head if segment.marker in _NAMES]
    counts = {each for s in head if s.marker == _HUFFMAN for each in _code_counts(s.body)}
    entropy = "standard" if counts <= _STANDARD_HUFFMAN else "fitted"
    return Layout(" ".join(opening), " ".join(coding[:_MOST_PARTS]), entropy)


def _code_counts(body: bytes) -> list[bytes]:
    found, at = [], 0
    while counts := body[at + 1 : at + 17]:
        found.append(counts)
        at += 17 + sum(counts)
    return found


def _heif_signature(data: bytes) -> Signature:
    top = list(itertools.islice(heif.boxes_in(memoryview(data)), _MOST_PARTS))
    first = dict(reversed(top))
    inner = list(itertools.islice(heif.boxes_in(first[b"meta"][4:]), _MOST_PARTS))
    kinds = dict.fromkeys(kind for kind, _ in (*top[:3], *inner) if kind not in _OPTIONAL_BOXES)
    brands = bytes(first[b"ftyp"][:4]), bytes(first[b"ftyp"][8:12])
    opening, coding = (b" ".join(names).decode("latin-1") for names in (brands, kinds))
    references = dict(inner).get(b"iref", memoryview(b""))[4:]
    return Signature(
        Layout(opening, coding, "x265" if b"x265 (build" in data else ""),
        has_thumbnail_item=any(kind == b"thmb" for kind, _ in heif.boxes_in(references)),
    )
