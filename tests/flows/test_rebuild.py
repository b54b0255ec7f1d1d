import json
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from PIL import Image
from prefect.client.orchestration import get_client

from flows.schedule_file import Rebuild, read_schedule
from forensics import load_model
from forensics.errors import ForensicsError, UsageError
from forensics.models.published import Published
from forensics.store.index import digests
from tests.building import COMMAND, counts, noise, write_noise
from tests.processes import background, wait_for

pytestmark = pytest.mark.slow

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
        assert held_out.isdisjoint(load_model(folder).trained_on.digests)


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


def test_a_trained_model_is_kept(run, settings, model):
    shutil.copytree(model, "model")
    run.rebuild(settings)
    kept = min(
        Path("model/versions").iterdir(),
        key=lambda version: "version" in load_model(version).record,
    )
    assert (kept / "model.json").read_bytes() == (model / "model.json").read_bytes()


def test_a_trained_model_is_not_replaced_by_one_that_scores_far_less(run, settings, model, photos):
    shutil.copytree(model, "model")
    labels = sorted(photos.iterdir())
    for number, path in enumerate(sorted(photos.rglob("*.jpg"))):
        path.rename(labels[number % 3] / f"mixed-{number}.jpg")
    assert not run.rebuild(settings)["published"]
    assert Path("model/model.json").read_bytes() == (model / "model.json").read_bytes()
    assert run.rebuild(settings, accept_changes=True)["published"]


def test_a_model_that_cannot_be_loaded_is_neither_passed_over_nor_lost(run, settings, model):
    shutil.copytree(model, "model")
    card = Path("model/model.json")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 99}))
    before = snapshot("model/data") | {card: card.read_bytes()}
    with pytest.raises(ForensicsError, match=r"format 99.*left as it is.*--accept-changes"):
        run.rebuild(settings)
    assert before.items() <= snapshot("model").items()
    assert run.rebuild(settings, accept_changes=True)["published"]
    assert set(before.values()) <= set(snapshot("model/versions").values())


def test_splice_models_are_compared_on_photos_that_are_saved_alike(run, tmp_path):
    for seed in range(100):
        name = f"Sp/{seed}.jpg" if seed % 2 else f"Au/{seed}.bmp"
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(noise(seed, (128, 128))[..., 0] // 32).save(f"photos/{name}", quality=75)
    Path("r.toml").write_text('features = "rlrn:Y"')
    settings = Rebuild(source="photos", task="splice", out="model", recipe="r.toml")
    assert run.rebuild(settings)["accuracy"] > 0.9  # It has learnt how the files were saved.
    min(Path("photos/Au").iterdir()).unlink()
    assert run.rebuild(settings)["holdout"]["old"] < 0.7


def test_runs_do_not_overlap(run, settings):
    with (
        FileLock(Published.claim("model").lock),
        pytest.raises(ForensicsError, match="still running"),
    ):
        run.rebuild(settings)


def test_a_served_schedule_runs_and_offers_every_flow_with_a_typed_form(server, photos, tmp_path):
    (tmp_path / "often.toml").write_text(SCHEDULE + 'interval = "1 hour"\nworkers = 1\n')
    with (
        background(COMMAND, "schedule", tmp_path / "often.toml", cwd=tmp_path) as process,
        get_client(sync_client=True) as prefect,
    ):
        wait_for(lambda: len(prefect.read_deployments()) == 11)
        form = prefect.read_deployment_by_name("train/often").parameter_openapi_schema
        assert form["properties"]["task"]["enum"] == ["camera", "device", "splice"]
        assert all(field["description"] for field in form["properties"].values())
        rebuild = prefect.read_deployment_by_name("rebuild/often")
        assert rebuild.schedules[0].schedule.interval.total_seconds() == 3600
        launched = prefect.create_flow_run_from_deployment(rebuild.id)
        wait_for(lambda: prefect.read_flow_run(launched.id).state.is_final())
        assert prefect.read_flow_run(launched.id).state.is_completed()
        only_required = {"model": str(tmp_path / "model"), "sources": [str(min(photos.iterdir()))]}
        predict = prefect.read_deployment_by_name("predict/often")
        asked = prefect.create_flow_run_from_deployment(predict.id, parameters=only_required)
        wait_for(lambda: prefect.read_flow_run(asked.id).state.is_final())
        assert len(pd.read_csv(tmp_path / f"verdicts/{asked.id}.csv")) == 12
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
