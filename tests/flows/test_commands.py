import io
import shutil
import subprocess
import sys

import httpx
import pandas as pd
import pytest

from forensics import ForensicsError
from tests.building import command, counts


def test_help_imports_nothing_heavy():
    probe = "import sys, flows.cli.commands; print({'numpy', 'prefect', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_the_ui_is_served_to_its_own_pages_only(server):
    assert "<title>Prefect" in httpx.get(server.ui, follow_redirects=True).text
    answer = httpx.get(f"{server.api}/health", headers={"Origin": "http://elsewhere.example"})
    assert answer.is_success and "access-control-allow-origin" not in answer.headers


def test_failed_photos_give_status_3_and_one_json_object(server, photos, tmp_path):
    (photos / "empty.jpg").touch()
    done = command("extract", photos, "--features", "rlrn", "--json", status=3, cwd=tmp_path)
    assert counts(done.json) == (37, 36, 0, 1)
    assert "empty.jpg: the file is empty" in done.stderr and "Next:" in done.stderr
    assert "empty.jpg" in command("store", "status", cwd=tmp_path).stdout
    next(tmp_path.glob("features.zarr/segments/*/values/c*")).unlink()
    assert not command("store", "verify", "--json", status=1, cwd=tmp_path).json["ok"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["extract", "nowhere"], 1, "does not exist"),
        (["extract", ".", "--features", "lpb"], 2, "Unknown feature set"),
        (["augment", ".", "--variants", "blur"], 2, "Unknown variant"),
        (["train", ".", "--task", "camera", "--out", "../m"], 1, "No photos"),
        (["store", "status"], 1, "not a feature store"),
    ],
)
def test_a_mistake_gets_one_line(server, tmp_path, arguments, status, cause):
    (line,) = command(*arguments, status=status, cwd=tmp_path).stderr.splitlines()
    assert cause in line
    assert list(tmp_path.iterdir()) == []


def test_predict_prints_a_row_for_every_file(model, new_cameras, tmp_path):
    source = shutil.copytree(new_cameras, tmp_path / "in")
    (source / "bad.jpg").write_text("not a photo")
    rows = pd.read_csv(io.StringIO(command("predict", model, "in", status=3, cwd=tmp_path).stdout))
    assert list(rows)[:5] == ["path", "sha256", "status", "verdict", "best_label"]
    assert rows.status.value_counts().to_dict() == {"ok": 12, "failed": 1}
    assert list(tmp_path.iterdir()) == [source]


def test_predict_gives_the_same_rows_through_a_store_and_for_kaggle(run, model, new_cameras):
    direct = pd.DataFrame(run.predict(model, new_cameras)["rows"])
    stored = pd.DataFrame(run.predict(model, new_cameras, store="store")["rows"])
    pd.testing.assert_frame_equal(direct, stored)
    for _ in range(2):
        run.predict(model, new_cameras, "kaggle.csv", kaggle=True)
    assert pd.read_csv("kaggle.csv").to_dict("list") == {
        "fname": [path.rpartition("/")[2] for path in direct.path],
        "camera": direct.best_label.tolist(),
    }


def test_predict_writes_the_format_that_the_name_says(run, model, new_cameras):
    for name in ("v.csv", "v.parquet", "v.parquet"):
        run.predict(model, new_cameras, name)
    assert pd.read_parquet("v.parquet").verdict.tolist() == pd.read_csv("v.csv").verdict.tolist()
    pd.DataFrame({"mine": [1]}).to_parquet("mine.parquet")
    for name, cause in (("mine.parquet", "not written by forensics"), ("v.xlsx", "Use .csv")):
        with pytest.raises(ForensicsError, match=cause):
            run.predict(model, new_cameras, name)
