import numpy as np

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
