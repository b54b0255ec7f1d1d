"""Quick stand-ins for phones: grey scenes under a known pattern of gains."""

import io

import numpy as np
from PIL import Image

from forensics.kernels.opencv import cv2

SIZE = (288, 384)


def gains(seed, size=SIZE):
    return np.random.default_rng([1, seed]).standard_normal(size, np.float32)


def shot(sensor, number, size=SIZE, unevenness=0.012, added=0):
    rng = np.random.default_rng([2, sensor, number])
    scene = cv2.resize(rng.uniform(60, 200, (12, 16)).astype(np.float32), size[::-1])
    noise = 4 * rng.standard_normal(size, np.float32)
    luma = scene * (1 + unevenness * gains(sensor, size)) + noise + added
    return np.repeat(np.clip(luma, 0, 255).astype(np.uint8)[..., None], 3, axis=2)


def sent(pixels, side):
    """As a messenger delivers it."""
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((side, side))
    picture.save(file, "JPEG", quality=80)
    return np.array(Image.open(file))
