"""Changes that put nothing into a scene and take nothing out. Each carries a mask along."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from forensics.kernels.opencv import cv2
from forensics.photos.edits.lettering import ink, inked
from forensics.photos.edits.shapes import Edited, between

_SCREENS = ((2532, 1170), (2400, 1080), (1080, 1920), (900, 1440))


def tone(photo: Edited, rng: Generator) -> Edited:
    """Brightness, contrast, a curve and a colour cast, over the whole photo."""
    levels = (np.arange(256)[:, None] / 255) ** (between(rng, 0.7, 1.4) + rng.normal(0, 0.02, 3))
    levels = 0.5 + (levels - 0.5) * between(rng, 0.85, 1.3) + rng.normal(0, 0.03)
    table = np.rint(255 * np.clip(levels, 0, 1)).astype(np.uint8)
    return photo._replace(pixels=cv2.LUT(photo.pixels, table[None]))


def sharpen(photo: Edited, rng: Generator) -> Edited:
    soft, amount = (
        cv2.GaussianBlur(photo.pixels, (0, 0), between(rng, 0.6, 2)),
        rng.uniform(0.2, 1.2),
    )
    return photo._replace(pixels=cv2.addWeighted(photo.pixels, 1 + amount, soft, -amount, 0))


def palette(photo: Edited, rng: Generator) -> Edited:
    """From 8 to 256 colours, dithered or not."""
    picture = Image.fromarray(photo.pixels)
    colours = picture.quantize(round(between(rng, 8, 256)), Image.Quantize.FASTOCTREE)
    reduced = picture.quantize(palette=colours, dither=Image.Dither(3 * (rng.random() < 0.4)))
    return photo._replace(pixels=np.array(reduced.convert("RGB")))


def _written(strip: np.ndarray, height: float, rng: Generator) -> None:
    colour = 255 * (strip.mean() < 150)
    strip[:] = inked(strip.astype(np.float32), ink(strip.shape, height, rng), colour)


def caption(photo: Edited, rng: Generator) -> Edited:
    """A line of text near the top or the bottom, on a bar or straight on the photo."""
    pixels, (rows, columns) = photo.pixels.copy(), photo.mask.shape
    height = max(12, round(rows * between(rng, 0.03, 0.1)))
    top = int(rng.choice([0, rows - height, rows // 30, rows - height - rows // 30]))
    strip = pixels[top : top + height]
    if rng.random() < 0.4:
        strip[:] = rng.choice([0, 255])
    _written(strip[:, rng.integers(columns * 2 // 3) :], height / 1.4, rng)
    return photo._replace(pixels=pixels)


def _mounted(photo: Edited, screen: np.ndarray, top: int, left: int) -> Edited:
    place = np.s_[top : top + photo.mask.shape[0], left : left + photo.mask.shape[1]]
    mask = np.zeros(screen.shape[:2], bool)
    screen[place], mask[place] = photo
    return Edited(screen, mask)


def frame(photo: Edited, rng: Generator) -> Edited:
    """A plain border, or bars on two sides."""
    widths = rng.uniform(0.01, 0.15) * np.array(photo.mask.shape)
    top, left = (widths * rng.choice([(1, 1), (1, 0), (0, 1)])).astype(int)
    shape = (photo.mask.shape[0] + 2 * top, photo.mask.shape[1] + 2 * left, 3)
    colour = rng.choice([(0, 0, 0), (255, 255, 255), rng.integers(256, size=3)])
    return _mounted(photo, np.full(shape, colour, np.uint8), top, left)


def resized(photo: Edited, size: tuple[int, int]) -> Edited:
    """`size` is width and height."""
    pixels = Image.fromarray(photo.pixels).resize(size, Image.Resampling.BICUBIC)
    return Edited(np.array(pixels), np.array(Image.fromarray(photo.mask).resize(size)))


def screenshot(photo: Edited, rng: Generator) -> Edited:
    """The photo as a phone or a desktop shows it, between bars with words and buttons."""
    rows, columns = _SCREENS[rng.integers(len(_SCREENS))]
    screen = np.full((rows, columns, 3), rng.choice([0, 18, 245, 255]), np.uint8)
    bar = rows // 16
    for strip in (screen[:bar], screen[-bar:]):
        strip[:] = rng.integers(256, size=3) if rng.random() < 0.5 else strip
        _written(strip[bar // 4 :, : columns // 2], bar / 2.5, rng)
        for place in range(columns - bar, columns // 2 + bar, -2 * bar):
            cv2.circle(strip, (place, bar // 2), bar // 4, rng.integers(256, size=3).tolist(), -1)
    room = np.array([rows - 2 * bar, columns]) * rng.choice([1, rng.uniform(0.7, 0.95)])
    height, width = (np.array(photo.mask.shape) * min(room / photo.mask.shape)).astype(int) | 1
    height, width = min(height, rows), min(width, columns)
    top, left = (rows - height) // 2, (columns - width) // 2
    below = screen[top + height + bar // 4 : -bar][: 2 * bar]
    if len(below) > bar:
        _written(below, bar / 4, rng)
    return _mounted(resized(photo, (width, height)), screen, top, left)
