import numpy as np
import pytest
from scipy.fft import dctn

from forensics.jpeg.block_dct import block_dct


@pytest.mark.parametrize(("top", "left"), [(0, 0), (3, 7)])
def test_each_block_matches_scipy(top, left):
    plane = np.random.default_rng(0).integers(0, 256, (35, 44))
    blocks = np.lib.stride_tricks.sliding_window_view(plane, (8, 8))[top::8, left::8]
    expected = dctn(blocks.astype(float), axes=(2, 3), norm="ortho")
    np.testing.assert_allclose(block_dct(plane, top, left), expected, atol=1e-3)
