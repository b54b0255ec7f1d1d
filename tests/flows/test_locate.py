import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from forensics import read_photo, score_maps
from forensics.sample.splices import make_forgery
from forensics.store.compaction import compact
from forensics.store.repair import verify
from forensics.store.store import Store
from tests.building import command, counts, noise, write_noise

pytestmark = pytest.mark.slow


def marked(path):
    return np.asarray(Image.open(path)).ravel() > 0


def test_locate_scores_masks_names_bad_ones_and_resumes(run, splices):
    shutil.copytree(splices.parent, "in")
    manifest = Path("in") / splices.name
    missing, empty, wrong = (
        Path("in") / mask for mask in pd.read_csv(manifest)["mask"].dropna()[:3]
    )
    missing.unlink()
    Image.new("L", (192, 128)).save(empty)
    Image.new("L", (64, 64), 255).save(wrong)
    summary = run.locate(manifest, "out")
    assert counts(summary) == (24, 24, 0, 0) and summary["masks"] == 9
    causes = " ".join(row["error"] for row in summary["unusable_masks"])
    assert all(cause in causes for cause in ("does not exist", "is empty", "64×64"))
    results = pd.read_csv("out/results.csv")
    truths = {
        str(manifest.parent.resolve() / row.path): row.mask
        for row in pd.read_csv(manifest).itertuples()
    }
    scored = results.dropna(subset="pixel_f1")
    plain = [
        f1_score(marked(f"in/{truths[row.path]}"), marked(f"out/{row.mask}"))
        for row in scored.itertuples()
    ]
    assert scored.pixel_f1.tolist() == pytest.approx(plain) and len(plain) == 9
    assert 0.3 < summary["pixel_f1"] == pytest.approx(np.mean(plain))
    assert list(results)[:8] == "path sha256 status verdict score heatmap mask error".split()
    heatmap = Path("out", results.heatmap[0])
    whole = heatmap.read_bytes()
    for damaged in (heatmap, next(Path("out").rglob(f"{results.sha256[1]}.npz"))):
        damaged.write_bytes(b"cut short")
    assert counts(run.locate(manifest, "out")) == (24, 1, 23, 0)
    assert heatmap.read_bytes() == whole
    assert pd.read_csv("out/results.csv").equals(results)


def test_maps_lie_on_the_stored_grid_and_overlays_are_upright(run):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(noise(shape=(100, 160))).save("turned.jpg", exif=exif)
    run.locate("turned.jpg", "out", store="store")
    row = pd.read_csv("out/results.csv").iloc[0]
    sizes = [Image.open(f"out/{row[name]}").size for name in ("heatmap", "mask", "overlay")]
    assert sizes == [(160, 100), (160, 100), (2 * 100, 160)]
    assert counts(run.locate("turned.jpg", "elsewhere", store="store")) == (1, 0, 1, 0)


def test_a_turned_photo_is_described_and_scored_as_it_is_shown(run):
    forgery = make_forgery((256, 384), np.random.default_rng(0))
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(forgery.forged).save("turned.png", exif=exif)
    Image.fromarray(np.rot90(forgery.forged, -1)).save("upright.png")
    Image.fromarray(np.rot90(forgery.mask, -1)).save("mask.png")
    Path("m.csv").write_text("path,label,mask\nturned.png,fake,mask.png\nupright.png,fake,mask.png")
    run.locate("m.csv", "out")
    rows = pd.read_csv("out/results.csv")
    assert rows.reason.str.extract(r"at the ([a-z ]+)")[0].nunique(dropna=False) == 1
    assert rows.pixel_f1.min() > 0.7


def test_a_photo_in_which_nothing_was_found_has_no_region_marked(run, cameras):
    run.locate(min(cameras.rglob("*.jpg")), "out")
    row = pd.read_csv("out/results.csv").iloc[0]
    plain, tinted = np.hsplit(np.asarray(Image.open(f"out/{row.overlay}"), int), 2)
    page = Path("out/report.html").read_text()
    assert row.verdict == "nothing_found" and np.abs(plain - tinted).mean() < 0.5
    assert row["mask"] not in page and row.heatmap not in page


def test_runs_that_share_an_output_folder_keep_each_others_rows(tmp_path):
    paths = [write_noise(tmp_path / f"{'abc'[n % 3]}/{n}.png", n) for n in range(6)]
    with ThreadPoolExecutor() as pool:
        sources = (["a/0.png", "a/3.png"], ["b"])
        list(pool.map(lambda each: command("locate", *each, "--out", "out", cwd=tmp_path), sources))
    paths.pop(0).unlink()
    command("locate", "a", "--out", "out", cwd=tmp_path)
    expected = {str(path) for path in paths if path.parent.name != "c"}
    assert sorted(pd.read_csv(tmp_path / "out/results.csv").path) == sorted(expected)
    assert all(path in (tmp_path / "out/report.html").read_text() for path in expected)


def test_findings_in_a_store_are_verified_and_pruned(run):
    first, _ = (write_noise(Path(f"in/{number}.png"), number) for number in range(2))
    run.locate("in", "out", store="store")
    first.unlink()
    run.locate("in", "out", store="store")
    compact(Store.open("store"), prune=True)
    (kept,) = Path("store").resolve().rglob("*.npz")
    kept.write_bytes(kept.read_bytes()[:-99])
    assert verify("store") == [str(kept)]


def test_another_tools_maps_get_the_scores_that_ours_do(run, splices):
    ours = run.locate(splices, "out")
    Path("theirs").mkdir()
    for row in pd.read_csv("out/results.csv").itertuples():
        shutil.copy(f"out/{row.mask}", f"theirs/{Path(row.path).stem}.png")
    theirs = command("score", splices, "theirs", "--json").json
    for name in ("pixel_f1", "pixel_iou", "pixel_mcc"):
        assert theirs[name] == pytest.approx(ours[name])
    for path in Path("theirs").iterdir():
        Image.open(path).point(lambda level: level // 255).save(path)
    assert score_maps(splices, "theirs")[0]["pixel_f1"] == pytest.approx(ours["pixel_f1"])
    assert sum(row["pixel_f1"] is not None for row in theirs["rows"]) == 12


def test_skipped_files_are_named(run):
    write_noise(Path("in/a.png"))
    Path("in/claim.pdf").write_bytes(b"%PDF-1.4")
    summary = run.locate("in", "out")
    assert [Path(file["path"]).name for file in summary["skipped_files"]] == ["claim.pdf"]
    assert "claim.pdf" in Path(summary["report"]).read_text()


def test_exported_edits_come_with_masks_that_locate_is_scored_on(run, cameras):
    pd.DataFrame({"path": sorted(cameras.rglob("*.jpg"))[:3], "label": "any"}).to_csv("hosts.csv")
    summary = run.augment("hosts.csv", "original,paste+jpeg92,retext", "rlrn", export="edited")
    exported = pd.read_csv(summary["export"], keep_default_na=False)
    assert exported.label.value_counts().to_dict() == {"spliced": 6, "authentic": 3}
    assert ((exported["mask"] != "") == (exported.label == "spliced")).all()
    pasted = exported[exported.donor != ""]
    assert len(pasted) == 3 and (pasted.donor != pasted.parent).all()
    for row in exported[exported.variant == "retext"].itertuples():
        changed = (read_photo(f"edited/{row.path}") != read_photo(row.parent)).any(axis=2)
        mask = read_photo(f"edited/{row.mask}")[..., 0] > 0
        assert (changed & mask).sum() > 0.6 * (changed | mask).sum()
    scores = run.locate(summary["export"], "out")
    assert scores["masks"] == 6 and scores["pixel_f1"] > 0.25  # An all-white mask has about 0.1.
