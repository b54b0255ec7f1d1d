"""Text: changed within a scene, laid over a photo, or on a page of its own."""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from forensics.kernels.opencv import cv2
from forensics.photos.edits.blending import laid
from forensics.photos.edits.filling import smooth_fill
from forensics.photos.edits.shapes import Edited, between, busy_window

_LETTERS = list(string.ascii_lowercase + "aeinorst" * 3 + string.digits + "ABEMST")


def ink(shape: tuple[int, ...], height: float, rng: Generator) -> np.ndarray:
    """Lines of made-up words with letters of `height`: float32, and 1 where there is ink."""
    sheet, font = (
        Image.new("L", (shape[1], shape[0])),
        ImageFont.load_default(max(6, round(height))),
    )
    draw, weight = ImageDraw.Draw(sheet), round(height / 30 * rng.random())
    vocabulary = ["".join(rng.choice(_LETTERS, rng.integers(2, 9))) for _ in range(40)]
    for line in range(max(1, int(shape[0] / (1.4 * height)))):
        words = " ".join(rng.choice(vocabulary, int(rng.uniform(0.2, 0.3) * shape[1] / height) + 1))
        draw.text((height / 4, 1.4 * height * line), words, 255, font, stroke_width=weight)
    return np.asarray(sheet, np.float32) / 255


def inked(under: np.ndarray, cover: np.ndarray, colour: np.ndarray | float) -> np.ndarray:
    return under + cover[..., None] * (np.float32(colour) - under)


def retext(pixels: np.ndarray, share: float, rng: Generator) -> Edited:
    """A box wiped with its own background, and written over in a colour that suits it."""
    height = np.sqrt(min(share, 0.04) * pixels.shape[0] * pixels.shape[1] / between(rng, 2, 7))
    width = min(share, 0.04) * pixels.shape[0] * pixels.shape[1] / height
    size = np.clip([height + 8, width + 8], 24, pixels.shape[:2]).astype(int)
    window = busy_window(pixels, tuple(size), rng)
    under, box = pixels[window], np.pad(np.ones(size - 8, bool), 4)
    paper = np.median(under[::3, ::3], axis=(0, 1)).astype(np.float32)
    wiped = np.zeros(under.shape, np.float32)
    wiped += smooth_fill(under, box, rng) if rng.random() < 0.6 else paper
    colour = (40 if paper.mean() > 100 else 210) + rng.normal(0, 20) + rng.normal(0, 8, 3)
    cover = np.pad(ink(tuple(size - 8), (size[0] - 8) / rng.choice([1.4, 1.4, 2.9]), rng), 4)
    cover = cv2.GaussianBlur(cover, (0, 0), between(rng, 0.3, 1.6))
    return laid(pixels, window, inked(wiped, cover, colour), box, between(rng, 0.3, 2))


def page(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """A page of text, as a screen shows it or a scanner sees it."""
    margin = min(shape[:2]) // 12
    inner = (shape[0] - 2 * margin, shape[1] - 2 * margin)
    cover = np.pad(ink(inner, between(rng, 11, 36), rng), margin)
    sheet = inked(np.full((*shape[:2], 3), rng.uniform(235, 255), np.float32), cover, 20)
    if rng.random() < 0.5:
        tilt = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 0.7), 1)
        sheet = cv2.warpAffine(sheet, tilt, shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        sheet = cv2.GaussianBlur(sheet, (0, 0), between(rng, 0.4, 1.2))
        sheet += between(rng, 1, 6) * rng.standard_normal((*shape[:2], 1), np.float32)
    return np.clip(sheet, 0, 255).astype(np.uint8)
