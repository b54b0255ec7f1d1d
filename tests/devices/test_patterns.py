import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, uniform_filter

from forensics.devices.alignment import Aligner
from forensics.devices.digest import Digest, likeness
from forensics.devices.evidence import Agreements, threshold
from forensics.devices.noise import weighted_detail
from forensics.devices.pattern import Pattern
from forensics.devices.residual import residual_of
from tests.devices.phones import SIZE, gains, shot


def levels(seed, shape):
    return np.random.default_rng(seed).integers(-3, 4, shape, np.int8)


def agreement(first, second):
    return residual_of(first).full.agreement(residual_of(second).full)


@pytest.mark.parametrize("shape", [(64, 64), (70, 131)])
def test_packing_keeps_every_level_and_cuts_and_pads_about_the_centre(shape):
    given = levels(0, shape)
    assert (Pattern.of(given).levels() == given).all()
    laid = Pattern.of(given, (shape[0] - 8, shape[1] + 70)).levels()
    assert (laid == np.pad(given[4:-4], ((0, 0), (35, 35)))).all()


@pytest.mark.parametrize("by", [(0, 1), (1, 0), (-2, 2), (2, -1)])
def test_a_shift_of_the_bits_moves_the_levels(by):
    given = levels(1, (40, 150))
    moved = Pattern.of(given).shifted(*by).levels()
    assert (moved == np.roll(given, by, (0, 1)))[4:-4, 4:-4].all()


def test_counting_bits_gives_the_plain_statistic():
    first, second = levels(2, (1024, 200)), levels(3, (1024, 200))
    sums = (first.astype(int) * second).reshape(256, -1).sum(axis=1)
    plain = sums.mean() / sums.std() * 16 * np.sqrt(1 - 0.6 / 4) / (1 + 5.3 / 256)
    assert Pattern.of(first).agreement(Pattern.of(second)) == pytest.approx(plain, rel=1e-4)


def test_banded_weighting_equals_the_plain_formula():
    luma = (shot(0, 0)[..., 0] * 1.3).clip(0, 255).astype(np.uint8)
    smooth = gaussian_filter(luma.astype(float), 1, mode="mirror", radius=3)
    variance = uniform_filter((luma - smooth) ** 2, 9, mode="mirror")
    plain = (luma - smooth) * np.sqrt(smooth) * np.minimum(255 - smooth, 10) / (variance + 4)
    assert weighted_detail(luma)[4:-4, 4:-4] == pytest.approx(plain[4:-4, 4:-4], abs=0.05)


def test_a_digests_likeness_is_the_plain_correlation_at_the_better_turn():
    residuals = [residual_of(each) for each in (shot(0, 0), shot(0, 1)[::-1, ::-1], shot(1, 0))]
    bits = np.stack([Digest.of(each).bits for each in residuals])
    signs, used = np.unpackbits(bits.view(np.uint8), axis=2, bitorder="little").swapaxes(0, 1)
    values = used * (1 - 2 * signs.astype(np.float32))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    plain = np.maximum(values @ values.T, values[:, ::-1] @ values.T)
    found = likeness(bits, bits)
    assert found == pytest.approx(plain * np.sqrt(values.shape[1] / 1.5), rel=0.01, abs=0.05)
    assert found[0, 1] > 5 * abs(found[0, 2])


def test_unrelated_photos_agree_as_a_standard_normal_does():
    patterns = [residual_of(shot(sensor, 0)).full for sensor in range(30)]
    found = [a.agreement(b) for at, a in enumerate(patterns) for b in patterns[:at]]
    assert abs(np.mean(found)) < 0.2 and 0.8 < np.std(found) < 1.1


def _stamp():
    stamp = np.zeros(SIZE)
    stamp[250:262, 100:300] = 60 * gains(9)[250:262, 100:300]
    return stamp


@pytest.mark.parametrize(
    "shared",
    [3 * np.tile(gains(9)[:8, :16], (36, 24)), 3 * gains(9)[:1], 3 * gains(9)[:, :1], _stamp()],
    ids=["periodic", "columns", "rows", "date stamp"],
)
def test_what_a_model_shares_makes_no_match(shared):
    assert agreement(shot(0, 0, added=shared), shot(1, 0, added=shared)) < 4
    assert agreement(shot(0, 0, added=shared), shot(0, 1, added=shared)) > 10


def test_a_blank_photo_agrees_with_nothing():
    blank = residual_of(np.full((64, 64, 3), 200, np.uint8))
    assert Aligner(blank).best(blank)[0] == Aligner(blank).best(residual_of(shot(0, 0)))[0] == 0


def test_fine_grain_alone_counts_for_less_than_a_pattern_seen_at_both_scales():
    limit = threshold(0.001, 100)
    assert Agreements(7, 0.5, 0).score(pairs=8) < limit < Agreements(5, 4, 0).score(pairs=8)


def test_the_threshold_keeps_its_rate_as_the_search_grows():
    rng = np.random.default_rng(0)
    best = rng.standard_normal((500, 20_000), np.float32).max(axis=1)
    assert (best > threshold(0.01, 20_000)).mean() < 0.025 < (best > threshold(0.01, 4)).mean()
