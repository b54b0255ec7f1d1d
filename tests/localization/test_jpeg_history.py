import io

import numpy as np
import pytest
from PIL import Image

from forensics.jpeg import earlier_tables as quantisation
from forensics.jpeg.earlier_tables import CEILING, CONTEXTS, FREQUENCIES
from forensics.localization import jpeg_history
from forensics.localization.fusion import CONVINCING, weigh
from forensics.sample.cameras import encode


def chance(reading):
    return weigh({"jpeg_history": reading})["jpeg_history"]


@pytest.mark.parametrize("later_saves", [(), (90,), (88, 96)])
@pytest.mark.parametrize("crop", [np.s_[:], np.s_[3:, 5:]], ids=["whole", "cropped"])
def test_a_paste_lacks_the_hosts_first_save(shoot, save, overlap, disc, later_saves, crop):
    photo = save(shoot(1, camera=1), 70)
    photo[disc] = shoot(2, camera=1)[disc]
    reading = jpeg_history.examine(save(photo, *later_saves)[crop])
    assert chance(reading) > CONVINCING
    assert overlap(reading.region, disc[crop]) > 0.7


@pytest.mark.parametrize("saves", [(), (75,), (70, 90), (90, 70), (80, 85, 95)])
def test_saving_alone_is_not_suspect(shoot, save, saves):
    assert chance(jpeg_history.examine(save(shoot(1), *saves))) < 0.1


@pytest.mark.parametrize("quality", [50, 75, 93])
def test_standard_tables_are_libjpegs(quality):
    jpeg = encode(np.zeros((8, 8, 3), np.uint8), quality=quality)
    table = np.minimum(Image.open(io.BytesIO(jpeg)).quantization[0], quantisation.LARGEST_STEP)
    assert table.tolist() in quantisation.STANDARD_TABLES.tolist()


def test_an_earlier_step_is_recovered_from_under_a_later_one():
    coefficients = np.random.default_rng(0).laplace(0, 15, 3000)
    magnitudes = np.abs(np.rint(np.rint(coefficients / 11) * 11 / 4) * 4).astype(int)
    counts = np.zeros((FREQUENCIES, 2, CONTEXTS, CEILING + 1), np.float32)
    counts[1, 0, 3] = np.bincount(np.minimum(magnitudes, CEILING), minlength=CEILING + 1)
    fits = quantisation.fit_steps(counts, np.full(FREQUENCIES, 4))
    assert fits.gains[1].argmax() + 1 == 11
    odds = fits.surprise(np.full(FREQUENCIES, 11))[1, 0, 3]
    assert odds[12] < 0 < odds[4]


def test_fitting_matches_a_plain_sum():
    shape = (FREQUENCIES, 2, CONTEXTS, CEILING + 1)
    counts = np.random.default_rng(0).poisson(0.1, shape).astype(np.float32)
    fits = quantisation.fit_steps(counts, np.full(FREQUENCIES, 5))
    chances = quantisation._log_chances(5)[:, np.rint(np.arange(CEILING) / 5).astype(int)]
    likelihoods = np.einsum("kcm,kmse->cse", counts[9, ..., :CEILING], chances)
    best = likelihoods.max(axis=1).sum(axis=0)
    np.testing.assert_allclose(fits.gains[9], best - best[0], atol=0.01)


def test_counting_and_adding_up_match_plain_indexing():
    rng = np.random.default_rng(0)
    magnitudes = rng.integers(0, CEILING + 1, (5, 7, FREQUENCIES), np.uint8)
    contexts = rng.integers(0, 2 * CONTEXTS, magnitudes.shape, np.uint8)
    cells = np.arange(FREQUENCIES), contexts, magnitudes
    counts, expected = np.zeros((2, FREQUENCIES, 2 * CONTEXTS, CEILING + 1), np.float32)
    jpeg_history._count(magnitudes, contexts, counts)
    np.add.at(expected, cells, 1)
    np.testing.assert_array_equal(counts, expected)
    totals = np.zeros((5, 7), np.float32)
    jpeg_history._add_up(magnitudes, contexts, counts, totals)
    np.testing.assert_array_equal(totals, counts[cells].sum(axis=2))
