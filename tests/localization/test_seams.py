import numpy as np
import pytest
from scipy import ndimage

from forensics.localization import seams
from forensics.localization.outlines import enclosed_by


def test_a_cut_edge_is_outlined(shoot, overlap, disc):
    photo = shoot(1)
    photo[disc] = shoot(2)[::-1][disc]
    reading = seams.examine(photo)
    assert reading.strength > 100
    assert overlap(reading.region, disc) > 0.95


def test_edges_seen_through_a_lens_are_not_seams(shoot):
    assert not seams.examine(shoot(1)).region.any()


def test_a_plain_frame_is_not_a_seam(shoot):
    framed = np.pad(shoot(1), ((30, 30), (20, 20), (0, 0)))
    assert not seams.examine(framed).region.any()


def test_gaps_in_a_seam_are_bridged(overlap, disc):
    angles = np.radians([angle for angle in np.arange(0, 360, 0.5) if angle % 90 > 20])
    y, x = (185 + 58 * np.sin(angles)).astype(int), (270 + 58 * np.cos(angles)).astype(int)
    region, guessed = enclosed_by(y, x, disc.shape)
    assert overlap(region, disc) > 0.9
    assert 0.1 < guessed < 0.3


def test_two_seams_from_border_to_border_enclose_the_strip_between():
    y, x = np.tile(np.arange(100), 2), np.repeat([60, 100], 100)
    region, _ = enclosed_by(y, x, (100, 200))
    assert region[:, 62:98].all()
    assert not region[:, :58].any()
    assert not region[:, 102:].any()


@pytest.mark.parametrize("levels", [2, 20, 256])
def test_hardness_is_a_step_over_the_steps_beside_it(levels):
    pixels = np.random.default_rng(0).integers(levels, size=(67, 91, 3), dtype=np.uint8)
    pixels *= 255 if levels == 2 else 1
    upright, level = seams.hardness(pixels)
    for found, plane in ((level, pixels), (upright.T, pixels.swapaxes(0, 1))):
        steps = np.rint(np.abs(np.diff(plane.astype(int), axis=0)).sum(axis=2) / 2).clip(0, 255)
        padded = np.pad(steps, ((2, 2), (0, 0)))
        beside = np.max([padded[at:][: len(steps)] for at in (0, 1, 3, 4)], axis=0)
        assert np.array_equal(
            found[1:], np.rint(16 * steps / (beside + 3).clip(0, 255)).clip(0, 255)
        )


def test_pieces_are_the_connected_parts():
    marked = np.random.default_rng(0).random((40, 50)) < 0.55
    expected = ndimage.label(marked)[0][marked]
    pieces = seams._pieces(np.flatnonzero(marked), 50)
    assert np.array_equal(np.unique(pieces, return_inverse=True)[1] + 1, expected)
