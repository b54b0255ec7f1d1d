"""The real photos on which edits are simulated, and the ways that photos get saved."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import simplejpeg
from numpy.random import Generator

from benchmarks.camera_corpus import corpus
from forensics.kernels.opencv import cv2
from forensics.photos.edits import innocent
from forensics.photos.edits.shapes import Edited, any_window, between

_FOR_FUSION = 208  # Of 256: owners from here up. Those put aside are at the other end.
_SHRINKINGS = (cv2.INTER_AREA, cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_NEAREST)


def hosts(folder: Path, **limit: int) -> pd.DataFrame:
    """Camera originals. By owner, each one's `part` is `network`, `fusion` or `scored`."""
    photos = corpus(folder / "cameras.csv", **limit)
    digests = photos.owner.map(lambda owner: hashlib.sha256(owner.encode()).digest()[0])
    parts = np.select([photos.aside, digests >= _FOR_FUSION], ["scored", "fusion"], "network")
    return photos.assign(part=parts).sample(frac=1, random_state=0, ignore_index=True)


def saved(pixels: np.ndarray, quality: float, rng: Generator) -> np.ndarray:
    sampling = "420" if rng.random() < 0.7 else "444"
    data = simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), int(quality), "RGB", sampling)
    return simplejpeg.decode_jpeg(data)


def messenger(photo: Edited, factor: float, rng: Generator) -> Edited:
    size = tuple(round(side * factor) for side in photo.mask.shape[::-1])
    small = innocent.resized(photo, size)
    return small._replace(pixels=saved(small.pixels, rng.integers(70, 88), rng))


def _enlivened(pixels: np.ndarray, rng: Generator) -> np.ndarray:
    """The corpus is mostly grey benches and paper; photos on the web have colour and contrast."""
    grey, tints = np.full((3, 3), 1 / 3), rng.normal(0, between(rng, 0.03, 0.3), (3, 1))
    mixing = grey * (1 + tints) + between(rng, 1, 3) * (np.eye(3) - grey)[rng.permutation(3)]
    mixing *= between(rng, 0.9, 1.7)
    mean = np.array(cv2.mean(pixels)[:3])
    offset = (mean + 115) / 2 + rng.normal(0, 10, 3) - mixing @ mean
    return cv2.transform(pixels, np.column_stack([mixing, offset]))


def for_the_web(
    photo: np.ndarray, size: tuple[int, int], rng: Generator, reduced_twice: float = 0.35
) -> np.ndarray:
    """A part of a photo at `size`: reduced, and perhaps sharpened, saved and reduced again."""
    again = between(rng, 1.1, 2.4) if rng.random() < reduced_twice else 1
    first = [round(side * again) + 8 for side in size]
    factor = min(np.divide(photo.shape[:2], first)) * between(rng, 0.6, 1)
    part = photo[any_window(photo.shape, [int(side * factor) for side in first], rng)]
    smoothing = cv2.INTER_AREA if rng.random() < 0.7 else cv2.INTER_CUBIC
    part = cv2.resize(part, first[::-1], interpolation=smoothing)
    picture = Edited(_enlivened(part, rng) if rng.random() < 0.6 else part, np.zeros(0))
    for change, chance in ((innocent.sharpen, 0.45), (innocent.tone, 0.2)):
        picture = change(picture, rng) if rng.random() < chance else picture
    pixels = picture.pixels
    pixels = saved(pixels, rng.integers(65, 100), rng) if rng.random() < 0.75 else pixels
    if again > 1:
        return cv2.resize(pixels, size[::-1], interpolation=int(rng.choice(_SHRINKINGS)))
    top, left = rng.integers(8, size=2) * (rng.random() < 0.2)
    return np.ascontiguousarray(pixels[top:, left:][: size[0], : size[1]])
