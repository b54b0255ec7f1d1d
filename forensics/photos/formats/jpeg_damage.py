"""Tell a JPEG that is merely odd from one that is cut short.

libjpeg reports only its first warning, and paints the blocks that it lacks grey, so a harmless
warning says nothing about the rest of the file.
"""

import io
import re
from collections.abc import Iterator

import numpy as np
import simplejpeg
from PIL import Image

from forensics.errors import PhotoError
from forensics.photos.formats import jpeg

_RESTART = re.compile(rb"\xff([\xd0-\xd7])")
_FILLER = bytes(range(149, 20, -7)) * 2
_FIRST_ARITHMETIC_FRAME = 0xC9
_ENDS_EARLY = "truncated: the JPEG data ends early"


class MissingBlocksError(PhotoError):
    """A JPEG is well formed, but its data ends before its last block."""


def strictly_decoded(data: bytes, **settings: object) -> np.ndarray | None:
    """None if libjpeg's first complaint leaves it open whether the picture is whole."""
    try:
        return simplejpeg.decode_jpeg(data, **settings)
    except ValueError as error:
        if "premature end of data segment" in str(error):
            raise MissingBlocksError(_ENDS_EARLY) from None
        if "bad Huffman" in str(error) or "instead of RST" in str(error):
            raise
        return None


def is_faultless(data: bytes) -> bool:
    # At full size: asked to shrink a lossless JPEG, the decoder writes past its buffer.
    return strictly_decoded(data, colorspace="GRAY") is not None


def whole_frame(data: bytes) -> bytes:
    """The main frame with an end marker, provided that it has the data for every block."""
    segments, has_all_scans = jpeg.main_frame(data)
    if not has_all_scans or not segments:
        raise ValueError("the JPEG ends before its last scan")
    last = segments[-1]
    is_closed = data[last.end : last.end + 2] == jpeg.END
    if not is_closed and last.coded[-3:] == bytes(3):
        # An unfinished copy is often padded with zeros, and they would decode as blocks.
        coded = bytes(last.coded).rstrip(b"\0")
        segments[-1] = last._replace(coded=last.coded[: len(coded) + coded.endswith(b"\xff")])
    try:
        _require_every_block(jpeg.without_metadata(segments))
    except MissingBlocksError:
        if is_closed:
            raise
        raise PhotoError("truncated or damaged: the JPEG data ends early") from None
    return data[: last.end] + jpeg.END


def _require_every_block(segments: list[jpeg.Segment]) -> None:
    frame = next((segment.marker for segment in segments if segment.marker in jpeg.FRAMES), 0)
    if frame in (0xC0, 0xC1):  # Here a scan's last three fields are unused, and often wrong.
        segments = [
            s._replace(body=s.body[:-3] + b"\0\x3f\0") if s.marker == jpeg.SCAN else s
            for s in segments
        ]
    # Arithmetic coding may leave out its last bytes by design.
    if is_faultless(_joined(segments, b"")) or frame >= _FIRST_ARITHMETIC_FRAME:
        return
    # Spare bytes within a scan remain. More of them change no pixel unless data was lacking.
    plain, filled = (Image.open(io.BytesIO(_joined(segments, f))) for f in (b"", _FILLER))
    if plain.tobytes() != filled.tobytes():
        raise MissingBlocksError(_ENDS_EARLY)


def _joined(segments: list[jpeg.Segment], filler: bytes) -> bytes:
    parts = [jpeg.START]
    for segment in segments:
        parts.append(segment.head)
        if segment.marker == jpeg.SCAN:
            parts += _intervals(bytes(segment.coded), filler)
    return b"".join((*parts, jpeg.END))


def _intervals(coded: bytes, filler: bytes) -> Iterator[bytes]:
    """A scan as far as its restart markers are in order, with filler wherever data could lack."""
    pieces = _RESTART.split(coded)
    for number, interval in enumerate(pieces[::2]):
        due = bytes([0xD0 + number % 8])
        yield interval.rstrip(b"\xff") + filler
        if pieces[2 * number + 1 : 2 * number + 2] != [due]:
            yield filler and b"\xff" + due + filler
            return
        yield b"\xff" + due
