import numpy as np
import pytest

from forensics.kernels.opencv import cv2
from forensics.localization import copy_move, placements
from forensics.localization.fusion import CONVINCING, weigh


def chance(reading):
    return weigh({"copy_move": reading})["copy_move"]


@pytest.mark.parametrize(
    ("angle", "scale", "flip", "manner"),
    [
        (0, 1, 1, "plain"),
        (0, 1, -1, "mirrored"),
        (70, 1, 1, "turned"),
        (0, 1.25, 1, "scaled"),
        (25, 1.2, -1, "mirrored, turned, scaled"),
    ],
)
def test_a_copy_is_found_and_named(shoot, save, overlap, disc, angle, scale, flip, manner):
    photo = shoot(3)
    warp = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * (flip, 1)
    affine = np.column_stack([warp, (270, 185) - warp @ (91, 190)])
    photo[disc] = cv2.warpAffine(photo, affine, (384, 256), flags=cv2.INTER_CUBIC)[disc]
    reading = copy_move.examine(save(photo, 85))
    assert chance(reading) > CONVINCING
    assert max(overlap(reading.region, disc), overlap(reading.twin, disc)) > 0.7
    assert f"a {manner} copy" in reading.claim


def test_things_that_are_alike_but_not_equal_are_not_copies(save):
    rng = np.random.default_rng(0)
    bricks = np.tile(rng.uniform(0, 255, (24, 24)), (10, 14)) + rng.normal(0, 15, (240, 336))
    wall = np.dstack([cv2.GaussianBlur(bricks, (0, 0), 1.2).astype(np.uint8)] * 3)
    reading = copy_move.examine(save(wall, 90))
    assert reading.region.any()
    assert chance(reading) < CONVINCING


def test_partners_match_a_plain_search():
    rng = np.random.default_rng(0)
    even, odd = rng.uniform(-0.5, 0.5, (2, 40, 300)).astype(np.float32)
    places = (rng.uniform(0, 60, (300, 2)) @ (1, 1j)).astype(np.complex64)
    partners, doubts = np.empty(40, np.int64), np.empty(40, np.float32)
    placements._pick_partners(even, odd, places[:40], places, partners, doubts)

    likeness = even + np.abs(odd)
    likeness[np.abs(places[:40, None] - places) < placements.NEAREST_COPY] = 0
    runner_up, best = np.sort(likeness, axis=1)[:, -2:].T
    np.testing.assert_array_equal(partners, likeness.argmax(axis=1))
    np.testing.assert_allclose(doubts, (1.001 - best) / (1.001 - runner_up), rtol=1e-3)
