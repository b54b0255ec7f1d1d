import itertools

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import norm

from forensics.features import extract
from forensics.features.traces import PARTS, SIZE, colour_steps, pattern, statistics
from forensics.features.traces.restoration import restore
from forensics.jpeg import last_table as quantisation
from forensics.photos.variants import make_variants
from forensics.sample.cameras import decode, encode

# Not symmetric, so that a transposed table is a different one.
TABLE = np.add.outer(np.arange(8), 2 * np.arange(8)) // 2 + 3


@pytest.fixture(scope="module")
def photo():
    rng = np.random.default_rng(0)
    grey, colour = rng.normal(0, 45, (256, 256, 1)), rng.normal(0, 25, (256, 256, 3))
    scene = 128 + gaussian_filter(grey + colour, (0.7, 0.7, 0))
    tables = [TABLE.ravel().tolist()] * 2
    return decode(encode(scene.astype(np.uint8), qtables=tables, subsampling="4:2:2"))


@pytest.fixture
def coefficients():
    return np.random.default_rng(1).laplace(0.3, 3, (50, 64)).astype(np.float32)


def altered(pixels, variant):
    return next(make_variants(pixels, [variant]))[2]


def assert_table_is(pixels, expected):
    steps, margins = extract(pixels, "traces:table").reshape(2, 8, 8)
    sure = margins > 10
    assert sure.sum() >= 30
    np.testing.assert_array_equal(steps[sure], expected[sure])


def test_step_scores_match_their_formula(coefficients):
    steps, strays = quantisation.STEPS[1:], quantisation.STRAYS
    expected = np.zeros((64, len(quantisation.STEPS)))
    for (_, frequency), value in np.ndenumerate(np.abs(coefficients)):
        if frequency and value >= quantisation.SMALLEST:
            centre = (np.floor(value * 4) + 0.5) / 4
            misses = np.minimum(centre % steps, -centre % steps)
            density = steps * norm.pdf(misses, scale=quantisation.ROUNDING)
            expected[frequency, 1:] += np.log(strays + (1 - strays) * density)
    scores = quantisation.step_scores(coefficients, quantisation.log_ratios())
    np.testing.assert_allclose(scores, expected, atol=1e-3)


def test_clipped_pixels_match_a_count_in_rgb():
    rgb = np.random.default_rng(2).choice([0, 1, 90, 254, 255], (16, 24, 3))
    luma = rgb @ [0.299, 0.587, 0.114]
    planes = np.float32([luma, (rgb[..., 2] - luma) / 1.772, (rgb[..., 0] - luma) / 1.402])
    expected = np.isin(rgb[..., :2], [0, 255]).any(axis=2).reshape(2, 8, 3, 8).sum(axis=(1, 3))
    np.testing.assert_array_equal(quantisation.clipped_pixels(planes), expected)


def test_biases_match_their_formula(coefficients):
    clipped = np.clip(coefficients / (np.abs(coefficients).mean(axis=0) + 0.1), -1, 1)
    expected = clipped.sum(axis=0) / np.sqrt((clipped**2).sum(axis=0) + 1)
    np.testing.assert_allclose(pattern.biases(coefficients), [0, *expected[1:]], atol=1e-4)


def test_shares_below_match_their_formula(coefficients):
    expected = [(np.abs(coefficients) < limit).mean(axis=0) for limit in statistics.LIMITS]
    np.testing.assert_allclose(statistics.shares_below(coefficients), expected, atol=1e-6)


def test_step_runs_match_a_plain_count():
    def name(run):
        negated = tuple(-step for step in run)
        return min(run, run[::-1], negated, negated[::-1])

    plane = np.random.default_rng(3).normal(0, 1, (30, 20)).astype(np.float32)
    steps = np.clip(np.rint(colour_steps.GAIN * np.diff(plane, axis=0)), -2, 2)
    counts = dict.fromkeys(sorted(map(name, itertools.product(range(-2, 3), repeat=4))), 0)
    for y, x in np.ndindex(len(steps) - 3, 20):
        counts[name(tuple(steps[y : y + 4, x]))] += 1
    shares = np.array(list(counts.values())) / sum(counts.values())
    np.testing.assert_allclose(colour_steps.step_runs(plane), np.sqrt(shares))


@pytest.mark.parametrize(
    "variant",
    [
        "original",
        "shift3",
        "fliph",
        "gamma0.8",
        "gamma1.35",
        "resize1.5+shift1",
        "resize2.0+shift5",
    ],
)
def test_the_table_is_read_through(photo, variant):
    assert_table_is(altered(photo, variant), TABLE)


def test_a_quarter_turn_transposes_the_table(photo):
    assert_table_is(np.rot90(photo), TABLE.T)


def test_clipped_blocks_do_not_spoil_the_table(photo):
    scene = np.float32(photo)
    scene[:120] = (scene[:120] - 128) * 8 + 200
    saved = encode(np.uint8(np.clip(scene, 0, 255)), qtables=[(2 * TABLE).ravel().tolist()] * 2)
    steps, margins = extract(decode(saved), "traces:table").reshape(2, 8, 8)
    assert set(steps[margins > 10] / TABLE[margins > 10]) == {2}


@pytest.mark.parametrize(
    ("variant", "gamma", "enlargement"),
    [("original", 1, 1), ("jpeg70", 1, 1), ("gamma1.2", 1.2, 1), ("resize1.5+gamma0.8", 0.8, 1.5)],
)
def test_restoration_undoes_only_what_was_done(photo, variant, gamma, enlargement):
    tile = restore(altered(photo, variant))
    assert (tile.gamma, tile.enlargement) == (gamma, enlargement)


@pytest.mark.parametrize("variant", ["rotate90", "rotate180", "fliph"])
def test_a_turn_keeps_the_statistics_and_poses_the_pattern(photo, variant):
    before, after = extract(photo, "traces"), extract(altered(photo, variant), "traces")
    np.testing.assert_allclose(after[PARTS["statistics"]], before[PARTS["statistics"]], atol=0.1)
    posed = pattern.poses(before[None, PARTS["pattern"]])[:, 0]
    misses = np.abs(posed - after[PARTS["pattern"]]).reshape(8, -1, 64)
    # Subsampled down, a 4:2:2 plane has no grid of its own; luma and its true sampling do.
    assert np.sort(misses.max(axis=2), axis=1)[:, :3].max(axis=1).min() < 0.01


@pytest.mark.parametrize("shape", [(64, 64), (71, 64), (64, 700), (135, 129)])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256), (100, 102)])
def test_any_picture_gives_finite_values(shape, levels):
    pixels = np.random.default_rng(4).integers(*levels, (*shape, 3)).astype(np.uint8)
    values = extract(pixels, "traces")
    assert values.shape == (SIZE,)
    assert np.isfinite(values).all()


def test_the_blocks_of_a_covariance_are_its_mean_over_the_poses():
    rows = np.random.default_rng(0).normal(size=(30, pattern.SIZE))
    expected = np.mean([posed.T @ posed for posed in pattern.poses(rows)], axis=0)
    for entries, block in pattern.unposed_blocks(rows.T @ rows):
        expected[np.ix_(entries, entries)] -= block
    assert np.allclose(expected, 0)
