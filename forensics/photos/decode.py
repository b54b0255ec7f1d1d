"""Turn a photo's bytes into its stored pixel grid, as 8-bit RGB."""

import io
import warnings
from collections.abc import Callable

import numpy as np
import simplejpeg
from PIL import Image

from forensics import files
from forensics.errors import PhotoError
from forensics.photos.formats import jpeg, tiff
from forensics.photos.formats.jpeg_damage import MissingBlocksError, strictly_decoded, whole_frame
from forensics.photos.header import open_image, orientation_of
from forensics.photos.orientation import on_stored_grid, shown_upright

# Part of every stored row's and model's identity: raise it when a file or variant that was read
# rightly would give other pixels. `misread.py` deals with the files that were not.
DECODING_VERSION = 1
_STRIP_ROWS = 256


def read_photo(path: files.Place) -> np.ndarray:
    """The photo's main frame as an H×W×3 uint8 array, never rotated, resized or colour-managed."""
    path = files.absolute(path)
    try:
        data = photo_bytes(path)
        try:
            return decode(data, path)
        except MissingBlocksError as error:
            warnings.warn(f"{path}: {error}. The missing part is grey.", stacklevel=2)
            try:
                return simplejpeg.decode_jpeg(data, strict=False)
            except ValueError:
                raise error from None
    except PhotoError as error:
        raise PhotoError(f"{path}: {error}") from None


def unreadable(error: OSError) -> PhotoError:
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
        if isinstance(image, tiff.Samples):
            samples = image.samples()
            return _in_strips(image.size, lambda top, end: image.eight_bit(samples[top:end]))
        if image.format in ("JPEG", "MPO"):
            if (pixels := strictly_decoded(data)) is None:
                return pillow_pixels(jpeg.opened(io.BytesIO(whole_frame(data))))
            # The fast decoder converts CMYK in its own way.
            if image.mode != "CMYK":
                return pixels
        return pillow_pixels(image)


def pillow_pixels(image: Image.Image) -> np.ndarray:
    turn = orientation_of(image) if image.format == "TIFF" else 1  # Pillow turns these on loading.
    image.load()
    image.info.pop("transparency", None)
    pixels = _in_strips(image.size, lambda top, end: image.crop((0, top, image.width, end)))
    return np.ascontiguousarray(on_stored_grid(pixels, turn))


def _in_strips(size: tuple[int, int], rows: Callable[[int, int], Image.Image]) -> np.ndarray:
    """A whole conversion would hold three copies of the photo."""
    width, height = size
    pixels = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _STRIP_ROWS):
        strip = rows(top, min(top + _STRIP_ROWS, height))
        if strip.mode == "F" or strip.mode.startswith("I"):
            pixels[top : top + _STRIP_ROWS] = tiff.to_eight_bits(np.asarray(strip))[..., None]
        else:
            pixels[top : top + _STRIP_ROWS] = np.asarray(strip.convert("RGB"))
    return pixels


def upright(picture: Image.Image, data: bytes) -> Image.Image:
    """An RGB or grey picture on the stored grid of the photo in `data`, turned for display."""
    with open_image(io.BytesIO(data), "") as image:
        return Image.fromarray(shown_upright(np.asarray(picture), orientation_of(image)))
