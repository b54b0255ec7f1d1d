import numpy as np
import pytest

from forensics.localization import fusion
from forensics.localization.cues import CUES
from forensics.localization.reading import Reading
from forensics.localization.regions import spanning
from forensics.localization.snapping import snap


def box(left, right):
    region = np.zeros((64, 128), np.float32)
    region[16:48, left:right] = 1
    return region


@pytest.mark.parametrize("cue", CUES)
def test_more_strength_is_more_suspect(cue):
    weak, strong = (fusion.weigh({cue: Reading(size, region=box(0, 9))})[cue] for size in (1, 1e4))
    assert weak < 0.1 < 0.9 < strong


def test_jpeg_history_settles_which_of_two_matches_is_the_copy():
    copy = Reading(500, {"lean": 0.1}, region=box(8, 40), twin=box(80, 112))
    assert fusion.tell_copy_from_source(copy, Reading()).region is copy.region
    assert fusion.tell_copy_from_source(copy, Reading(odds=3 * box(80, 112))).region is copy.twin


def test_convincing_cues_add_their_regions_and_weak_ones_do_not():
    regions = {"seams": box(4, 30), "copy_move": box(50, 76), "noise": box(96, 122)}
    readings = {name: Reading(region=region, slack=1) for name, region in regions.items()}
    chances = {"seams": 0.9, "copy_move": 0.6, "noise": 0.4}
    mask = fusion.draw_mask(readings, chances, np.zeros((64, 128, 3), np.uint8), 1)
    assert mask[32, [17, 63, 109]].tolist() == [True, True, False]


def test_snapping_moves_an_outline_onto_the_edge(overlap):
    thing = box(40, 90) > 0
    pixels = np.where(thing[..., None], np.uint8([200, 60, 60]), np.uint8(90))
    rough = np.roll(thing, (3, -4), axis=(0, 1))
    assert overlap(rough, thing) < 0.75
    assert overlap(snap(rough, pixels, 6), thing) > 0.88


def test_cells_keep_their_place_when_part_cells_are_left_over():
    cells = np.zeros((4, 4))
    cells[2, 1] = 1
    spread = spanning(cells, 16, (80, 72), origin=(8, 0))
    assert np.argwhere(spread > 0.5).mean(axis=0) * 8 + 4 == pytest.approx((48, 24))
