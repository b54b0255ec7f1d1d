"""Stores and models of every released format keep opening. Never regenerate these files.

Each folder holds models made from simulated photos by a release that wrote its format, some of
those photos, and the answers that the release gave for them.
"""

import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import FunctionTransformer

import forensics
from forensics import ForensicsError, features, load_model, open_features, read_photo
from forensics.kernels import opencv
from forensics.localization.cues import CUES
from forensics.store.segment import feature_key
from tests.building import build, counts

HERE = Path(__file__).parent
ANSWERS = {
    f"{path.parent.name}/{model}": answers
    for path in sorted(HERE.glob("*/answers.json"))
    for model, answers in json.loads(path.read_text()).items()
}


def test_a_released_store_opens_whole_and_is_reused(tmp_path):
    folder = HERE / "1"
    data = open_features(folder / "features.zarr", "lbp")
    assert sorted(data.label.values) == ["alder-a1"] * 4 + ["birch-b2"] * 4
    row = data["values"][data.path == "/photos/cameras/alder-a1/alder-a1-0000.jpg"].values[0]
    assert np.allclose(row, features.extract(read_photo(folder / "photo.jpg"), "lbp"), atol=0.003)
    copy = shutil.copytree(folder / "features.zarr", tmp_path / "store")
    assert counts(build(folder / "photo.jpg", copy, ["lbp"])) == (1, 0, 1, 0)


def check_answers(name):
    model = load_model(HERE / name)
    for photo, expected in ANSWERS[name].items():
        row = model.predict(HERE / "1" / photo).iloc[0]
        assert row[list(expected)].to_dict() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_released_model_gives_its_answers(name):
    check_answers(name)


@pytest.mark.parametrize("name", ["1/splice-calling", "2/splice"])
def test_adding_a_cue_leaves_a_released_model_as_it_is(name, monkeypatch):
    cue = forensics.Cue(lambda pixels: forensics.Reading(1e6, region=np.ones((2, 2))))
    monkeypatch.setitem(CUES, "alarmist", cue)
    assert {answer["verdict"] for answer in ANSWERS[name].values()} >= {"spliced", "nothing_found"}
    check_answers(name)


def test_the_probe_notices_a_change_that_alters_only_verdicts(tmp_path):
    card = shutil.copytree(HERE / "2/splice", tmp_path / "model") / "model.json"
    settings = json.loads(card.read_text())
    settings["judge"]["threshold"] += 5
    card.write_text(json.dumps(settings))
    with pytest.raises(ForensicsError, match="no longer gives the answer"):
        load_model(card.parent)


def test_another_opencv_shares_neither_rows_nor_models(monkeypatch):
    keys = [feature_key(features.feature_set(name)) for name in ("cues", "rlrn")]
    assert keys == ["cues v1 decoding v1", "rlrn v1 decoding v1"]
    monkeypatch.setattr(opencv, "MAJOR_VERSION", 4)
    assert feature_key(features.feature_set("cues")) != keys[0]
    assert feature_key(features.feature_set("rlrn")) == keys[1]
    with pytest.raises(ForensicsError, match="cues is at 1 opencv4"):
        load_model(HERE / "1/splice")


def with_judge(data, folder):
    """A model of format 1 whose judge is this file, under the right checksum."""
    shutil.copytree(HERE / "1/pipeline", folder, dirs_exist_ok=True)
    sha256, card = hashlib.sha256(data).hexdigest(), json.loads((folder / "model.json").read_text())
    (folder / f"data/{sha256[:16]}-judge.skops").write_bytes(data)
    card["files"]["judge.skops"] = sha256
    (folder / "model.json").write_text(json.dumps(card))
    return folder


def test_a_strangers_model_of_format_1_cannot_run_code(tmp_path, capsys):
    with pytest.raises(ForensicsError, match="damaged"):
        load_model(with_judge(skops.io.dumps(FunctionTransformer(print)), tmp_path), trust=True)
    assert not capsys.readouterr().out


@given(st.floats(0, 1), st.integers(1, 300), st.binary(max_size=4))
def test_a_damaged_judge_of_format_1_is_refused_or_answers_as_before(
    tmp_path_factory, where, lost, added
):
    damaged = io.BytesIO()
    with (
        zipfile.ZipFile(next(HERE.glob("1/pipeline/data/*.skops"))) as whole,
        zipfile.ZipFile(damaged, "w") as copy,
    ):
        for name in whole.namelist():
            data = whole.read(name)
            at = int(where * len(data))
            copy.writestr(name, data[:at] + added + data[at + lost :] if "json" in name else data)
    try:
        model = load_model(with_judge(damaged.getvalue(), tmp_path_factory.mktemp("model")))
    except ForensicsError as error:
        assert "Retrain it" in str(error)
    else:
        chance = model.predict(HERE / "1/photo.jpg")["p_alder-a1"][0]
        assert chance == pytest.approx(ANSWERS["1/pipeline"]["photo.jpg"]["p_alder-a1"], abs=0.03)
