"""Simulated camera originals: with EXIF and a thumbnail, laid out as a camera's encoder does it."""

import struct
from collections.abc import Mapping

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from forensics.photos.formats import jpeg
from forensics.sample.cameras import encode

_TABLES, _HUFFMAN, _EXIF = 0xDB, 0xC4, 0xE1
_TAKEN = "2024:05:17 10:30:00"
_TIFF_START = len(b"Exif\0\0")


def _segment(marker: int, body: bytes) -> bytes:
    return jpeg.Segment(marker, body, memoryview(b""), 0).head


def in_camera_layout(data: bytes, exif: bytes = b"") -> bytes:
    """The same picture with EXIF first, and with one segment for each kind of table."""
    segments = jpeg.without_metadata(jpeg.main_frame(data)[0])

    def joined(marker: int) -> bytes:
        return _segment(marker, b"".join(each.body for each in segments if each.marker == marker))

    frame, scan = (each for each in segments if each.marker not in (_TABLES, _HUFFMAN))
    head = (_segment(_EXIF, exif) if exif else b"", joined(_TABLES), frame.head, joined(_HUFFMAN))
    return b"".join((jpeg.START, *head, scan.head, scan.coded, jpeg.END))


def camera_exif(pixels: np.ndarray, camera: str, more: Mapping[int, object] | None = None) -> bytes:
    """`camera` is the make and then the model. `more` goes into the first directory."""
    make, _, model = camera.partition(" ")
    exif = Image.Exif()
    exif.update({Base.Make: make, Base.Model: model, Base.DateTime: _TAKEN, **(more or {})})
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: _TAKEN,
        Base.ExifImageWidth: pixels.shape[1],
        Base.ExifImageHeight: pixels.shape[0],
        Base.MakerNote: b"simulated",
    }
    small = Image.fromarray(pixels)
    small.thumbnail((160, 160))
    return _with_thumbnail(exif.tobytes(), in_camera_layout(encode(np.asarray(small))))


def _with_thumbnail(exif: bytes, thumbnail: bytes) -> bytes:
    """Pillow writes no second directory, so one is added and the first is made to point to it."""
    end = len(exif) - _TIFF_START
    link = _TIFF_START + 10 + 12 * int.from_bytes(exif[_TIFF_START + 8 : _TIFF_START + 10])
    entries = {Base.JpegIFOffset: end + 30, Base.JpegIFByteCount: len(thumbnail)}
    fields = b"".join(struct.pack(">HHII", tag, 4, 1, value) for tag, value in entries.items())
    directory = len(entries).to_bytes(2) + fields + bytes(4)
    return exif[:link] + end.to_bytes(4) + exif[link + 4 :] + directory + thumbnail
