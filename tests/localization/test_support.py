import numpy as np
import pytest

from forensics.localization.cues import CUES, OURS
from forensics.localization.excuses import excuse
from forensics.localization.locate import locate
from forensics.localization.reading import Reading
from forensics.localization.support import supported
from forensics.sample.splices import make_forgery
from forensics.threads import using_threads

LEFT = np.repeat([[1.0, 0.0]], 8, axis=0).repeat(8, axis=1)


def weighed(name, lead, **others):
    readings = dict.fromkeys(OURS, Reading()) | others | {name: lead}
    return CUES[name].chance(supported(readings)[name])


def test_a_short_seam_convinces_only_if_the_network_suspects_the_same_side():
    seam = Reading(90, {"hardness": 0.5}, LEFT)
    assert weighed("seams", seam, patchwork=Reading(odds=3 * LEFT)) > 0.5
    assert weighed("seams", seam, patchwork=Reading(odds=-3 * LEFT)) < 0.1


def test_a_long_cut_convinces_by_itself():
    assert weighed("seams", Reading(700, {"hardness": 1.2}, LEFT)) > 0.9


def test_a_likeness_that_the_closer_check_rejects_is_no_copy():
    likeness = Reading(400, {}, LEFT, twin=1 - LEFT)
    assert weighed("copy_move", likeness, twins=Reading(500, {}, LEFT)) > 0.9
    assert weighed("copy_move", likeness, twins=Reading(10, {}, LEFT)) < 0.3
    elsewhere = weighed("copy_move", likeness, twins=Reading(500, {}, 1 - LEFT))
    assert elsewhere < weighed("copy_move", likeness, twins=Reading(500, {}, LEFT)) - 0.2


@pytest.mark.parametrize(
    ("side", "contrast", "support", "is_excused"),
    [(2000, 1, 1, True), (300, 1, 1, False), (2000, 3, 1, False), (2000, 1, 6, False)],
)
def test_a_faint_jpeg_lead_is_excused_if_wide_and_alone(side, contrast, support, is_excused):
    lead = Reading(5000, {"contrast": contrast, "support": support}, LEFT)
    assert bool(excuse("jpeg_history", lead, np.empty((side, side, 3), np.uint8))) == is_excused


def test_cues_side_by_side_find_what_they_find_in_turn():
    pixels = make_forgery((256, 384), np.random.default_rng(0)).forged
    with using_threads(3):
        together = locate(pixels)
    alone = locate(pixels)
    assert together.cues == alone.cues and np.array_equal(together.heatmap, alone.heatmap)
