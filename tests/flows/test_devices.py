import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import flows
from flows.schedule_file import Rebuild
from forensics import load_model, read_photo
from forensics.errors import ForensicsError, UsageError
from forensics.sample.folders import write_devices
from tests.building import command, counts

pytestmark = pytest.mark.slow

SIZE = (240, 320)


@pytest.fixture(scope="module")
def phones(tmp_path_factory):
    return write_devices(tmp_path_factory.mktemp("phones"), 6, range(2), SIZE)


@pytest.fixture(scope="module")
def new_phones(tmp_path_factory):
    return write_devices(tmp_path_factory.mktemp("new-phones"), 3, range(3), SIZE, seed=1)


@pytest.fixture(scope="module")
def fingerprints(server, client, phones, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fingerprints")
    flows.train(phones, "device", folder / "model", store=folder / "store")
    return folder / "model"


def test_every_way_of_predicting_names_the_phone_and_no_stranger(run, fingerprints, new_phones):
    run.predict(fingerprints, new_phones, "direct.csv", "page.html")
    run.predict(fingerprints, new_phones, "stored.csv", store="store")
    arrays = [read_photo(path) for path in sorted(new_phones.rglob("*.jpg"))]
    tables = [*map(pd.read_csv, ("direct.csv", "stored.csv"))]
    for table in (*tables, load_model(fingerprints).predict(arrays)):
        assert table.verdict.tolist() == ["phone-0"] * 3 + ["phone-1"] * 3 + ["unknown"] * 3
        assert table.score.tolist() == pytest.approx(tables[0].score.tolist(), abs=1e-3)
        assert (table.reason != "").all()
    assert "Closest device" in Path("page.html").read_text()


def test_evaluation_reads_what_augment_stored_and_mends_a_damaged_residual(
    run, fingerprints, new_phones
):
    run.augment(new_phones, "original", "sensor")
    scores = run.evaluate(fingerprints, new_phones)
    assert (scores["right_verdicts"], scores["unknown_labels"]["unnamed"]) == (1, 1)
    stored = sorted(Path(scores["store"]).glob("arrays/*/*/*.npz"))
    assert len(stored) == 9
    stored[0].write_bytes(stored[0].read_bytes()[:-100])
    with pytest.raises(ForensicsError, match="run again"):
        run.evaluate(fingerprints, new_phones)
    turned = run.evaluate(fingerprints, new_phones, "original,rotate90")
    assert turned["right_verdicts"] == 1


def test_a_new_photo_adds_to_a_fingerprint_and_a_strangers_is_named(run, phones, new_phones):
    source = Path(shutil.copytree(phones, "photos"))
    run.train(source, "device", "model")
    shutil.copy(new_phones / "phone-0/phone-0-0000.jpg", source / "phone-0/added.jpg")
    shutil.copy(new_phones / "phone-2/phone-2-0000.jpg", source / "phone-1/stray.jpg")
    summary = run.train(source, "device", "model")
    assert counts(summary) == (14, 2, 12, 0)
    assert [each.view.photos for each in load_model("model").judge.known] == [7, 6]
    assert [Path(row["path"]).name for row in summary["doubtful_labels"]] == ["stray.jpg"]
    assert "stray.jpg" in Path("model/report.html").read_text()
    assert "stray.jpg" not in Path("model/model.json").read_text()


def test_one_device_is_enough_to_train_on(run, phones, new_phones):
    shutil.copytree(phones / "phone-0", "photos/suspect")
    run.train("photos", "device", "model")
    assert load_model("model").predict(new_phones).verdict.tolist() == 3 * ["suspect"] + 6 * [
        "unknown"
    ]


def test_a_rebuild_publishes_a_device_model_and_compares_the_next(run, phones, new_phones):
    source = Path(shutil.copytree(phones, "photos"))
    settings = Rebuild(source="photos", task="device", out="model")
    assert run.rebuild(settings)["published"]
    shutil.copy(new_phones / "phone-0/phone-0-0000.jpg", source / "phone-0/added.jpg")
    again = run.rebuild(settings)
    assert again["published"] and again["holdout"]["new"] == 1 and again["computed"] == 1


def test_the_device_task_refuses_what_only_suits_camera_models(run, phones):
    Path("own.toml").write_text('features = ["lbp"]')
    with pytest.raises(UsageError, match="not devices"):
        run.train(phones, "device", "model", "own.toml")
    with pytest.raises(UsageError, match="no paper"):
        run.compare(phones, "device", "grid")


def test_group_sorts_a_pile_and_reports_every_file(run, phones, new_phones):
    pile = Path(shutil.copytree(phones, "pile"))
    for name in ("<b>lone.jpg", "lone-copy.jpg"):
        shutil.copy(new_phones / "phone-2/phone-2-0000.jpg", pile / name)
    upright = np.rot90(read_photo(new_phones / "phone-0/phone-0-0000.jpg"))
    Image.fromarray(upright).save(pile / "phone-0/upright.png")
    (pile / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    summary = run.group(pile, "out")
    rows = pd.read_csv("out/results.csv", keep_default_na=False)
    assert list(rows) == ["path", "sha256", "status", "error", "device", "reason"]
    by_folder = rows.groupby(rows.path.map(lambda path: Path(path).parent.name)).device.agg(set)
    assert by_folder.to_dict() == {"phone-0": {"device-01"}, "phone-1": {"device-02"}, "pile": {""}}
    assert ((rows.reason != "") == ((rows.device == "") & (rows.status == "ok"))).all()
    assert (summary["devices"], summary["grouped"], summary["failed"]) == (2, 13, 1)
    page = Path("out/report.html").read_text()
    assert r"\u003cb\u003elone" in page and "<b>lone" not in page
    assert run.group(pile, "out")["computed"] == 0


def test_the_group_command_prints_its_summary(server, new_phones, tmp_path):
    done = command("group", new_phones, "--out", "out", "--json", cwd=tmp_path)
    assert done.json["devices"] == 3
