"""Turn a photo's bytes into its stored pixel grid, as 8-bit RGB."""

import io
import warnings

import numpy as np
import simplejpeg
from PIL import ExifTags, Image

from forensics import files
from forensics.errors import PhotoError
from forensics.photos.header import exif_of, open_image

# Part of every stored row's identity: raise it when a file or variant would give other pixels.
DECODING_VERSION = 1
_STRIP_ROWS = 256
# What shows a stored grid upright, by EXIF orientation.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class _MissingBlocksError(PhotoError):
    """A JPEG is well formed, but its data ends before its last block."""


def read_photo(path: files.Place) -> np.ndarray:
    """The photo's main frame as an H×W×3 uint8 array, never rotated, resized or colour-managed."""
    path = files.absolute(path)
    try:
        data = photo_bytes(path)
        try:
            return decode(data, path)
        except _MissingBlocksError as error:
            warnings.warn(f"{path}: {error}. The missing part is grey.", stacklevel=2)
            return simplejpeg.decode_jpeg(data, strict=False)
    except PhotoError as error:
        raise PhotoError(f"{path}: {error}") from None


def unreadable(error: OSError) -> PhotoError:
    if "\\udc" in str(error.filename):  # as a listing escapes such a name
        return PhotoError("its name is not valid UTF-8; rename it")
    if isinstance(error, FileNotFoundError):
        return PhotoError("the file does not exist")
    return PhotoError(f"cannot read the file: {error.strerror or error}")


def photo_bytes(path: str) -> bytes:
    try:
        return files.read(path)
    except OSError as error:
        raise unreadable(error) from None


def decode(data: bytes, name: str = "") -> np.ndarray:
    with open_image(io.BytesIO(data), name) as image:
        if image.format in ("JPEG", "MPO"):
            pixels = _strict_jpeg(data)
            # The fast decoder converts CMYK in its own way.
            if pixels is not None and image.mode != "CMYK":
                return pixels
        if image.format == "TIFF":
            return _to_rgb(_as_stored(image))
        return _to_rgb(image)


def _strict_jpeg(data: bytes) -> np.ndarray | None:
    """None for the harmless oddities that only Pillow accepts. Pillow hides missing blocks."""
    try:
        return simplejpeg.decode_jpeg(data)
    except ValueError as error:
        if "premature end of data segment" in str(error):
            raise _MissingBlocksError("truncated: the JPEG data ends early") from None
        if any(sign in str(error) for sign in ("Premature end", "bad Huffman", "instead of RST")):
            raise
        return None


def _as_stored(image: Image.Image) -> Image.Image:
    """Undo the turn that Pillow gives a TIFF when it loads it."""
    turn = orientation(image)
    inverse = _UPRIGHT.get({6: 8, 8: 6}.get(turn, turn))
    return image if inverse is None else image.transpose(inverse)


def _to_rgb(image: Image.Image) -> np.ndarray:
    image.load()
    image.info.pop("transparency", None)
    width, height = image.size
    pixels = np.empty((height, width, 3), np.uint8)
    # In strips, because a whole conversion holds three copies of the photo.
    for top in range(0, height, _STRIP_ROWS):
        strip = image.crop((0, top, width, min(top + _STRIP_ROWS, height)))
        pixels[top : top + _STRIP_ROWS] = _eight_bit(strip)
    return pixels


def _eight_bit(image: Image.Image) -> np.ndarray:
    if image.mode != "F" and not image.mode.startswith("I"):
        return np.asarray(image.convert("RGB"))
    grey = np.asarray(image)[..., None]
    top = 1 if image.mode == "F" else 65535
    if not (grey.min() >= 0 and grey.max() <= top):
        raise PhotoError(f"its samples lie outside 0 to {top}, so their scale is unknown")
    # The high byte, as Pillow takes it from 16-bit colour.
    return np.rint(grey * 255) if image.mode == "F" else grey >> 8


def orientation(image: Image.Image) -> int:
    return exif_of(image).get(ExifTags.Base.Orientation, 1)


def upright(picture: Image.Image, data: bytes) -> Image.Image:
    """A picture on the stored grid of the photo in `data`, turned for display."""
    with open_image(io.BytesIO(data), "") as image:
        turn = _UPRIGHT.get(orientation(image))
    return picture if turn is None else picture.transpose(turn)
