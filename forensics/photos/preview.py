"""Small, upright pictures for people to look at. Nothing is measured on them."""

import io

import numpy as np
from PIL import Image

from forensics.photos.decode import upright

_TINT = (255, 40, 40)


def encoded(picture: Image.Image, kind: str, **settings: object) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


def shrunk(pixels: np.ndarray, side: int) -> Image.Image:
    # Striding first keeps a large photo from being copied whole.
    step = max(1, max(pixels.shape[:2]) // (3 * side))
    picture = Image.fromarray(pixels[::step, ::step])
    picture.thumbnail((side, side))
    return picture


def overlay(data: bytes, pixels: np.ndarray, heatmap: np.ndarray, side: int = 480) -> bytes:
    """The photo beside itself tinted red where the heat map, of any size, is bright."""
    plain = shrunk(pixels, side)
    heat = Image.fromarray(heatmap).resize(plain.size, Image.Resampling.BILINEAR)
    weight = heat.point(lambda level: 0.7 * level * level / 255)
    tinted = Image.composite(Image.new("RGB", plain.size, _TINT), plain, weight)
    pair = np.hstack([np.asarray(upright(picture, data)) for picture in (plain, tinted)])
    return encoded(Image.fromarray(pair), "JPEG", quality=85)
