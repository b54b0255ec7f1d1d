"""Pictures into which nothing was pasted, and those in which a paste could not be seen."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from forensics import read_photo
from forensics.kernels.opencv import cv2
from forensics.localization import seams, windows
from forensics.localization.conditions import conditions_of
from forensics.localization.excuses import excuse
from forensics.localization.framing import framing_of
from forensics.localization.locate import locate
from forensics.photos.edits.kinds import change, untouched
from forensics.photos.edits.lettering import page
from forensics.photos.edits.shapes import Edited
from forensics.photos.variants import make_variants
from forensics.sample.splices import make_forgery


@pytest.mark.parametrize("kind", ["screenshot", "caption", "frame", "tone"])
def test_an_innocent_change_is_no_splice(save, kind):
    for seed, photo in enumerate((data.coffee(), data.chelsea())):
        changed = change(untouched(save(photo, 90)), kind, np.random.default_rng(seed))
        assert locate(changed.pixels).verdict != "spliced"


@pytest.mark.parametrize("seed", range(4))
def test_a_page_of_text_and_its_scan_are_no_splices(save, seed):
    sheet = page((600, 500), np.random.default_rng(seed))
    assert "spliced" not in {locate(sheet).verdict, locate(save(sheet, 85)).verdict}


@pytest.mark.parametrize(
    ("variant", "reason"),
    [
        ("jpeg15", "heavily compressed"),
        ("palette", "few colours"),
        ("resize0.5+jpeg75", "messengers"),
    ],
)
def test_a_photo_too_processed_to_show_an_edit_is_inconclusive(variant, reason):
    finding = locate(next(make_variants(data.coffee(), [variant]))[2])
    assert finding.verdict == "inconclusive" and reason in finding.evidence[0]


@pytest.mark.parametrize(
    "name", ["quality10.jpg", "eight-colours.png", "text-screenshot.png", "text-scan.jpg"]
)
def test_the_reported_false_splices_are_cleared(shared, name):
    assert locate(read_photo(shared.parent / "cases" / name)).verdict != "spliced"


def test_a_screenshots_photo_is_found_and_a_plain_photo_is_whole():
    photo = data.chelsea()
    assert not framing_of(photo).is_framed
    everywhere = Edited(photo, np.ones(photo.shape[:2], bool))
    screen, is_photo = change(everywhere, "screenshot", np.random.default_rng(1))
    inside = windows.within(is_photo, framing_of(screen).box)
    assert inside.all() and inside.size > 0.9 * is_photo.sum()


def test_a_paste_within_a_frame_is_marked_in_its_place(overlap):
    forgery = make_forgery((256, 384), np.random.default_rng(0))
    border = ((48, 80), (160, 32))
    finding = locate(np.pad(forgery.forged, (*border, (0, 0))))
    assert finding.verdict == "spliced"
    assert overlap(finding.mask, np.pad(forgery.mask, border)) > 0.6


def test_a_very_large_photo_is_read_in_windows(monkeypatch, shoot, overlap):
    monkeypatch.setattr(windows, "MOST_PIXELS", 256 * 384)
    forgery = make_forgery((256, 384), np.random.default_rng(0))
    finding = locate(np.hstack([shoot(5), forgery.forged]))
    assert finding.verdict == "spliced"
    assert overlap(finding.mask, np.pad(forgery.mask, ((0, 0), (384, 0)))) > 0.6


def test_the_blank_corners_of_a_turned_photo_are_no_splice(save):
    turned = Image.fromarray(data.coffee()).rotate(4, Image.Resampling.BICUBIC)
    photo = save(np.array(turned), 92)
    assert locate(photo).verdict != "spliced"
    assert "blank or drawn" in excuse("seams", seams.examine(photo), photo)


def test_repeated_words_on_a_photographed_page_are_no_copy(save):
    table = data.coffee()
    table[20:380, 60:420] = np.tile(page((180, 360), np.random.default_rng(2)), (2, 1, 1))
    noise = np.random.default_rng(0).normal(0, 3, table.shape)
    photo = cv2.GaussianBlur(table * np.linspace(0.7, 0.95, 600)[:, None], (0, 0), 0.8) + noise
    cues = {each.cue: each for each in locate(save(photo.clip(0).astype(np.uint8), 92)).cues}
    assert "in print" in cues["copy_move"].obstacle and cues["twins"].chance < 0.5


def test_a_dark_photo_is_not_taken_for_print():
    assert not conditions_of(data.astronaut() // 12).is_print
