import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from forensics import load_model, read_photo
from forensics.errors import ForensicsError


@pytest.fixture
def copy(model, tmp_path):
    return Path(shutil.copytree(model, tmp_path / "copy"))


def edit_card(folder, change):
    card = json.loads((folder / "model.json").read_text())
    change(card)
    (folder / "model.json").write_text(json.dumps(card))


def test_a_verdict_comes_from_pixels_alone(model, new_cameras, tmp_path):
    path = next(new_cameras.rglob("*.jpg"))
    exif = Image.Exif()
    exif[272] = "Some other camera"
    Image.open(path).save(tmp_path / "other.png", exif=exif)
    rows = load_model(model).predict([path, read_photo(path), tmp_path / "other.png"])
    assert len(rows.filter(regex="^p_|verdict").round(9).drop_duplicates()) == 1
    assert rows.sha256[0] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert rows.filter(like="p_").sum(axis=1).tolist() == pytest.approx([1] * 3)


def test_every_input_gets_a_row_in_order(model, new_cameras, tmp_path):
    first, second = sorted(new_cameras.rglob("*.jpg"), reverse=True)[:2]
    given = [first, tmp_path / "gone.jpg", second, np.zeros((8, 8, 3), np.uint8)]
    rows = load_model(model).predict(given)
    assert rows.path.tolist() == [*map(str, given[:3]), ""]
    assert rows.status.tolist() == ["ok", "failed", "ok", "failed"]
    assert rows.verdict[1] == "" and "too small" in rows.error[3]
    assert load_model(model).predict([]).columns.equals(rows.columns)


def test_a_model_is_settings_and_arrays_and_names_no_class(model):
    card = json.loads((model / "model.json").read_text())
    assert (card["format"], card["kind"], card["version"]) == (2, "pipeline", 1)
    assert "sklearn." not in json.dumps(card) and "forensics." not in json.dumps(card)
    (data,) = (model / "data").iterdir()
    assert np.load(data, allow_pickle=False)["judge.steps.1.weights"].shape == (30, 3)


@pytest.mark.parametrize(
    ("release", "judge"),
    [("1", "camera"), ("1", "pipeline"), ("2", "splice"), ("2", "camera"), ("2", "device")],
)
def test_predicting_imports_no_library_that_fits(release, judge):
    folder = Path(__file__).parents[1] / "formats"
    script = (
        f"import sys, forensics; forensics.load_model({str(folder / release / judge)!r})"
        f".predict({str(folder / '1/photo.jpg')!r});"
        "print({'sklearn', 'skops', 'dask', 'zarr', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: card.update(format=3), "format 3"),
        (lambda card: card["feature_versions"].update(decoding=0), "other versions"),
        (lambda card: card["probe"]["features"].reverse(), "no longer gives the answer"),
        (lambda card: card.update(version=9), "version 9 of a 'pipeline' judge"),
        (lambda card: card["judge"]["steps"][0].update(kind="os.system"), "damaged"),
        (lambda card: card.pop("files"), "damaged"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_refused(copy, change, cause):
    edit_card(copy, change)
    with pytest.raises(ForensicsError, match=cause):
        load_model(copy)
