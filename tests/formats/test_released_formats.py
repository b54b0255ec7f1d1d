"""Stores and models of every released format keep opening. Never regenerate these files.

Each folder holds a store and three models, made from simulated photos, with one of those photos
and the answers that the release gave for it.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from forensics import features, load_model, open_features, read_photo
from tests.building import build, counts

RELEASED = [Path(__file__).with_name("1")]


@pytest.mark.parametrize("folder", RELEASED)
def test_a_released_store_opens_whole_and_is_reused(folder, tmp_path):
    data = open_features(folder / "features.zarr", "lbp")
    assert sorted(data.label.values) == ["alder-a1"] * 4 + ["birch-b2"] * 4
    row = data["values"][data.path == "/photos/cameras/alder-a1/alder-a1-0000.jpg"].values[0]
    assert np.allclose(row, features.extract(read_photo(folder / "photo.jpg"), "lbp"), atol=0.003)
    copy = shutil.copytree(folder / "features.zarr", tmp_path / "store")
    assert counts(build(folder / "photo.jpg", copy, ["lbp"])) == (1, 0, 1, 0)


@pytest.mark.parametrize("folder", RELEASED)
@pytest.mark.parametrize("judge", ["pipeline", "camera", "splice"])
def test_a_released_model_gives_its_answer(folder, judge):
    expected = json.loads((folder / "answers.json").read_text())[judge]
    row = load_model(folder / judge).predict(folder / "photo.jpg").iloc[0]
    assert row[list(expected)].to_dict() == pytest.approx(expected, abs=0.02)
