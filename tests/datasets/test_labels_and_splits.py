import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.datasets.audit import audit
from forensics.datasets.folds import deal
from forensics.datasets.groups import find_groups
from forensics.datasets.labels import check_names, settle, splice_labels
from forensics.datasets.split import fixed_holdout, hold_out
from forensics.errors import ForensicsError


def table(count=24, **columns):
    blank = dict.fromkeys(["group", "error", "parent", "camera", "serial", "day"], "")
    plain = {
        "path": [f"{n}.jpg" for n in range(count)],
        "sha256": [f"{n * 2654435761 % 2**32:08x}" * 8 for n in range(count)],
        "label": ["ab"[n % 2] for n in range(count)],
    }
    photos = pd.DataFrame(blank | plain | columns, dtype="str")
    return photos.assign(content=photos.sha256, format="JPEG", width=99, height=99, tables=0)


def split_of(photos):
    return hold_out(settle(photos), 0)


@pytest.mark.parametrize(
    "names",
    [("Au", "Sp"), ("AU", "Tp"), ("real", "fake"), ("4cam_auth", "4cam_splc"), ("Au-SS-H", "Sp-T")],
)
def test_usual_splice_names_map_to_the_two_labels(names):
    assert splice_labels(pd.Series(names), None).tolist() == ["authentic", "spliced"]


@pytest.mark.parametrize("names", [("one", "two"), ("not_forged", "two"), ("0", "1")])
def test_an_unknown_pair_says_how_to_name_the_forged_one(names):
    with pytest.raises(ForensicsError, match="--forged"):
        splice_labels(pd.Series(names), None)
    assert splice_labels(pd.Series(names), names[1]).tolist() == ["authentic", "spliced"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a"], "only one label"),
        ([""], "no labels"),
        (["a", "Unknown"], "verdict"),
        (["a", "A"], "case"),
    ],
)
def test_labels_that_cannot_be_trained_are_named(names, cause):
    with pytest.raises(ForensicsError, match=cause):
        check_names(pd.Series(names))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1), st.integers(0, 9))
def test_a_group_never_straddles_a_split(items, seed):
    labels, groups = np.array(items).T
    assert (pd.Series(deal(labels, groups, 5, seed)).groupby(groups).nunique() == 1).all()


def test_every_fold_gets_its_share_of_every_label():
    labels = np.repeat([0, 1, 2], [50, 10, 5])
    shares = pd.crosstab(labels, deal(labels, np.arange(65), 5, 0))
    assert shares.values.tolist() == [[10] * 5, [2] * 5, [1] * 5]


def held_out_sizes(sizes):
    groups = np.repeat(range(len(sizes)), sizes)
    return {(deal(np.zeros(len(groups)), groups, 5, seed) == 0).sum() for seed in range(40)}


@pytest.mark.parametrize("sizes", [(10, 12), (10, 20, 30), (5, 6, 7, 8, 9)])
def test_the_seed_chooses_which_group_is_held_out(sizes):
    assert held_out_sizes(sizes) == set(sizes)


@pytest.mark.parametrize("sizes", [(3, 40), (40, 2), (2, 3, 4, 2, 2, 40)])
def test_the_bulk_of_a_label_is_never_held_out(sizes):
    assert held_out_sizes(sizes) == set(sizes) - {40}


def test_an_exports_groups_are_not_taken_for_shoots():
    parents = [f"{n // 2:064}" for n in range(24)]
    assert find_groups(table(group=parents, parent=parents)).held_out(range(24)) == "only photos"


def test_copies_join_their_groups_and_contradictions_are_left_out():
    photos = table(group=list(map(str, range(24))))
    photos.loc[2, "content"] = photos.content[0]
    photos.loc[5, "content"] = photos.content[4]
    photos.loc[7, "parent"] = photos.sha256[9]
    labelled, numbers = settle(photos), find_groups(photos).numbers
    assert numbers[0] == numbers[2] != numbers[7] == numbers[9]
    assert np.flatnonzero(~labelled.usable).tolist() == [2, 4, 5]
    assert "4.jpg is 'a'; 5.jpg is 'b'" in labelled.photos.error[4]


@pytest.mark.parametrize(
    ("columns", "held_out", "count"),
    [
        ({"day": "2020:01:01"}, "only photos", 24),
        ({"day": list("123") * 8}, "shoots", 6),
        ({"day": "1", "serial": list("123") * 8}, "devices", 6),
        ({"day": list("1121") * 6}, "shoots (50%), only photos (50%)", 14),
    ],
)
def test_exif_keeps_shoots_together_where_enough_remain(columns, held_out, count):
    groups = find_groups(table(camera=list("ab") * 12, **columns))
    assert (groups.held_out(range(24)), len(set(groups.numbers))) == (held_out, count)


def test_too_few_photos_get_a_reason():
    with pytest.raises(ForensicsError, match="Too few photos"):
        split_of(table(6))


@pytest.mark.parametrize("split", [split_of, lambda photos: fixed_holdout(settle(photos))])
def test_a_label_of_one_group_is_trained_on_whole_and_named_as_unscored(split):
    found = split(table(group=list("xpxqxr") * 4))
    assert set(found.photos.label[found.held_out]) == {"b"}
    assert "Nothing could be held out for 'a'" in " ".join(audit(found, "", 0)["findings"])


def test_the_audit_says_what_was_held_out_for_which_labels():
    findings = audit(split_of(table(camera=list("ab") * 12, day=list("1121") * 6)), "", 0)[
        "findings"
    ]
    assert "Held out: shoots for 'a'; only photos for 'b'." in " ".join(findings)


def test_a_rebuild_holds_out_whole_shoots_of_every_label():
    split = fixed_holdout(settle(table(60, camera=list("ab") * 30, day=list("123") * 20)))
    sides = [split.photos.iloc[side] for side in (split.training, split.held_out)]
    trained, scored = (set(side.camera + side.day) for side in sides)
    assert trained.isdisjoint(scored) and set(sides[1].label) == {"a", "b"}


def test_the_fixed_holdout_does_not_move_as_photos_arrive():
    before, after = (set(fixed_holdout(settle(table(count))).held_out) for count in (100, 400))
    assert before == {photo for photo in after if photo < 100}
    assert 60 < len(after) < 100
