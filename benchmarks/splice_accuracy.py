"""Score a splice recipe on real photos: python -m benchmarks.splice_accuracy FOLDER

FOLDER holds casia1.csv, columbia.csv and cameras/. The model learns from the CASIA groups whose
name's SHA-256 starts with an even byte, which are those used to design it, and the rest score it.
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.controls import (
    QUALITIES,
    decoded,
    is_for_design,
    read_manifest,
    saved,
    saved_like,
    write_controls,
)
from benchmarks.measuring import heading, row
from flows.runtime.run import Run
from flows.stages import training as training_stages
from flows.stages.extraction import survey_into
from forensics import read_photo
from forensics.datasets.rates import auc
from forensics.datasets.split import hold_out
from forensics.extraction.fanout import Runner
from forensics.models.model import Model
from forensics.photos.source import list_source
from forensics.tasks import TASKS
from forensics.tasks.labelling import Labelling
from forensics.verdicts import AUTHENTIC, INCONCLUSIVE, SPLICED

# Crops start on the grid of subsampled colour, and keep this far from the mask.
_GRID = 16
_SMALLEST_CROP = 96


def _train(photos: pd.DataFrame, recipe: str, work: Path) -> Model:
    """The stages of `forensics train`, in this process."""
    manifest = work / "training.csv"
    photos.to_csv(manifest, index=False)
    run, chosen = Run(Runner()), TASKS["splice"].recipe(recipe)
    surveyed = survey_into(run, list_source(manifest), str(work / "features.zarr"))
    labelled = Labelling(TASKS["splice"]).settle(surveyed.photos)
    split = hold_out(labelled, chosen.seed)
    return training_stages.train_on(run, surveyed, chosen, split, refit=True).model


def _auc(photos: pd.DataFrame, verdicts: pd.DataFrame) -> str:
    forged = (photos.label == SPLICED).to_numpy()
    area, (low, high) = auc(forged, verdicts.p_spliced.to_numpy(), photos.group.to_numpy())
    return f"{area:.3f} ({low:.3f} to {high:.3f})"


def _shares(name: str, verdicts: pd.DataFrame) -> None:
    shares = (f"{(verdicts.verdict == verdict).mean():.1%}" for verdict in (SPLICED, INCONCLUSIVE))
    row(name, len(verdicts), *shares)


def _outside(mask: np.ndarray) -> tuple[slice, slice]:
    """The largest strip above, below or beside the marked region."""
    strips, whole = [], slice(None)
    for axis, marked in enumerate(np.nonzero(mask)):
        before = slice(max(0, marked.min() // _GRID - 1) * _GRID)
        after = slice((marked.max() // _GRID + 2) * _GRID, None)
        strips += [(whole, part) if axis else (part, whole) for part in (before, after)]
    return max(strips, key=lambda strip: mask[strip].size)


def _untouched_regions(casia: pd.DataFrame) -> Iterator[tuple[str, str, np.ndarray]]:
    """Label, group and pixels of a strip outside each mask, and of that strip of the host."""
    hosts = casia[casia.label == AUTHENTIC].set_index("group").path
    masked = casia[(casia["mask"] != "") & casia.group.isin(hosts.index)]
    for path, group, mask_path in masked[["path", "group", "mask"]].to_numpy():
        forged, host = read_photo(path), decoded(saved_like(hosts[group], path))
        mask = read_photo(mask_path)[..., 0] > 127
        if not (mask.any() and mask.shape == forged.shape[:2] == host.shape[:2]):
            continue
        strip = _outside(mask)
        if min(mask[strip].shape) >= _SMALLEST_CROP:
            yield SPLICED, group, forged[strip]
            yield AUTHENTIC, group, host[strip]


def _report_casia(model: Model, casia: pd.DataFrame, sources: dict[str, pd.DataFrame]) -> None:
    verdicts = {name: model.predict(photos.path) for name, photos in sources.items()}
    heading("CASIA v1", "Photos", "AUC")
    for name, photos in sources.items():
        row(name, len(photos), _auc(photos, verdicts[name]))
    regions = pd.DataFrame(_untouched_regions(casia), columns=["label", "group", "pixels"])
    leak = _auc(regions, model.predict(regions.pixels))
    row("outside the masks, where 0.5 is no leak", len(regions), leak)
    heading("CASIA v1", "Photos", "Called spliced", "Inconclusive")
    for (name, photos), label in itertools.product(sources.items(), (SPLICED, AUTHENTIC)):
        _shares(f"{label}, {name}", verdicts[name][(photos.label == label).to_numpy()])


def _report_untouched(model: Model, folder: Path, casia: pd.DataFrame) -> None:
    columbia = read_manifest(folder / "columbia.csv")
    # Each of these few photos is saved at every quality; each of the many, at one.
    few = {
        "Columbia": list(columbia.path[columbia.label == AUTHENTIC]),
        "Cameras, full size": sorted(map(str, folder.glob("cameras/full-size/*"))),
    }
    crops = {"Camera crops": sorted(map(str, folder.glob("cameras/*/*/*")))[::4]}
    many = crops | {"CASIA": list(casia.path[casia.label == AUTHENTIC])}
    heading("Untouched photos", "Pictures", "Called spliced", "Inconclusive")
    for name, paths in (many | few).items():
        _shares(name, model.predict(paths))
    saves = {name: zip(paths, itertools.cycle(QUALITIES)) for name, paths in many.items()}
    saves |= {name: itertools.product(paths, QUALITIES) for name, paths in few.items()}
    for name, pairs in saves.items():
        pictures = (decoded(saved(path, quality=quality)) for path, quality in pairs)
        _shares(f"{name}, re-saved at 60 to 100", model.predict(pictures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--recipe", default="splice")
    options = parser.parse_args()
    casia = read_manifest(options.folder / "casia1.csv")
    learnt = is_for_design(casia)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        controls = write_controls(casia, work)
        started = time.process_time()
        model = _train(casia[learnt], options.recipe, work)
        print(f"Trained on {learnt.sum()} photos in {time.process_time() - started:.0f} CPU s.")
        scored = {name: photos[~learnt] for name, photos in controls.items()}
        _report_casia(model, casia[~learnt], scored)
        _report_untouched(model, options.folder, casia[~learnt])


if __name__ == "__main__":
    main()
