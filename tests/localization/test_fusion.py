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
    measures = {"chances": 9.0}
    weak, strong = (CUES[cue].chance(Reading(size, measures, box(0, 9))) for size in (1, 1e6))
    assert weak < 0.1 < 0.9 < strong


@pytest.mark.parametrize("witness", ["jpeg_history", "patchwork"])
def test_other_cues_settle_which_of_two_matches_is_the_copy(witness):
    copy = Reading(500, {"lean": 0.1}, region=box(8, 40), twin=box(80, 112))
    silent = {"jpeg_history": Reading(), "patchwork": Reading()}
    assert fusion.tell_copy_from_source(copy, silent).region is copy.region
    told = fusion.tell_copy_from_source(copy, silent | {witness: Reading(odds=3 * box(80, 112))})
    assert told.region is copy.twin


@pytest.mark.parametrize(("lean", "ends"), [(0.01, [True, True]), (0.5, [True, False])])
def test_both_ends_of_a_copy_are_marked_unless_one_is_clearly_the_copy(lean, ends):
    copy = Reading(500, {"lean": lean}, region=box(8, 40), twin=box(80, 112), slack=1)
    mask = fusion.draw_mask({"twins": copy}, {"twins": 0.9}, np.zeros((64, 128, 3), np.uint8), 1)
    assert mask[32, [24, 96]].tolist() == ends


def test_convincing_cues_add_their_regions_and_weak_ones_do_not():
    regions = {"seams": box(4, 30), "copy_move": box(50, 76), "twins": box(96, 122)}
    readings = {name: Reading(region=region, slack=1) for name, region in regions.items()}
    chances = {"seams": 0.9, "copy_move": 0.6, "twins": 0.4}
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
