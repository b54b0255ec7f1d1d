import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn

from forensics.localization import block_grid
from forensics.localization.fusion import CONVINCING, weigh


def chance(reading):
    return weigh({"block_grid": reading})["block_grid"]


def test_a_pasted_jpeg_keeps_its_own_grid(shoot, save, overlap, disc):
    disc = disc.repeat(2, axis=0).repeat(2, axis=1)
    photo, donor = shoot(1, size=disc.shape), shoot(2, camera=1, size=disc.shape)
    photo[disc] = np.roll(save(donor, 85), (3, 5), axis=(0, 1))[disc]
    reading = block_grid.examine(photo)
    assert "5 px across and 3 px down" in reading.claim
    assert overlap(reading.region, disc) > 0.4
    assert chance(reading) > CONVINCING


@pytest.mark.parametrize("later_saves", [(), (95,)])
def test_a_cropped_photo_is_not_suspect(shoot, save, later_saves):
    cropped = np.ascontiguousarray(save(shoot(1), 80)[3:, 5:])
    assert chance(block_grid.examine(save(cropped, *later_saves))) < 0.1


def test_zero_counts_match_a_dct_of_every_window():
    band = np.random.default_rng(0).normal(100, 1.5, (23, 31)).astype(np.float32)
    zeros = np.zeros((8, 24), np.float32)
    block_grid._add_fine_zeros(band, zeros)
    fine = dctn(sliding_window_view(band, (8, 8)), axes=(2, 3), norm="ortho")[..., 3:, 3:]
    expected = np.maximum(0, 1 - fine**2).sum(axis=(2, 3)).reshape(2, 8, 24).sum(axis=0)
    np.testing.assert_allclose(zeros, expected, atol=0.01)
