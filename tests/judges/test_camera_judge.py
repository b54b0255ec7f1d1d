import io
from dataclasses import dataclass, replace

import dask.array as da
import numpy as np
import pytest
from PIL import Image

from forensics.extraction.measure import feature_rows
from forensics.features import grain, lattice
from forensics.judges.camera.comparison import JPEG
from forensics.judges.camera.comparison_fitting import Lessons
from forensics.judges.camera.fitting import fit_judge
from forensics.judges.camera.frames import FEATURES
from forensics.judges.camera.priors import shipped_priors
from forensics.judges.tables import verdict_table
from forensics.photos.decode import decode
from forensics.sample.cameras import CAMERAS, encode
from forensics.sample.scenes import draw_scene
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

KNOWN, STRANGERS = CAMERAS[:4], CAMERAS[4:]
NAMES = tuple(camera.name for camera in KNOWN)


def as_jpeg(camera, scene, rng):
    return camera.shoot(scene, rng)


def as_heic(camera, scene, rng):
    file = io.BytesIO()
    Image.fromarray(camera.expose(scene, rng)).save(file, "HEIF", quality=70)
    return file.getvalue()


def shoot(cameras, photos_each, variants, seed, save=as_jpeg, side=264):
    """Photo × variant × feature, with each camera's photos together."""
    rows = []
    for number, camera in enumerate(np.repeat(cameras, photos_each)):
        rng = np.random.default_rng([seed, number])
        pixels = decode(save(camera, draw_scene((side, side), rng), rng))
        rows.append([feature_rows(pixels, FEATURES, variant)[0] for variant in variants])
    return np.array(rows)


def lessons(rows, labels, names=NAMES, block=1000):
    photos, variants = np.indices(rows.shape[:2]).reshape(2, -1)
    values = da.from_array(rows.reshape(len(photos), -1), (block, -1))
    columns = labels[photos], photos, np.array(["original", "jpeg90"])[variants], photos
    return Lessons(values, *columns, "original", names, ("",) * len(names))


def table(judge, rows):
    return verdict_table(judge, rows[:, 0], np.arange(len(rows)))


def right(judge, rows, column="best_label"):
    return np.mean(table(judge, rows)[column] == np.repeat(NAMES, len(rows) // len(NAMES)))


LABELS = np.repeat(range(4), 10)


@pytest.fixture(scope="module")
def training():
    return shoot(KNOWN, 10, ["original", "jpeg90"], seed=0)


@pytest.fixture(scope="module")
def fresh():
    return shoot(KNOWN, 6, ["original"], seed=1)


@pytest.fixture(scope="module")
def judge(training):
    return fit_judge(lessons(training, LABELS))[0]


@pytest.mark.parametrize("variant", ["original", "shift3+rotate90", "gamma0.8", "jpeg90"])
def test_new_photos_get_their_cameras_name(judge, variant):
    rows = shoot(KNOWN, 3, [variant], seed=2)
    assert right(judge, rows) >= 0.9
    assert right(judge, rows, "verdict") >= 0.75


def test_a_name_is_the_one_candidate(judge, fresh):
    named = table(judge, fresh).query("verdict in @NAMES")
    assert len(named) > 18
    assert (named.candidates == named.verdict).all()
    assert (named.reason == "").all()


def test_other_cameras_are_unknown_and_have_no_candidates(judge):
    found = table(judge, shoot(STRANGERS, 5, ["original"], seed=3))
    assert np.mean(found.verdict == UNKNOWN) >= 0.8
    assert set(found.candidates[found.verdict == UNKNOWN]) == {""}


def test_a_ruined_photo_is_inconclusive(judge):
    found = table(judge, shoot(KNOWN, 3, ["jpeg20"], seed=4))
    assert np.mean(found.verdict == INCONCLUSIVE) >= 0.8


@pytest.mark.parametrize("level", [90, 255])
def test_a_blank_picture_leaves_every_camera_open(judge, level):
    values = feature_rows(np.full((64, 64, 3), level, np.uint8), FEATURES, "original")
    (found,) = table(judge, values[None]).itertuples()
    assert (found.verdict, found.ruled_out) == (INCONCLUSIVE, frozenset())
    assert sorted(found.candidates.split("|")) == list(NAMES)
    assert "too little detail" in found.reason


def test_twins_are_both_candidates_share_a_maker_and_are_reported(training, fresh):
    twin = shoot(KNOWN[:1], 10, ["original", "jpeg90"], seed=5)
    taught = lessons(np.concatenate([training, twin]), np.repeat(range(5), 10), (*NAMES, "twin"))
    judge, lookalikes = fit_judge(replace(taught, makers=("A", "B", "C", "D", "A")))
    assert lookalikes == {NAMES[0]: ["twin"], "twin": [NAMES[0]]}
    found = table(judge, fresh[:6])
    assert sum(set(names.split("|")) == {NAMES[0], "twin"} for names in found.candidates) >= 5
    assert set(found.maker) == {"A"}
    assert all(out <= set(NAMES[1:]) for out in found.ruled_out)
    assert sum(map(len, found.ruled_out)) >= 12


def test_a_label_seen_only_as_jpeg_stays_open_for_a_heic(training):
    heics = shoot(KNOWN[1:2], 8, ["original"], seed=6, save=as_heic)
    rows = np.concatenate([training[:10, :1], heics])
    judge = fit_judge(lessons(rows, np.repeat([0, 1], [10, 8]), NAMES[:2]))[0]
    found = table(judge, shoot(KNOWN[:1], 4, ["original"], seed=7, save=as_heic))
    assert NAMES[1] not in set(found.verdict)
    assert all(NAMES[0] in names for names in found.candidates)
    assert not any(NAMES[0] in out for out in found.ruled_out)


@pytest.fixture(scope="module")
def whole_jpeg(judge, fresh):
    """How a camera's photo compares, but as if it were large enough for its lattice to count."""
    compared = judge.comparison.compare(fresh[:1, 0])
    return replace(compared, kinds=np.array([JPEG]), strengths=compared.strengths.copy())


@pytest.mark.parametrize(("blocks", "is_named"), [(0.9, True), (0.5, False)])
def test_a_sensor_behind_another_encoder_is_not_named(judge, whole_jpeg, blocks, is_named):
    best = np.array([0]), np.array([0])
    whole_jpeg.strengths[0, 0, 2:6] = blocks, blocks, 0.5, 0.5
    fits, is_kin = judge.fit.grades(whole_jpeg, best, np.ones(1))
    assert (fits[0], is_kin[0]) == (is_named, True)


@dataclass(frozen=True)
class Marked:
    """A detector that takes the last grain value as the mark of a phone's HEVC."""

    def read(self, frames):
        return frames.grains[:, -1] == HEVC_MARK, frames.lattices


HEVC_MARK = 7.0


def in_two_codecs(training, parts, makers):
    """A judge of (camera, is HEVC, label) parts, with five photos each."""
    rows = np.concatenate([training[10 * c + 5 * hevc :][:5, :1] for c, hevc, _ in parts])
    rows[np.repeat([hevc for _, hevc, _ in parts], 5), 0, lattice.SIZE + grain.SIZE - 1] = HEVC_MARK
    taught = lessons(rows, np.repeat([label for *_, label in parts], 5), NAMES[: len(makers)])
    priors = replace(shipped_priors(), detector=Marked())
    return fit_judge(replace(taught, makers=makers), priors=priors)[0]


def test_a_label_seen_only_as_heic_stays_open_beside_one_that_writes_both(training, fresh):
    parts = [(0, False, 0), (0, True, 0), (1, True, 1), (2, False, 2), (3, True, 3)]
    judge = in_two_codecs(training, parts, ("A", "A", "A", "B"))
    modern, old = table(judge, fresh[:6]), table(judge, fresh[12:18])
    assert set(modern.candidates) == {"|".join(NAMES[:2])}
    assert set(modern.verdict) == {INCONCLUSIVE}
    assert all("codec" in reason for reason in modern.reason)
    assert not judge.relatives[1, 2]
    assert not any(NAMES[1] in out for out in old.ruled_out)


def test_a_jpeg_of_a_label_seen_only_as_heic_is_not_unknown(training, fresh):
    judge = in_two_codecs(training, [(0, False, 0), (1, True, 1), (2, False, 2)], ("A", "A", "B"))
    found = table(judge, fresh[6:12])
    assert set(found.verdict) == {INCONCLUSIVE}
    assert all(NAMES[1] in names for names in found.candidates)
    assert set(found.maker) == {""}
    assert all("fit none" in reason for reason in found.reason)


def test_whole_photos_are_told_apart_by_their_sensors_lattice():
    def with_focus_pixels(row):
        def save(camera, scene, rng):
            photo = camera.expose(scene, rng)
            photo[row::16, 5::16] = np.minimum(photo[row::16, 5::16], 250) + 3
            photo[row::16, 12::16] = np.minimum(photo[row::16, 12::16], 250) + 3 * (row > 8)
            return encode(photo, quality=93)

        return save

    sisters = [
        shoot(KNOWN[:1], 5, ["original"], row, with_focus_pixels(row), 1024) for row in (3, 10)
    ]
    taught = lessons(
        np.concatenate([rows[:3] for rows in sisters]), np.repeat([0, 1], 3), NAMES[:2]
    )
    judge = fit_judge(replace(taught, makers=("A", "A")))[0]
    found = table(judge, np.concatenate([rows[3:] for rows in sisters]))
    assert found.best_label.tolist() == np.repeat(NAMES[:2], 2).tolist()
    assert found.evidence_sensor.min() > 0.25


def test_shuffled_labels_give_chance_and_no_confidence(training, fresh):
    # Every label gets the same number of each camera's photos.
    rows = training[np.arange(40) % 10 < 8, :1]
    judge = fit_judge(lessons(rows, np.arange(32) % 4))[0]
    found = table(judge, fresh)
    assert right(judge, fresh) <= 0.5
    assert found.filter(regex="^p_").max(axis=None) < 0.5
    assert set(found.verdict) <= {UNKNOWN, INCONCLUSIVE}


def test_three_photos_of_two_cameras_are_enough(training, fresh):
    judge = fit_judge(lessons(training[[0, 1, 2, 10, 11, 12]], np.repeat([0, 1], 3), NAMES[:2]))[0]
    assert np.mean(table(judge, fresh[:12]).best_label == np.repeat(NAMES[:2], 6)) >= 0.9


@pytest.mark.parametrize("shoots", [1, 4])
def test_a_label_may_be_one_group(training, fresh, shoots):
    taught = lessons(training[:, :1], LABELS)
    groups = np.where(shoots > LABELS, LABELS, taught.groups + 4)
    assert right(fit_judge(replace(taught, groups=groups))[0], fresh) >= 0.9


def test_a_label_may_lack_a_variant(training, fresh):
    taught = lessons(training, LABELS)
    kept = (taught.variants == "original") | (taught.labels != 0)
    columns = ("values", "labels", "photos", "variants", "groups")
    taught = replace(taught, **{name: getattr(taught, name)[kept] for name in columns})
    assert right(fit_judge(taught)[0], fresh) >= 0.9


def test_a_picture_is_judged_alike_alone_and_by_a_judge_fitted_in_blocks(judge, training, fresh):
    together = table(judge, fresh).filter(regex="^p_")
    in_blocks = fit_judge(lessons(training, LABELS, block=7))[0]
    alone = table(in_blocks, fresh[-1:]).filter(regex="^p_")
    np.testing.assert_allclose(alone.iloc[0], together.iloc[-1], atol=1e-3)
