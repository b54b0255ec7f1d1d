"""Score `locate` on real photos: python -m benchmarks.locate_accuracy FOLDER

FOLDER holds casia1.csv and columbia.csv. CASIA is scored on the half not used for design.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import pandas as pd

import flows
from benchmarks.controls import QUALITIES, is_for_design, read_manifest, saved, write_controls
from benchmarks.measuring import heading, row, started
from forensics.verdicts import AUTHENTIC, INCONCLUSIVE

_FIGURES = {
    "pixel_f1": "Pixel F1",
    "pixel_iou": "IoU",
    "pixel_mcc": "MCC",
    "image_auc": "Image AUC",
    "forgeries_caught": "Forgeries called",
    "false_alarms": "False alarms",
}


def _resaved(paths: list[str], folder: Path) -> pd.DataFrame:
    folder.mkdir()
    for number, (path, quality) in enumerate(zip(paths, itertools.cycle(QUALITIES))):
        (folder / f"{number}.jpg").write_bytes(saved(path, quality=quality).getvalue())
    return pd.DataFrame({"path": sorted(folder.iterdir()), "label": AUTHENTIC})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    folder = parser.parse_args().folder
    casia = read_manifest(folder / "casia1.csv")
    casia = casia[~is_for_design(casia)]
    with tempfile.TemporaryDirectory() as scratch, started():
        work = Path(scratch)
        untouched = list(casia.path[casia.label == AUTHENTIC])
        sources = {
            "Columbia": read_manifest(folder / "columbia.csv"),
            **{f"CASIA, {name}": photos for name, photos in write_controls(casia, work).items()},
            "CASIA's authentic, re-saved at 60 to 100": _resaved(untouched, work / "casia"),
        }
        heading("Source", "Photos", *_FIGURES.values(), "Inconclusive")
        for name, photos in sources.items():
            photos.to_csv(work / "source.csv", index=False)
            found = flows.locate(work / "source.csv", work / name)
            unsure = found["verdicts"].get(INCONCLUSIVE, 0) / len(photos)
            row(name, len(photos), *(found.get(key, "") for key in _FIGURES), unsure)


if __name__ == "__main__":
    main()
