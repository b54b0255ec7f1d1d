import os
import shutil

import numpy as np
import pytest

import forensics
from tests.building import build, contents, counts, write_noise

ALL = ("wavelet", "lbp", "rlrn")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def test_rows_are_the_features_of_their_photos(photos, store):
    build(photos, store, ["lbp"])
    data = forensics.open_features(store, "lbp")
    assert data["values"].chunks and data["values"].shape == (36, 30)
    for path, label, row in zip(
        data.path.values, data.label.values, data["values"].values, strict=True
    ):
        assert np.array_equal(row, forensics.features.extract(forensics.read_photo(path), "lbp"))
        assert f"/{label}/" in path


def test_one_worker_or_several_give_the_same_bytes(photos, tmp_path, client):
    build(photos, tmp_path / "one", ALL)
    build(photos, tmp_path / "several", ALL, client=client)
    for name in ALL:
        one, several = (list(contents(tmp_path / s, name).items()) for s in ("one", "several"))
        assert one == several


def test_an_unchanged_folder_is_neither_read_nor_computed(photos, store):
    assert counts(build(photos, store)) == (36, 36, 0, 0)
    work = []
    assert counts(build(photos, store, progress=lambda *step: work.append(step))) == (36, 0, 36, 0)
    assert work == []


def test_relabelling_and_moving_recompute_nothing(photos, store, tmp_path):
    build(photos, store)
    min(photos.iterdir()).rename(photos / "renamed")
    moved = photos.rename(tmp_path / "moved")
    assert counts(build(moved, store)) == (36, 0, 36, 0)
    data = forensics.open_features(store, "rlrn")
    assert (data.label == "renamed").sum() == 12
    assert sorted(data.path.values) == sorted(map(str, moved.rglob("*.jpg")))


def test_a_change_that_keeps_size_and_time_is_seen(tmp_path, store):
    path = write_noise(tmp_path / "photos/a.bmp", 1)
    build(path.parent, store)
    before, times = contents(store), path.stat()
    os.utime(write_noise(path, 2), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert counts(build(path.parent, store)) == (1, 1, 0, 0)
    assert contents(store).keys().isdisjoint(before)


def test_a_copy_is_reused_and_keeps_its_own_row(photos, store):
    shutil.copy(next(photos.rglob("*.jpg")), photos / "copy.jpg")
    assert counts(build(photos, store)) == (37, 36, 1, 0)
    assert forensics.open_features(store, "rlrn").sizes["row"] == 37


def test_bad_photos_fail_with_their_cause_and_are_retried(photos, store):
    whole = write_noise(photos / "cut.jpg").read_bytes()
    (photos / "cut.jpg").write_bytes(whole[:-900])
    (photos / "empty.jpg").touch()
    (photos / "text.png").write_text("hello")
    (photos / "link.jpg").symlink_to(photos / "nowhere")
    write_noise(photos / "small.png", shape=(63, 200))
    summary = build(photos, store)
    assert counts(summary) == (41, 36, 0, 5)
    causes = ["truncated", "empty", "does not exist", "too small", "not a photo"]
    for failure, cause in zip(summary["failures"], causes, strict=True):
        assert cause in failure["error"]
    (photos / "cut.jpg").write_bytes(whole)
    assert counts(build(photos, store)) == (41, 1, 36, 4)


def test_a_photo_that_changes_or_vanishes_mid_run_fails_alone(photos, store, tmp_path, client):
    changed, vanished, *_ = sorted(photos.rglob("*.jpg"))

    def meddle(title, finished, total):
        if title.startswith("Extracting") and not finished:
            write_noise(changed)
            vanished.unlink()

    summary = build(photos, store, client=client, progress=meddle)
    assert [failure["path"] for failure in summary["failures"]] == [str(changed), str(vanished)]
    assert counts(build(photos, store, client=client)) == (35, 1, 34, 0)
    build(photos, tmp_path / "calm")
    assert contents(store) == contents(tmp_path / "calm")


def test_variants_and_parameters_add_only_their_own_rows(photos, store):
    build(photos, store, ["lbp"])
    assert counts(build(photos, store, ["lbp@threshold=5.10"])) == (36, 0, 36, 0)
    assert counts(build(photos, store, ["lbp@threshold=3"])) == (36, 36, 0, 0)
    variants = ["original", "tiles80", "tiles256"]
    assert counts(build(photos, store, ["lbp"], variants)) == (36, 36, 0, 0)
    assert counts(build(photos, store, ["lbp"], variants)) == (36, 0, 36, 0)
    assert len(contents(store, "lbp")) == 36 * (1 + 4)
