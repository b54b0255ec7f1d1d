import shutil
from pathlib import Path

import pandas as pd
import pytest

from flows.cli.launch import run_here
from flows.stages.examination import Inquiry, run_examine
from forensics import load_model
from forensics.extraction import examination, extract
from forensics.photos import view
from forensics.photos.decode import decode
from forensics.sample.case import write_case
from tests.building import command, counts
from tests.history.files import original


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return write_case(tmp_path_factory.mktemp("case"), (384, 512))


def results(folder):
    rows = pd.read_csv(f"{folder}/results.csv", keep_default_na=False)
    return rows.set_axis(rows.path.map(lambda path: Path(path).name))


@pytest.mark.slow
def test_the_commands_learn_a_camera_and_examine_a_zip_of_its_case(case, tmp_path):
    folder = Path(shutil.copytree(case, tmp_path / "case"))
    (folder / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "claim.pdf").write_bytes(b"%PDF")
    shutil.make_archive(tmp_path / "case", "zip", folder)
    command("encoders", case / "originals", "--out", "ours.json", cwd=tmp_path)
    options = "--out", "out", "--encoders", "ours.json", "--json"
    summary = command("examine", "case.zip", *options, cwd=tmp_path, status=3).json
    assert (counts(summary), summary["skipped"], summary["flagged"]) == ((9, 8, 0, 1), 1, 3)
    rows = results(tmp_path / "out")
    assert list(rows)[:9] == "path sha256 status error history edits score device reason".split()
    assert rows.history.tolist() == [
        "",
        *["camera_like"] * 5,
        "processed",
        "generated",
        "processed",
    ]
    assert rows.index[rows.edits == "spliced"].tolist() == ["IMG_0006.jpg"]
    assert "copy" in rows.reason["IMG_0006.jpg"] and "ComfyUI" in rows.reason["balloons.png"]
    assert set(rows.device[1:6]) == {"device-01"} and set(rows.reason[1:6]) == {""}


def test_each_photo_is_decoded_once_and_models_answer_as_in_predict(
    model, case, tmp_path, monkeypatch
):
    decoded = []
    for module in (examination, extract, view):
        monkeypatch.setattr(module, "decode", lambda *given: decoded.append(1) or decode(*given))
    other = shutil.copytree(model, tmp_path / "other/model")
    arguments = [str(case / "sent")], str(tmp_path / "out"), None, Inquiry([model, other])
    assert counts(run_here(run_examine, *arguments)) == (3, 3, 0, 0)
    assert counts(run_here(run_examine, *arguments)) == (3, 0, 3, 0)
    assert len(decoded) == 3
    expected = load_model(model).predict(case / "sent").verdict.tolist()
    assert results(tmp_path / "out")["verdict_other-model"].tolist() == expected


def test_locations_stay_out_unless_asked_for_and_metadata_moves_no_pixel_verdict(run):
    place = {1: "N", 2: (48.0, 7.0, 24.42), 3: "E", 4: (11.0, 0.0, 0.0)}
    Path("in").mkdir()
    Path("in/a.jpg").write_bytes(original(GPSInfo=place))
    Path("in/b.jpg").write_bytes(original(Software="Adobe Firefly"))
    run.examine("in", "out")
    rows = results("out")
    assert rows.history.tolist() == ["inconclusive", "generated"] and rows.score.nunique() == 1
    assert rows.has_location.tolist() == ["yes", "no"]
    assert not any("48.1234" in path.read_text() for path in Path("out").glob("*.*"))
    run.examine("in", "out", locations=True)
    assert all(
        "48.1234" in Path("out", name).read_text() for name in ("results.csv", "report.html")
    )


def test_a_case_in_which_every_photo_fails_still_gets_its_report(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"")
    summary = run_here(
        run_examine, [str(tmp_path / "a.jpg")], str(tmp_path / "out"), None, Inquiry()
    )
    assert summary["failed"] == 1 and "the file is empty" in Path(summary["report"]).read_text()
