import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from forensics import ForensicsError
from forensics.extraction.donors import with_donors
from forensics.kernels.opencv import cv2
from forensics.localization.regions import square
from forensics.photos.edits import CHANGES, EDITS
from forensics.photos.edits.chains import make_edited
from forensics.photos.edits.kinds import change, edit, untouched
from forensics.photos.variants import expand, make_variants

HOST, DONOR = data.astronaut()[:300, :400], data.coffee()


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_changes_what_its_mask_says_and_little_else(kind):
    for seed in range(4):
        pixels, mask = edit(untouched(HOST), kind, 0.05, np.random.default_rng(seed), DONOR)
        changed = (pixels != HOST).any(axis=2)
        assert 0.005 < mask.mean() < 0.15
        assert changed[mask].mean() > 0.6
        assert changed[cv2.dilate(mask.view(np.uint8), square(8)) == 0].mean() < 0.01


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(EDITS + CHANGES),
    st.tuples(st.integers(64, 200), st.integers(64, 200)),
    st.floats(0.001, 0.9),
    st.integers(0, 99),
)
def test_any_photo_that_is_read_can_be_edited_or_changed(kind, size, share, seed):
    photo, rng = untouched(HOST[: size[0], : size[1]]), np.random.default_rng(seed)
    done = (
        change(photo, kind, rng)
        if kind in CHANGES
        else edit(photo, kind, share, rng, DONOR[:64, :70])
    )
    assert done.pixels.dtype == np.uint8 and done.pixels.shape == (*done.mask.shape, 3)
    assert kind in EDITS or not done.mask.any()


@pytest.mark.parametrize("later", ["rotate90", "crop256+fliph", "resize0.5", "frame", "screenshot"])
def test_a_mask_follows_the_steps_after_its_edit(later):
    red, grey = np.full((300, 400, 3), (255, 0, 0), np.uint8), np.full((300, 400, 3), 90, np.uint8)
    ((name, (pixels, mask)),) = make_edited(untouched(grey), f"paste3+{later}", red)
    assert name == f"paste3+{later}" and mask.any()
    assert (pixels[mask, 0] > pixels[mask, 1]).mean() > 0.95


def test_a_number_asks_for_another_draw_and_each_is_repeatable():
    first, again, other = (next(make_variants(HOST, [n]))[2] for n in ("tone", "tone", "tone2"))
    assert (first == again).all() and (first != other).any()


def test_an_edit_is_refused_where_it_would_keep_its_hosts_label():
    with pytest.raises(ForensicsError, match="augment --export"):
        expand(["clone+jpeg90"])
    assert len(expand(["edits+jpeg90"], may_edit=True)) == len(EDITS)


@pytest.mark.parametrize("groups", ["aab", "aabb", "   ", "aa   ", "abcd", "  "])
def test_a_donor_is_another_photo_of_its_hosts_group(groups):
    names = [str(number) for number in range(len(groups))]
    photos = pd.DataFrame({"path": names, "sha256": names, "group": [g.strip() for g in groups]})
    chosen = with_donors(photos).set_index("path")
    assert (chosen.donor != chosen.index).all()
    assert chosen.group[chosen.donor].tolist() == chosen.group.tolist()
