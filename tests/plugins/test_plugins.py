import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import forensics
from forensics.features.catalogue import NAMES
from forensics.localization.locate import locate
from forensics.registry import REGISTERED
from tests.building import build, command, contents, noise, write_noise
from tests.processes import scheduler, worker

RECIPE = """
features = ["means", "cue.magenta"]
variants = ["original", "darken1.01"]

[classifier]
name = "outside_lab.NearestMean"
settings.Power = [1, 2]
"""


@pytest.fixture
def installed(tmp_path):
    """The environment of a process that has the outside package."""
    source = shutil.copytree(Path(__file__).with_name("outside"), tmp_path / "source")
    make = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(make, cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next(source.glob("dist/*.whl")), tmp_path / "site", "zip")
    return os.environ | {"PYTHONPATH": str(tmp_path / "site")}


@pytest.mark.slow
def test_an_outside_packages_parts_work_through_the_command_on_a_cluster(
    installed, server, tmp_path
):
    for number in range(16):
        path = write_noise(tmp_path / f"photos/{('real', 'fake')[number % 2]}/{number}.png", number)
        if number % 2:
            pixels = noise(number)
            pixels[:30, :30] = 255, 0, 255
            Image.fromarray(pixels).save(path)
    (tmp_path / "lab.toml").write_text(RECIPE)

    def run(line, status=0, env=installed):
        return command(*line.split(), "--json", status=status, env=env, cwd=tmp_path).json

    with scheduler(env=installed) as (address, _), worker(address, env=installed):
        on_cluster = f"--scheduler {address}"
        trained = run(f"train photos --task splice --recipe lab.toml --out model {on_cluster}")
        assert trained["accuracy"] == 1 and trained["fit"]["settings"].keys() == {"Power"}
        assert "darken1.01" in trained["variants"]
        assert run(f"locate photos/fake --out maps {on_cluster}")["verdicts"] == {"spliced": 8}
        lacking = run(f"extract photos {on_cluster}", status=1, env=os.environ)["error"]
        assert "outside-lab 1.0" in lacking
    reasons = pd.read_csv(tmp_path / "maps/results.csv").reason
    assert reasons.str.contains(r"top left \(12% of the photo\) is painted magenta").all()
    assert "outside_lab.NearestMean" in run("predict model photos", status=1)["error"]
    assert run("predict model photos/fake --trust")["verdicts"] == {"spliced": 8}
    assert "plug-in" in run("predict model photos --trust", status=1, env=os.environ)["error"]


@pytest.fixture
def forgetting(client):
    yield
    REGISTERED.clear()
    client.unregister_worker_plugin("forensics-parts")
    client.run(lambda: sys.modules["forensics.registry"].REGISTERED.clear())


def test_parts_that_a_script_registers_reach_the_workers(run, cameras, forgetting):
    forensics.register("corner", forensics.Features(lambda pixels: pixels[0, 0], ["r", "g", "b"]))
    forensics.register("negative", forensics.Variant(lambda pixels: 255 - pixels))
    run.augment(cameras, "negative", "corner")
    data = forensics.open_features("features.zarr", "corner")
    expected = [255 - forensics.read_photo(path)[0, 0, 1] for path in data.path.values]
    assert data["values"].sel(feature="g").values.tolist() == expected


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("lbp", forensics.Features(np.ravel, ["a"])),
        ("jpeg70", forensics.Variant(np.flipud)),
        ("a@b", forensics.Variant(np.flipud)),
        ("plain", np.flipud),
    ],
)
def test_a_part_cannot_take_one_of_our_names_or_a_bad_one(name, part):
    with pytest.raises(forensics.ForensicsError, match=name):
        forensics.register(name, part)


def test_any_scikit_learn_classifier_is_saved_without_pickle_and_needs_trust(
    run, cameras, new_cameras
):
    Path("forest.toml").write_text(
        'features = "lbp"\n[classifier]\nname = "sklearn.ensemble.RandomForestClassifier"\n'
        "settings = { n_estimators = 20, max_depth = [1, 6] }"
    )
    run.train(cameras, "camera", "model", "forest.toml")
    with pytest.raises(forensics.ForensicsError, match=r"RandomForestClassifier.*--trust"):
        forensics.load_model("model")
    assert run.evaluate("model", new_cameras, trust=True)["accuracy"] > 0.6


def test_a_feature_set_is_a_transformer_in_a_pipeline(cameras):
    paths = sorted(cameras.rglob("*.jpg"))
    steps = make_pipeline(forensics.FeatureTransformer(), StandardScaler(), LogisticRegression())
    search = GridSearchCV(steps, {"featuretransformer__features": ["lbp", "rlrn:Cr"]}, cv=2)
    assert search.fit(paths, [path.parent.name for path in paths]).best_score_ > 0.8
    table = forensics.FeatureTransformer("rlrn:Cr").set_output(transform="pandas")
    rows = table.fit_transform([paths[0], forensics.read_photo(paths[0])])
    assert rows.columns[26] == "Cr.down.2" and rows.iloc[0].equals(rows.iloc[1])


@pytest.mark.parametrize("name", [*NAMES, "cue.patchwork", "cue.twins"])
def test_every_value_has_a_name_of_its_own(name):
    names = forensics.FeatureTransformer(name).get_feature_names_out()
    assert len(set(names)) == len(forensics.features.extract(noise(shape=(256, 256)), name))


@pytest.fixture
def register():
    yield forensics.register
    REGISTERED.clear()


def test_a_plug_in_that_changes_its_pixels_changes_no_other_values(register, cameras, tmp_path):
    register("vandal", forensics.Features(lambda pixels: [pixels.fill(0) or 1], ["one"]))
    build(cameras, tmp_path / "with", ["vandal", "rlrn"])
    build(cameras, tmp_path / "without", ["rlrn"])
    assert contents(tmp_path / "with") == contents(tmp_path / "without")


@pytest.mark.parametrize(
    ("compute", "cause"),
    [
        (lambda pixels: [np.nan], "not finite"),
        (lambda pixels: [1 / 0], "ZeroDivisionError"),
        (lambda pixels: [1, 2], "has 1 names"),
    ],
)
def test_a_feature_set_that_misbehaves_is_named(register, compute, cause):
    register("mine", forensics.Features(compute, ["value"]))
    with pytest.raises(forensics.ForensicsError, match=f"'mine'.*{cause}"):
        forensics.features.extract(noise(), "mine")


def test_a_plug_ins_parameters_keep_their_type_and_case(register):
    def compute(pixels, flag=True, space="RGB"):
        return [flag, space == "HSV"]

    register("mine", forensics.Features(compute, ["flag", "is_hsv"]))
    assert forensics.features.extract(noise(), "mine@flag=False@space=HSV").tolist() == [0, 1]


@pytest.mark.parametrize(
    "reading",
    [
        None,
        forensics.Reading(1e6),
        forensics.Reading(np.nan, region=np.eye(4)),
        forensics.Reading(99, region=np.eye(4), obstacle="it is dark"),
        forensics.Reading(99, region=255 * np.eye(4)),
        forensics.Reading(99, region=np.ones(4)),
    ],
)
def test_a_cue_that_misbehaves_is_named_and_decides_nothing(register, reading):
    register("mine", forensics.Cue(lambda pixels: reading))
    with pytest.raises(forensics.ForensicsError, match="'mine' gave a bad reading"):
        locate(noise())


def test_a_classifier_that_cannot_be_fitted_ends_the_run_with_the_cause(run, cameras):
    Path("r.toml").write_text(
        'features = "lbp"\nclassifier.name = "sklearn.naive_bayes.MultinomialNB"'
    )
    with pytest.raises(forensics.ForensicsError, match=r"MultinomialNB.*Negative values"):
        run.train(cameras, "camera", "model", "r.toml")
