import numpy as np
import pytest

from forensics.localization.regions import resize
from forensics.sample.cameras import CAMERAS, decode, encode
from forensics.sample.scenes import draw_scene


@pytest.fixture
def shoot():
    """A photo that has never been compressed."""

    def shoot(seed, camera=0, size=(256, 384)):
        rng = np.random.default_rng(seed)
        return CAMERAS[camera].expose(draw_scene(size, rng), rng)

    return shoot


@pytest.fixture
def save():
    """A photo after a JPEG save at each quality in turn."""

    def save(pixels, *qualities):
        for quality in qualities:
            pixels = decode(encode(pixels, quality=quality))
        return pixels

    return save


@pytest.fixture
def overlap():
    """Intersection over union of a map, at any resolution, and a mask."""

    def overlap(region, mask):
        marked = resize(region.astype(np.float32), mask.shape) > 0.5
        return (marked & mask).sum() / (marked | mask).sum()

    return overlap


@pytest.fixture
def disc():
    """A mask on the ground of a 256×384 photo."""
    y, x = np.indices((256, 384))
    return np.hypot(y - 185, x - 270) < 58
