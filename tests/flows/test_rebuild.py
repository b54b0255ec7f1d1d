import json
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from prefect.client.orchestration import get_client

from flows.schedule_file import read_schedule
from forensics import load_model
from forensics.errors import ForensicsError, UsageError
from forensics.models.published import Published
from forensics.store.index import digests
from tests.building import COMMAND, counts, write_noise
from tests.processes import background, wait_for

SCHEDULE = 'source = "photos"\ntask = "camera"\nout = "model"\nrecipe = "paper-lbp-logistic"\n'


@pytest.fixture
def settings(photos, tmp_path):
    (tmp_path / "nightly.toml").write_text(SCHEDULE + 'cron = "0 2 * * *"\nvariants = "fliph"\n')
    return read_schedule(tmp_path / "nightly.toml").rebuild


def snapshot(*folders):
    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def test_a_rebuild_retrains_only_after_a_change_and_never_on_the_holdout(run, settings, photos):
    assert run.rebuild(settings)["published"]
    again = run.rebuild(settings)
    assert counts(again) == (36, 0, 36, 0) and not again["retrained"]
    first, second, third, *_ = sorted(photos.rglob("*.jpg"))
    first.unlink()
    write_noise(second)
    third.rename(max(photos.iterdir()) / "relabelled.jpg")
    changed = run.rebuild(settings)
    assert counts(changed) == (35, 1, 34, 0) and changed["published"]
    versions = sorted(Path("model/versions").iterdir())
    splits = pd.concat(pd.read_csv(version / "split.csv") for version in versions)
    held_out = set(digests(splits.sha256[splits.side == "held_out"]))
    assert len(versions) == 2 and held_out
    for folder in [*versions, "model"]:
        assert held_out.isdisjoint(load_model(folder).trained_on)


def test_a_clearly_worse_model_is_kept_but_not_published(run, settings, photos):
    run.rebuild(settings)
    card = Path("model/model.json").read_bytes()
    labels = sorted(photos.iterdir())
    for row in pd.read_csv("model/split.csv").query("side == 'training'").itertuples():
        path = Path(row.path)
        path.rename(labels[labels.index(path.parent) - 1] / f"wrong-{row.Index}.jpg")
    summary = run.rebuild(settings)
    assert summary["retrained"] and not summary["published"]
    assert Path("model/model.json").read_bytes() == card
    assert not run.rebuild(settings)["retrained"]


def test_a_loss_fails_the_run_and_changes_nothing_until_accepted(run, settings, photos, cameras):
    run.rebuild(settings)
    before = snapshot("model", "features.zarr")
    for lose, cause in (
        (lambda: shutil.rmtree(photos), "does not exist"),
        (lambda: shutil.rmtree(min(photos.iterdir())), "The label .*--accept-changes"),
        (
            lambda: [path.unlink() for path in sorted(photos.rglob("*.jpg"))[::4]],
            "9 of 36.*--accept",
        ),
    ):
        shutil.copytree(cameras, photos, dirs_exist_ok=True)
        lose()
        with pytest.raises(ForensicsError, match=cause):
            run.rebuild(settings)
        assert snapshot("model", "features.zarr") == before
    assert run.rebuild(settings, accept_changes=True)["retrained"]
    assert not run.rebuild(settings)["retrained"]


def test_truncated_photos_are_losses_and_a_renamed_label_is_not(run, settings, photos):
    run.rebuild(settings)
    renamed = min(photos.iterdir()).rename(photos / "renamed")
    assert "renamed" in run.rebuild(settings)["labels"]
    for path in renamed.iterdir():
        path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(ForensicsError, match="The label 'renamed' has vanished"):
        run.rebuild(settings)


def test_a_trained_model_is_kept_and_a_broken_one_replaced(run, settings, model):
    shutil.copytree(model, "model")
    run.rebuild(settings)
    assert len(load_model(min(Path("model/versions").iterdir())).trained_on) == 36
    next(Path("model/data").glob("*.skops")).unlink()
    assert run.rebuild(settings)["published"]


def test_runs_do_not_overlap(run, settings):
    with (
        FileLock(Published.claim("model").lock),
        pytest.raises(ForensicsError, match="still running"),
    ):
        run.rebuild(settings)


def test_a_served_schedule_runs_and_offers_every_flow_with_a_typed_form(server, photos, tmp_path):
    (tmp_path / "often.toml").write_text(SCHEDULE + 'interval = "1 hour"\nworkers = 1\n')
    with (
        background(COMMAND, "schedule", tmp_path / "often.toml") as process,
        get_client(sync_client=True) as prefect,
    ):
        wait_for(lambda: len(prefect.read_deployments()) == 9)
        form = prefect.read_deployment_by_name("train/often").parameter_openapi_schema
        assert form["properties"]["task"]["enum"] == ["camera", "splice"]
        rebuild = prefect.read_deployment_by_name("rebuild/often")
        assert rebuild.schedules[0].schedule.interval.total_seconds() == 3600
        launched = prefect.create_flow_run_from_deployment(rebuild.id)
        wait_for(lambda: prefect.read_flow_run(launched.id).state.is_final())
        assert prefect.read_flow_run(launched.id).state.is_completed()
        process.send_signal(signal.SIGTERM)
    assert json.loads((tmp_path / "model/report.json").read_text())["photos"] == 36


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("", "either cron or interval"),
        ('cron = "nightly"', "cron"),
        ('cron = "0 2 * * *"\ntimezone = "Mars"', "timezone"),
        ('interval = 60\nstor = "x"', "unknown key 'stor'"),
    ],
)
def test_a_bad_schedule_names_the_cause(tmp_path, extra, cause):
    (tmp_path / "s.toml").write_text(SCHEDULE + extra)
    with pytest.raises(UsageError, match=cause):
        read_schedule(tmp_path / "s.toml")


def test_the_example_schedule_is_valid():
    assert read_schedule(Path(__file__).parents[2] / "deploy/nightly.toml").cron == "0 2 * * *"
