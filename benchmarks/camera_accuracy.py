"""Score camera recipes on real photos: python -m benchmarks.camera_accuracy FOLDER [RECIPE...]

FOLDER holds train, same-shoot, other-shoot and unknown, each with a sub-folder per camera model.
"""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

import flows
from benchmarks.measuring import heading, row, seconds, started

_CROPS = ("crop512", "shift3+crop512", "rotate90+crop512")


def _figures(folder: Path, recipe: str) -> dict[str, float]:
    spent = seconds(flows.train, folder / "train", "camera", recipe, recipe)
    other, same = (
        flows.evaluate(recipe, folder / name, "alterations+crop512")["contest"]["balanced_accuracy"]
        for name in ("other-shoot", "same-shoot")
    )
    crops = flows.evaluate(recipe, folder / "other-shoot", list(_CROPS))["variants"]
    unknown = flows.evaluate(recipe, folder / "unknown", "crop512")["unknown_labels"]
    return {
        "Other shoot, unaltered": other["unaltered"],
        "Other shoot, off the JPEG grid": crops[_CROPS[1]]["balanced_accuracy"],
        "Other shoot, after a quarter turn": crops[_CROPS[2]]["balanced_accuracy"],
        "Other shoot, altered": other["altered"],
        "Other shoot, weighted": other["weighted"],
        "Other shoot, unaltered: the verdict is the right name": crops[_CROPS[0]]["right_verdicts"],
        "Same shoot, unaltered": same["unaltered"],
        "Same shoot, altered": same["altered"],
        "Unknown cameras that get no name": unknown["unnamed"],
        "Training, start-up aside (s)": spent,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument(
        "recipes", nargs="*", default=["camera", "paper-lbp-network", "paper-wavelet-logistic"]
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, started(), chdir(work):
        columns = [_figures(options.folder, recipe) for recipe in options.recipes]
    heading("512 px crops", *options.recipes)
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main()
