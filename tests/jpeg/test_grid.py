import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from forensics.jpeg.block_dct import block_dct
from forensics.jpeg.grid import HALF_ZERO, PROBED_FREQUENCIES, find_grid, zero_shares


def texture():
    noise = np.random.default_rng(0).normal(128, 30, (135, 135))
    return gaussian_filter(noise, 0.8).astype(np.uint8)


def test_zero_shares_match_a_block_dct_at_every_origin():
    plane = texture()
    expected = np.empty((8, 8))
    for top, left in np.ndindex(8, 8):
        probed = block_dct(plane, top, left)[..., PROBED_FREQUENCIES, PROBED_FREQUENCIES]
        expected[top, left] = np.mean(HALF_ZERO / (HALF_ZERO + probed**2))
    np.testing.assert_allclose(zero_shares(plane), expected, atol=1e-4)


@pytest.mark.parametrize("quality", [60, 97])
def test_the_grid_of_a_crop_is_found(quality):
    saved = io.BytesIO()
    Image.fromarray(texture()).save(saved, "JPEG", quality=quality)
    grid = find_grid(np.array(Image.open(saved))[3:, 6:])
    assert (grid.top, grid.left) == (5, 2)
    assert grid.strength > 5


@pytest.mark.parametrize("plane", [texture(), np.zeros((64, 64))])
def test_a_plane_never_compressed_has_no_grid(plane):
    assert find_grid(plane).strength < 5
