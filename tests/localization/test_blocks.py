import numpy as np
import pytest
from scipy.fft import dctn
from skimage import data

from forensics.localization import block_texture
from forensics.localization.blocks import NAMES, measure_blocks
from forensics.localization.quantisation import COARSE


def plain_spectra(plane):
    rows, columns = (side // 8 for side in plane.shape)
    blocks = plane[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8).swapaxes(1, 2)
    return dctn(blocks, axes=(2, 3), norm="ortho").reshape(rows, columns, 64)


def test_the_kernel_agrees_with_its_plain_twin(shoot):
    pixels = shoot(0, size=(75, 100))
    textures, coarse = block_texture.block_textures(pixels)
    found = dict(zip(block_texture.NAMES, textures, strict=True))
    luma = pixels @ (0.299, 0.587, 0.114) - 128
    radii = np.hypot(*np.indices((8, 8))).ravel()
    ring, close = (radii >= 3.7) & (radii < 5), {"atol": 2e-3, "rtol": 1e-3}
    np.testing.assert_allclose(coarse.transpose(1, 2, 0), plain_spectra(luma)[..., COARSE], **close)
    np.testing.assert_allclose(found["luma3"], abs(plain_spectra(luma))[..., ring].mean(2), **close)
    astride = abs(plain_spectra(np.pad(luma, 4, "symmetric")))[..., ring].mean(2)
    around = (astride[1:, 1:] + astride[1:, :-1] + astride[:-1, 1:] + astride[:-1, :-1]) / 4
    np.testing.assert_allclose(found["astride3"], around, **close)
    padded = np.pad(luma, 1, "symmetric")
    curves = padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2] - 4 * luma
    peaks = abs(curves)[:72, :96].reshape(9, 8, 12, 8).max(axis=(1, 3))
    np.testing.assert_allclose(found["peak"], peaks, **close)


@pytest.mark.parametrize(("first", "last"), [(92, 85), (80, 95)])
def test_blocks_that_missed_the_first_save_have_the_higher_odds(save, first, last):
    photo = data.coffee()
    forged = save(photo, first)
    forged[:160, :256] = photo[:160, :256]
    odds = measure_blocks(save(forged, last))[NAMES.index("odds_far")]
    assert odds[:16, :28].mean() > 0.5 and odds[26:].mean() < -0.5
