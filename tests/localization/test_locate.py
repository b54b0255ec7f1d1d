import numpy as np
import pytest

from forensics.localization import locate as locate_module
from forensics.localization.cues import SUMMARY_NAMES, summarise
from forensics.localization.locate import locate
from forensics.sample.splices import make_forgery


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("copy_move", [False, True])
def test_a_forgery_is_located_and_its_host_is_cleared(save, overlap, seed, copy_move):
    forgery = make_forgery((256, 384), np.random.default_rng(seed), copy_move=copy_move)
    forged, host = locate(save(forgery.forged, 92)), locate(save(forgery.host, 92))
    assert forged.verdict == "spliced"
    assert overlap(forged.mask, forgery.mask) > 0.6
    assert forged.heatmap[forgery.mask].mean() > 3 * forged.heatmap[~forgery.mask].mean()
    assert "of the photo" in forged.evidence[0]
    assert host.verdict == "authentic"
    assert "does not prove" in host.evidence[-1]


def test_the_same_pixels_give_the_same_finding():
    pixels = make_forgery((256, 384), np.random.default_rng(4), copy_move=True).forged
    first, second = locate(pixels), locate(np.asfortranarray(pixels))
    assert (first.score, first.evidence) == (second.score, second.evidence)
    np.testing.assert_array_equal(first.heatmap, second.heatmap)
    np.testing.assert_array_equal(first.mask, second.mask)


def test_a_photo_larger_than_the_canvas_gets_full_size_maps(monkeypatch, overlap):
    monkeypatch.setattr(locate_module, "_CANVAS_PIXELS", 40_000)
    forgery = make_forgery((301, 403), np.random.default_rng(0))
    finding = locate(forgery.forged)
    assert finding.heatmap.shape == finding.mask.shape == (301, 403)
    assert overlap(finding.mask, forgery.mask) > 0.7


@pytest.mark.parametrize(("shape", "reason"), [((80, 90), "flat"), ((63, 90), "too small")])
def test_a_photo_with_nothing_to_examine_is_inconclusive_with_a_reason(shape, reason):
    finding = locate(np.full((*shape, 3), 128, np.uint8))
    assert finding.verdict == "inconclusive"
    assert reason in finding.evidence[0]
    assert finding.mask.shape == shape
    assert not finding.mask.any()


@pytest.mark.parametrize("size", [(64, 64), (65, 71), (64, 900), (900, 64)])
@pytest.mark.parametrize("colours", [[0, 1, 2], [1, 1, 1]], ids=["colour", "grey"])
def test_small_narrow_and_grey_photos_get_an_answer(shoot, size, colours):
    finding = locate(shoot(0, size=size)[..., colours])
    assert finding.verdict == "authentic"
    assert (finding.heatmap.dtype, finding.heatmap.shape) == (np.uint8, size)
    assert (finding.mask.dtype, finding.mask.shape) == (bool, size)


def test_the_summary_has_one_finite_value_for_each_name(shoot):
    for pixels in (shoot(0), shoot(0, size=(64, 64)), np.zeros((70, 70, 3), np.uint8)):
        summary = summarise(pixels)
        assert summary.shape == (len(SUMMARY_NAMES),)
        assert np.isfinite(summary).all()
