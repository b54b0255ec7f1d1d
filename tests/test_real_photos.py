"""The default methods on a few real photos. `benchmarks/` has the full figures."""

import re
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.controls import is_for_design, read_manifest

pytestmark = pytest.mark.slow


def test_locate_finds_columbias_splices_and_accuses_none_of_its_hosts(run, shared):
    summary = run.locate(shared / "columbia.csv", "out")
    assert summary["forgeries_caught"] > 0.9 and summary["false_alarms"] == 0
    assert summary["pixel_f1"] > 0.85


def test_the_splice_recipe_tells_casias_forgeries_from_hosts_saved_alike(run, shared):
    casia = read_manifest(shared / "casia1.csv")
    casia = casia[is_for_design(casia)]
    casia[casia.group.isin(casia.group.unique()[::4])].to_csv("some.csv")
    summary = run.train("some.csv", "splice", "model")
    assert summary["measured_on"] == "match" and summary["auc"] > 0.9
    assert summary["forgeries_caught"] > 0.5 and summary["false_alarms"] < 0.15


def test_the_camera_recipe_names_cameras_on_another_shoot_and_never_wrongly(run, shared):
    labels = [folder.name for folder in (shared / "cameras/other-shoot").iterdir()]
    known = [(path, n) for n in labels for path in sorted(shared.glob(f"cameras/train/{n}/*"))[:12]]
    pd.DataFrame(known, columns=["path", "label"]).to_csv("known.csv")
    # Only unaltered photos are scored, and the twelve altered variants are nearly all of the cost.
    default = (files("forensics.recipes") / "camera.toml").read_text()
    Path("quick.toml").write_text(re.sub(r"(photos_with_all_variants =) \d+", r"\1 3", default))
    run.train("known.csv", "camera", "model", "quick.toml")
    scores = run.evaluate("model", shared / "cameras/other-shoot")
    assert scores["balanced_accuracy"] > 0.8
    assert scores["right_verdicts"] > 0.4 and scores["wrong_verdicts"] < 0.05
