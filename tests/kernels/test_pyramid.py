import numpy as np
import pytest
import pywt

from forensics.kernels.pyramid import Pyramid
from forensics.kernels.residual import sweep_noise
from tests.features import plain
from tests.features.patterns import pattern


def test_every_discrete_wavelet_matches_pywavelets():
    pixels = pattern("noise", 65, 100)
    for name in pywt.wavelist(kind="discrete"):
        pyramid = Pyramid(pixels, name, keep=True)
        list(pyramid.sweep(1))
        _, details = plain.decompose(pixels[..., 1], name)
        for level, expected in zip(pyramid.levels[1:], details, strict=True):
            bands = level.bands[1:, : level.height, : level.width]
            np.testing.assert_allclose(bands, expected, rtol=1e-5, atol=0.005, err_msg=name)


def test_details_of_a_flat_photo_are_exactly_zero():
    pyramid = Pyramid(pattern("white", 64, 64), "db8", keep=True)
    list(pyramid.sweep(0))
    for level in pyramid.levels[1:]:
        assert not level.bands[1:, : level.height, : level.width].any()


@pytest.mark.parametrize("name", ["haar", "bior3.5", "db8"])
@pytest.mark.parametrize(("height", "width"), [(64, 64), (8301, 65)])
def test_noise_is_the_photo_minus_its_denoised_self(name, height, width):
    pixels = pattern("scene", height, width)
    pyramid = Pyramid(pixels, name)
    ring = pyramid.levels[0].bands[0]
    strips = [ring[np.mod(rows, len(ring)), :width] for rows in sweep_noise(pyramid, 2, 5.1)]
    error = np.abs(np.concatenate(strips) - plain.noise(pixels[..., 2], 5.1, name))
    # A coefficient within rounding of the threshold may fall on either side of it.
    assert np.quantile(error, 0.99) < 1e-3
