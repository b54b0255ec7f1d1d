"""The upright pictures of one photo that a page shows, small enough to mail by the hundred."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from forensics.photos.decode import decode
from forensics.photos.header import open_image, orientation_of, stored_size
from forensics.photos.orientation import Box, box_shown_upright, shown_upright
from forensics.photos.preview import encoded, shrunk

VIEW_VERSION = 2
_THUMBNAIL, _PICTURE = 112, 720  # longer sides
_PICTURE_BYTES = 30_000
_DETAIL_SIDES = 256, 640  # the least and the most
_MOST_DETAILS = 2


@dataclass(frozen=True)
class Detail:
    """A part of the photo, pixel for pixel."""

    box: Box
    picture: np.ndarray


@dataclass(frozen=True)
class View:
    """Every picture is the bytes of a WebP, which carries none of the photo's metadata."""

    size: tuple[int, int]  # the photo's width and height, as it is shown
    orientation: int
    thumbnail: np.ndarray
    picture: np.ndarray
    details: tuple[Detail, ...]


def webp(pixels: np.ndarray | Image.Image, orientation: int, quality: int) -> np.ndarray:
    turned = Image.fromarray(shown_upright(np.asarray(pixels), orientation))
    return np.frombuffer(encoded(turned, "WEBP", quality=quality, method=2), np.uint8)


def view_of(data: bytes, pixels: np.ndarray | None = None, suspect: Sequence[Box] = ()) -> View:
    """`suspect` boxes are on the stored grid, and need the decoded `pixels`."""
    with open_image(io.BytesIO(data), "") as image:
        turn, (width, height) = orientation_of(image), stored_size(image)
        # A JPEG can be decoded straight to a fraction of its size.
        if pixels is None and image.format in ("JPEG", "MPO"):
            image.draft("RGB", (_PICTURE, _PICTURE))
            pixels = np.asarray(image.convert("RGB"))
    pixels = decode(data) if pixels is None else pixels
    small = shrunk(pixels, _PICTURE)
    picture = webp(small, turn, 60)
    if len(picture) > _PICTURE_BYTES:  # Bytes grow with the area, near enough.
        side = int(max(small.size) * (_PICTURE_BYTES / len(picture)) ** 0.4)
        picture = webp(shrunk(np.asarray(small), side), turn, 45)
    return View(
        (height, width) if turn > 4 else (width, height),
        turn,
        webp(shrunk(np.asarray(small), _THUMBNAIL), turn, 55),
        picture,
        tuple(_detail(pixels, box, turn) for box in suspect[:_MOST_DETAILS]),
    )


def _detail(pixels: np.ndarray, box: Box, turn: int) -> Detail:
    """With a margin, since a paste shows at its outline. A large region gives its upper edge."""
    size = np.array(pixels.shape[1::-1])
    start, stop = np.reshape(box, (2, 2)) * size
    sides = np.minimum(np.clip(1.4 * (stop - start), *_DETAIL_SIDES), size).astype(int)
    corner = (start + stop - sides) / 2
    corner[1] = min(corner[1], start[1] - sides[1] / 7)
    left, top = corner = np.clip(corner, 0, size - sides).astype(int)
    right, bottom = corner + sides
    shares = (np.array([corner, corner + sides]) / size).ravel().tolist()
    shown = box_shown_upright((shares[0], shares[1], shares[2], shares[3]), turn)
    return Detail(shown, webp(pixels[top:bottom, left:right], turn, 90))
