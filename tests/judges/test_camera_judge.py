from dataclasses import replace

import numpy as np
import pytest

from forensics.datasets.rows import Rows
from forensics.errors import UsageError
from forensics.features import extract
from forensics.judges.camera.fitting import fit_judge
from forensics.photos.variants import chain, make_variants
from forensics.sample.cameras import CAMERAS, decode
from forensics.sample.scenes import draw_scene
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

KNOWN, STRANGERS = CAMERAS[:4], CAMERAS[4:]


def shoot(cameras, photos_each, variants, seed):
    names = {chain(variant, "tiles128max2"): variant for variant in variants}
    found = []
    for group, camera in enumerate(np.repeat(cameras, photos_each)):
        rng = np.random.default_rng([seed, group])
        photo = decode(camera.shoot(draw_scene((264, 264), rng), rng))
        for name, _, tile in make_variants(photo, names):
            found.append((extract(tile, "traces"), camera.name, group, names[name]))
    values, labels, groups, made = map(np.array, zip(*found, strict=True))
    pictures = np.cumsum(np.r_[0, (groups[1:] != groups[:-1]) | (made[1:] != made[:-1])])
    return Rows(values, pictures, labels, groups, made)


def of_pictures(rows, column):
    return column[np.unique(rows.pictures, return_index=True)[1]]


def accuracy(judge, rows):
    best = judge.judge(rows.values, rows.pictures).probabilities.argmax(axis=1)
    return np.mean(np.array(judge.labels)[best] == of_pictures(rows, rows.labels))


def verdicts(judge, rows):
    return judge.judge(rows.values, rows.pictures).verdicts


@pytest.fixture(scope="module")
def training():
    return shoot(KNOWN, 10, ["original", "jpeg90"], seed=0)


@pytest.fixture(scope="module")
def originals(training):
    return training.take(training.variants == "original")


@pytest.fixture(scope="module")
def fresh():
    return shoot(KNOWN, 6, ["original"], seed=1)


@pytest.fixture(scope="module")
def judge(training):
    return fit_judge(training)


@pytest.mark.parametrize("variant", ["original", "shift3+rotate90", "gamma0.8", "jpeg90"])
def test_new_photos_get_their_cameras_name(judge, variant):
    rows = shoot(KNOWN, 3, [variant], seed=2)
    assert accuracy(judge, rows) >= 0.9
    assert np.mean(verdicts(judge, rows) == of_pictures(rows, rows.labels)) >= 0.75


def test_other_cameras_are_unknown(judge):
    assert np.mean(verdicts(judge, shoot(STRANGERS, 5, ["original"], seed=3)) == UNKNOWN) >= 0.8


def test_a_ruined_photo_is_inconclusive(judge):
    assert np.mean(verdicts(judge, shoot(KNOWN, 3, ["jpeg20"], seed=4)) == INCONCLUSIVE) >= 0.8


def test_a_blank_picture_is_inconclusive(judge):
    values = extract(np.full((128, 128, 3), 90, np.uint8), "traces")[None]
    judgement = judge.judge(values, np.zeros(1, int))
    assert judgement.verdicts.tolist() == [INCONCLUSIVE]
    assert "too little detail" in judgement.reasons[0]
    assert judgement.probabilities.sum() == pytest.approx(1)


def test_shuffled_labels_give_chance_and_no_confidence(originals, fresh):
    # Every label gets the same number of each camera's photos.
    rows = originals.take(originals.groups % 10 < 8)
    judge = fit_judge(replace(rows, labels=np.unique(rows.labels)[rows.groups % 10 % 4]))
    judgement = judge.judge(fresh.values, fresh.pictures)
    assert accuracy(judge, fresh) <= 0.5
    assert judgement.probabilities.max() < 0.4
    assert set(judgement.verdicts) <= {UNKNOWN, INCONCLUSIVE}


def test_three_photos_of_two_cameras_are_enough(training, fresh):
    judge = fit_judge(training.take(np.isin(training.groups, [0, 1, 2, 10, 11, 12])))
    assert accuracy(judge, fresh.take(np.isin(fresh.labels, judge.labels))) >= 0.9


@pytest.mark.parametrize("shoots", [1, 4])
def test_a_label_may_be_one_group(originals, fresh, shoots):
    cameras = originals.groups // 10
    groups = np.where(cameras < shoots, cameras, originals.groups)
    assert accuracy(fit_judge(replace(originals, groups=groups)), fresh) >= 0.9


def test_a_label_may_lack_a_variant(training, fresh):
    rows = training.take((training.variants == "original") | (training.labels != KNOWN[0].name))
    assert accuracy(fit_judge(rows), fresh) >= 0.9


def test_a_picture_is_judged_alike_alone_and_by_a_refitted_judge(judge, training, fresh):
    together = judge.judge(fresh.values, fresh.pictures).probabilities
    last = fresh.take(fresh.pictures == fresh.pictures[-1])
    alone = fit_judge(training).judge(last.values, last.pictures).probabilities
    np.testing.assert_allclose(alone[0], together[-1], atol=1e-5)


def test_other_feature_sets_are_refused(originals):
    with pytest.raises(UsageError, match="traces"):
        fit_judge(replace(originals, values=originals.values[:, :30]))


def test_the_table_is_marked_as_not_applying_where_a_save_has_replaced_it(judge):
    applied = {}
    for variant in ("original", "jpeg90"):
        rows = shoot(KNOWN, 2, [variant], seed=5)
        signs = {sign.name: sign for sign in judge.judge(rows.values, rows.pictures).signs}
        applied[variant] = signs["table"].applied.mean()
    assert applied["original"] == 1 and applied["jpeg90"] <= 0.5
