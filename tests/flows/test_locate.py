import shutil
from pathlib import Path

import pandas as pd
from PIL import Image

from tests.building import counts, noise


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
    assert summary["pixel_f1"] >= summary["pixel_f1_uninverted"]
    results = pd.read_csv("out/results.csv")
    assert list(results)[:8] == "path sha256 status verdict score heatmap mask error".split()
    Path("out", results.heatmap[0]).write_bytes(b"cut short")
    assert counts(run.locate(manifest, "out")) == (24, 1, 23, 0)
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
