import itertools
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from prefect.client.orchestration import get_client

from flows.runtime.run import Run
from flows.stages import training as stages
from forensics import load_model, open_features, read_photo
from forensics.datasets.split import hold_out
from forensics.errors import ForensicsError
from forensics.extraction.fanout import Runner
from forensics.judges.pipeline.classifiers import KINDS
from forensics.recipes.recipe import recipe_names
from forensics.sample.folders import write_cameras
from forensics.store.index import digests
from forensics.tasks import TASKS
from forensics.tasks.labelling import Labelling
from tests.building import counts, noise, write_noise
from tests.processes import wait_for

pytestmark = pytest.mark.slow

QUICK = "paper-lbp-logistic"


def test_training_measures_on_held_out_photos_then_refits_on_all(model):
    record, split = (
        json.loads((model / "report.json").read_text()),
        pd.read_csv(model / "split.csv"),
    )
    assert record["scored"] == (split.side == "held_out").sum() == 9
    assert record["held_out"] == "only photos"
    assert set(digests(split.sha256)) <= set(load_model(model).trained_on.digests)


def test_a_run_shows_its_stages_progress_and_plots_in_prefect(model):
    with get_client(sync_client=True) as prefect:
        artifacts = prefect.read_artifacts()
        assert {"progress", "markdown", "image"} <= {artifact.type for artifact in artifacts}
        assert "dask-dashboard" in {artifact.key for artifact in artifacts}
        wait_for(lambda: {"Extract features", "Fit"} <= {t.name for t in prefect.read_task_runs()})


def test_evaluation_scores_new_photos_and_the_contest(run, model, new_cameras):
    scores = run.evaluate(model, new_cameras, "original,jpeg70,resize0.5")
    by_variant = {name: row["accuracy"] for name, row in scores["variants"].items()}
    assert by_variant["original"] > 0.6
    altered = np.mean([by_variant["jpeg70+crop512"], by_variant["resize0.5+crop512"]])
    assert scores["weighted_accuracy"] == pytest.approx(0.7 * by_variant["crop512"] + 0.3 * altered)


def test_evaluation_leaves_out_what_the_model_was_trained_on(run, model, photos, new_cameras):
    with pytest.raises(ForensicsError, match="trained on all 36"):
        run.evaluate(model, photos)
    run.augment(photos, "fliph", "rlrn", export=photos.parent / "flipped")
    shutil.copytree(new_cameras, "flipped", dirs_exist_ok=True)
    scores = run.evaluate(model, "flipped")
    assert (scores["left_out_trained_on"], scores["scored"]) == (36, 12)


def test_exported_variants_are_lossless_and_keep_label_and_group(run, splices):
    summary = run.augment(splices, "rotate90,jpeg70", "rlrn", export="out")
    run.augment(splices, "jpeg70", "rlrn", export="out")
    parents = pd.read_csv(splices).set_index("path")
    exported = pd.read_csv(summary["export"])
    assert len(exported) == open_features("features.zarr", "rlrn").sizes["row"] == 48
    for row in exported[exported.variant == "rotate90"].itertuples():
        parent = parents.loc[str(Path(row.parent).relative_to(splices.parent))]
        assert (row.label, row.group) == (parent.label, parent.group)
        assert np.array_equal(read_photo(f"out/{row.path}"), np.rot90(read_photo(row.parent)))


def test_the_audit_exposes_a_shortcut_and_contradictions(run, tmp_path):
    for seed in range(20):
        write_noise(
            tmp_path / f"p/{('Au', 'Tp')[seed % 2]}/{seed}.jpg", seed, quality=70 + seed % 2
        )
    shutil.copy("p/Au/0.jpg", "p/Tp/copy.jpg")
    summary = run.train("p", "splice", "model", "paper-rlrn")
    assert summary["audit"]["file_properties_accuracy"] == 1
    assert "This is a shortcut" in Path(summary["report"]).read_text()
    assert [Path(failure["path"]).name for failure in summary["failures"]] == ["0.jpg", "copy.jpg"]


def test_a_pile_is_labelled_from_exif_and_names_stay_text(run, tmp_path):
    Path("pile").mkdir()
    names = ["<script>$a^$", "=SUM(1)"]
    for seed in range(11):
        exif = Image.Exif()
        exif[272] = names[seed % 2] if seed < 10 else "stray"
        Image.fromarray(noise(seed) >> seed % 2).save(f"pile/<b>{seed}.jpg", exif=exif)
    summary = run.train("pile", "camera", "model", QUICK, label_from="exif")
    assert summary["labels"] == names
    assert "'stray'" in " ".join(summary["audit"]["findings"])
    run.augment("pile", "fliph", "rlrn", export="flipped")
    assert run.train("flipped", "camera", "other", QUICK, label_from="exif")["labels"] == names
    run.predict("model", "pile", "out.csv", "page.html")
    assert set(pd.read_csv("out.csv").verdict) == {names[0], "'=SUM(1)"}
    for page in (Path("page.html").read_text(), Path("model/report.html").read_text()):
        assert "&lt;script&gt;$a^$" in page and "<script>$" not in page
        assert "<b>1.jpg" not in page and 'src="http' not in page


def test_small_photos_get_candidates_a_maker_and_a_warning_about_other_devices(
    run, cameras, new_cameras
):
    paths = sorted(cameras.rglob("*.jpg"))
    labels = [path.parent.name for path in paths]
    table = {"path": paths, "label": labels, "maker": [name.partition("-")[0] for name in labels]}
    pd.DataFrame(table).to_csv("m.csv")
    summary = run.train("m.csv", "camera", "model")
    assert (summary["among_candidates"], summary["fit"]["lookalikes"]) == (1, {})
    assert "do not hold for another owner" in Path(summary["report"]).read_text()
    rows = load_model("model").predict([new_cameras, noise()])
    truth = rows.path[:-1].map(lambda path: Path(path).parent.name)
    assert rows.best_label[:-1].tolist() == truth.tolist()
    named = rows[rows.verdict.isin(labels)]
    assert len(named) >= 9 and len(rows) - 1 not in named.index
    assert named.candidates.tolist() == named.verdict.tolist()
    assert named.maker.tolist() == [name.partition("-")[0] for name in named.verdict]


def test_adding_a_camera_extracts_only_its_photos(run, photos):
    run.train(photos, "camera", "model", QUICK)
    for seed in range(5):
        write_noise(photos / f"added/{seed}.jpg", seed)
    assert counts(run.train(photos, "camera", "model", QUICK)) == (41, 5, 36, 0)
    assert "added" in load_model("model").labels


def test_outputs_never_replace_other_files_or_enter_the_source(run, model, photos):
    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    Path("truth.csv").write_text("fname,camera\na.tif,X\n")
    for attempt, cause in (
        (lambda: run.train(photos, "camera", "mine"), "not written by forensics"),
        (lambda: run.predict(model, photos, "mine/report.html"), "not written by forensics"),
        (lambda: run.predict(model, photos, "truth.csv", kaggle=True), "not written by forensics"),
        (lambda: run.evaluate(model, photos, out=model), "holds a model"),
        (lambda: run.augment(photos, "fliph", export="."), "holds the source"),
        (lambda: run.locate(photos, "mine/report.html"), "not written by forensics"),
        (lambda: run.extract(photos, store=photos / "store"), "never written to"),
    ):
        with pytest.raises(ForensicsError, match=cause):
            attempt()
    assert [path.read_text() for path in Path("mine").iterdir()] == ["mine"]


@pytest.fixture(scope="module")
def shuffled(tmp_path_factory):
    """Photos that are easy to tell apart, under labels that say nothing about them."""
    folder = tmp_path_factory.mktemp("shuffled")
    paths = sorted(write_cameras(folder / "photos", 60, cameras=2, size=(128, 128)).rglob("*.jpg"))
    random.Random(0).shuffle(paths)
    # Two groups of each label, so that half of the photos are held out.
    table = {"path": paths, "label": ["authentic", "spliced"] * 60, "group": [0, 1, 2, 3] * 30}
    pd.DataFrame(table).to_csv(folder / "all.csv")
    return folder


@pytest.mark.parametrize("recipe", recipe_names())
def test_shuffled_labels_give_chance(run, shuffled, recipe):
    task = recipe if recipe in TASKS else "splice" if "rlrn" in recipe else "camera"
    summary = run.train(shuffled / "all.csv", task, "model", recipe, store=shuffled / "store")
    # Luck gets 42 of 60 right once in 750 tries.
    assert summary["scored"] == 60 and summary["accuracy"] < 0.7
    assert load_model("model").labels == ["authentic", "spliced"]


def test_a_source_that_can_spare_no_group_is_trained_on_and_given_no_score(run, cameras):
    paths = sorted(cameras.rglob("*.jpg"))
    labels = [path.parent.name for path in paths]
    pd.DataFrame({"path": paths, "label": labels, "group": labels}).to_csv("m.csv")
    summary = run.train("m.csv", "camera", "model", QUICK)
    assert (summary["held_out"], summary["accuracy"]) == ("nothing", None)
    run.predict("model", paths[0], "v.csv", "v.html")
    assert "Nothing could be held out" in Path("v.html").read_text()
    assert pd.read_csv("v.csv").verdict[0] == labels[0]


def date_photos(folder, days):
    """Give each photo EXIF, without touching its pixels."""
    for path, day in zip(sorted(folder.rglob("*.jpg")), itertools.cycle(days)):
        exif = Image.Exif()
        exif.update({272: path.parent.name, 306: f"2026:01:{day:02} 12:00:00"})
        data, payload = path.read_bytes(), exif.tobytes()
        path.write_bytes(
            data[:2] + b"\xff\xe1" + (len(payload) + 2).to_bytes(2) + payload + data[2:]
        )


def test_evaluation_leaves_out_training_shoots_and_copies_with_other_metadata(
    run, photos, cameras, new_cameras
):
    date_photos(photos, [1, 2, 3])
    run.train(photos, "camera", "model", QUICK)
    date_photos(shutil.copytree(new_cameras, Path("new")), [1, 9])
    shutil.copy(min(cameras.rglob("*.jpg")), min(Path("new").iterdir()) / "stripped.jpg")
    scores = run.evaluate("model", "new")
    assert [scores[key] for key in ("left_out_trained_on", "left_out_same_shoot", "scored")] == [
        1,
        6,
        6,
    ]
    date_photos(shutil.copytree(new_cameras, Path("same")), [1])
    assert "12 photos are from a training shoot" in str(run.evaluate("model", "same")["audit"])


def test_copies_that_differ_only_in_metadata_count_once(run, photos, cameras):
    date_photos(photos, [1])
    for path in cameras.rglob("*.jpg"):
        shutil.copy(path, photos / path.parent.name / f"stripped-{path.name}")
    run.train(photos, "camera", "model", QUICK)
    assert len(pd.read_csv("model/split.csv")) == 36


def test_the_report_says_how_many_photos_the_judge_learnt_from(run, cameras, monkeypatch):
    monkeypatch.setitem(KINDS, "knn", KINDS["knn"]._replace(most_rows=60))
    summary = run.train(cameras, "camera", "model", "paper-lbp-knn")
    assert summary["fit"]["photos"] == 12
    assert "learnt from 12 of the 27 photos" in Path(summary["report"]).read_text()


def test_writers_that_race_leave_one_whole_model(cameras, tmp_path):
    local, camera = Run(Runner()), TASKS["camera"]
    surveyed, labelled = stages.survey_labelled(local, cameras, tmp_path / "s", Labelling(camera))
    trained = [
        stages.train_on(
            local, surveyed, camera.recipe(QUICK), hold_out(labelled, seed), refit=False
        )
        for seed in range(2)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: stages.save(each, tmp_path / "model"), trained * 2))
    split = pd.read_csv(tmp_path / "model/split.csv").query("side == 'held_out'")
    assert set(digests(split.sha256)).isdisjoint(load_model(tmp_path / "model").trained_on.digests)
    assert len(list((tmp_path / "model/data").iterdir())) == 1


def test_compare_gives_every_row_of_the_camera_paper(run, cameras):
    results = pd.read_csv(run.compare(cameras, "camera", "out")["results"])
    assert list(results)[:5] == ["features", "reduction", "classifier", "protocol", "accuracy"]
    published = results.dropna(subset="paper_accuracy")
    assert published.paper_accuracy.tolist() == [0.81, 0.82, 0.86, 0.73, 0.77, 0.77]
    assert set(results.protocol) == {"paper", "grouped"}
    assert (results.scored == 36).all() and results.accuracy.min() > 0.6


def test_the_matched_control_removes_what_saving_gave_away(run, tmp_path, monkeypatch):
    from forensics.evaluation import papers

    monkeypatch.setattr(papers, "_CHANNELS", ("Y", "grey"))
    for seed in range(48):
        grey = Image.fromarray(noise(seed, (128, 128))[..., 0] // 32)
        (tmp_path / f"blocks/{('Au', 'Sp')[seed % 2]}").mkdir(parents=True, exist_ok=True)
        grey.save(f"blocks/Sp/{seed}.jpg" if seed % 2 else f"blocks/Au/{seed}.bmp", quality=75)
    results = pd.read_csv(run.compare("blocks", "splice", "out")["results"])
    assert set(results.reduction) == {
        "none",
        *(m + n for m in ("pca", "kpca") for n in ("10", "50", "95")),
    }
    means = results.groupby("protocol").accuracy.mean()
    assert means["paper"] > 0.9 and means["matched"] < 0.7


def test_the_papers_recipes_reach_their_floor_on_casia(run, shared):
    summary = run.train(shared / "casia1.csv", "splice", "model", "paper-rlrn")
    assert summary["accuracy"] >= 0.9
    assert summary["audit"]["file_properties_accuracy"] > 0.99
