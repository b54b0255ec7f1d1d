import numpy as np
import pytest

from forensics import ForensicsError, Reading
from forensics.localization import locate as locate_module
from forensics.localization import wording
from forensics.localization.cues import SUMMARY_NAMES, summarise
from forensics.localization.evidence import Evidence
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
    assert host.verdict == "nothing_found"
    assert "does not prove" in host.evidence[-1] and "region" not in " ".join(host.evidence)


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
    assert finding.verdict == "nothing_found"
    assert (finding.heatmap.dtype, finding.heatmap.shape) == (np.uint8, size)
    assert (finding.mask.dtype, finding.mask.shape) == (bool, size)


def test_the_summary_has_one_finite_value_for_each_name(shoot):
    for pixels in (shoot(0), shoot(0, size=(64, 64)), np.zeros((70, 70, 3), np.uint8)):
        summary = summarise(pixels)
        assert summary.shape == (len(SUMMARY_NAMES),)
        assert np.isfinite(summary).all()


def test_grey_and_rgba_arrays_are_read_as_their_files_would_be(shoot):
    pixels = shoot(0, size=(96, 128))
    assert locate(np.dstack([pixels, pixels[..., 0]])).score == locate(pixels).score
    assert locate(pixels[..., 1]).score == locate(pixels[..., [1, 1, 1]]).score


@pytest.mark.parametrize(
    "array", [np.ones((99, 99, 3)), np.ones((99, 99, 5), np.uint8), np.ones(9, np.uint8)]
)
def test_another_kind_of_array_is_refused_in_plain_words(array):
    with pytest.raises(ForensicsError, match="expected H×W×3 uint8"):
        locate(array)


def test_a_cue_that_cannot_apply_is_told_from_one_that_found_nothing(shoot, save):
    never_saved, saved = (
        {each.cue: each for each in locate(pixels).cues}["jpeg_history"]
        for pixels in (shoot(1), save(shoot(1), 80))
    )
    assert "no JPEG save" in never_saved.obstacle
    assert saved.applied and saved.chance < 0.1


@pytest.mark.parametrize(
    ("marked", "orientation", "place"),
    [
        ([np.s_[:20, :20]], 1, "top left"),
        ([np.s_[:20, :20]], 6, "top right"),
        ([np.s_[:20, :20]], 8, "bottom left"),
        ([np.s_[:20, 35:55]], 3, "bottom"),
        ([np.s_[:, :12], np.s_[:, -10:]], 1, "left and the right"),
        ([np.s_[:, :10], np.s_[:10, :]], 1, "top left"),
    ],
)
def test_evidence_names_the_place_as_a_viewer_sees_it(marked, orientation, place):
    region = np.zeros((90, 90))
    for part in marked:
        region[part] = 1
    (sentence,) = wording.signs([Evidence.of("any", Reading(region=region), 0.95)], orientation)
    assert f"a region at the {place} (" in sentence
