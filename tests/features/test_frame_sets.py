import numpy as np
import pytest

from forensics.features import extract, lattice
from forensics.kernels.opencv import cv2
from forensics.photos.tiles import tile_origins
from forensics.sample.cameras import CAMERAS, decode
from forensics.sample.scenes import draw_scene


def noisy(seed, dots=None, side=512):
    """Grey noise. At `dots` in each 16 px square it is weak and bright, as at a focus pixel."""
    noise = np.random.default_rng(seed).normal(0, 4, (side, side))
    if dots:
        noise[dots[0] :: 16, dots[1] :: 16] *= 0.3
        noise[dots[0] :: 16, dots[1] :: 16] += 5
    return np.dstack([np.rint(120 + noise).astype(np.uint8)] * 3)


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def test_folding_matches_its_formula():
    detail = np.random.default_rng(0).normal(size=(129, 193)).astype(np.float32)
    here, right, below, beyond = detail[:-1, :-1], detail[:-1, 1:], detail[1:, :-1], detail[1:, 1:]
    sums = [here + right, here + below, here + right + below + beyond]
    signals = np.array([here, *np.abs(sums), abs(here + beyond) - abs(right + below)])
    plain = signals.reshape(5, 2, 64, 3, 64).sum(axis=(1, 3))
    np.testing.assert_allclose(lattice.folded(detail), plain, atol=1e-4)


def test_a_faint_lattice_is_found_where_it_lies():
    first, second, moved, none = (
        extract(noisy(seed, dots), "lattice:pattern")[:256]
        for seed, dots in enumerate([(3, 5), (3, 5), (9, 12), None])
    )
    assert divmod(first.argmax(), 16) == (3, 5)
    assert likeness(first, second) > 0.8
    assert max(likeness(first, moved), likeness(first, none)) < 0.2


@pytest.mark.parametrize("pose", range(8))
def test_a_pose_is_the_lattice_of_the_turned_picture(pose):
    pixels = noisy(0, (3, 5))
    turned = np.rot90(pixels, pose % 4)
    turned = turned[:, ::-1] if pose >= 4 else turned
    posed = lattice.poses(extract(pixels, "lattice")[None])[pose, 0]
    assert likeness(posed, extract(turned, "lattice")) > 0.97


def test_a_crop_off_the_jpeg_grid_keeps_its_lattice():
    rng = np.random.default_rng(0)
    photo = decode(CAMERAS[0].shoot(draw_scene((528, 528), rng), rng))
    whole, crop = (extract(pixels, "lattice") for pixels in (photo, photo[11:, 13:]))
    assert likeness(whole, crop) > 0.9


def test_grain_follows_smoothing_and_not_the_pose():
    pixels = noisy(0, side=256)
    plain, turned, smooth = (
        extract(each, "grain")
        for each in (pixels, np.rot90(pixels), cv2.GaussianBlur(pixels, (0, 0), 0.7))
    )
    assert np.linalg.norm(plain - smooth) > 10 * np.linalg.norm(plain - turned)


def test_noise_is_measured_against_brightness():
    pixels = np.hstack([noisy(0, side=256) - 60, (noisy(1, side=256) - 100) * 2 + 150])
    finest = extract(pixels, "grain:levels")[-6:]
    assert finest[4] - finest[1] == pytest.approx(np.log(2), abs=0.1)


def test_pooled_traces_are_the_mean_of_the_tiles():
    pixels = noisy(0, side=600)
    tiles = [pixels[y : y + 256, x : x + 256] for y, x in tile_origins(pixels, 256, 8)]
    mean = np.mean([extract(tile, "traces:statistics") for tile in tiles], axis=0)
    np.testing.assert_allclose(extract(pixels, "pooled_traces:statistics"), mean, atol=1e-5)
    assert extract(pixels, "pooled_traces")[0] == 4


@pytest.mark.parametrize("name", ["lattice", "grain", "pooled_traces"])
@pytest.mark.parametrize("shape", [(64, 64), (64, 700), (75, 130)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_small_and_blank_pictures_give_finite_values(name, shape, level):
    assert np.isfinite(extract(np.full((*shape, 3), level, np.uint8), name)).all()
