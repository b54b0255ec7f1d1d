"""Score the camera recipe on other owners: python -m benchmarks.camera_owners MANIFEST [options]

Owners are dealt into folds, and each fold is judged by a model of all the others. A photo's camera
is known if another owner has that model, and unknown otherwise.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import dask
import numpy as np
import pandas as pd

from benchmarks.camera_corpus import corpus, owner_folds
from benchmarks.measuring import heading, row
from forensics.datasets.labels import settle
from forensics.datasets.split import hold_out
from forensics.extraction.extract import extract, for_all
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.models.model import Model
from forensics.photos.source import list_source
from forensics.store.compaction import compact
from forensics.store.store import Store
from forensics.tasks import task_named
from forensics.training.fitting import Trained, fit
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

_FOLDS = 8
_COPIES = {"Re-saved": "middle1536+jpeg72to97", "Messenger": "fit1600+jpeg70to90"}


def _surveyed(photos: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as work:
        photos.to_csv(f"{work}/photos.csv", index=False)
        found = survey(Runner(), list_source(f"{work}/photos.csv").photos)
    return found.merge(photos[["path", "owner", "aside", "is_heic"]], on="path")


def _model(store: Store, photos: pd.DataFrame) -> Model:
    """As `train` refits it, on every photo."""
    recipe, split = task_named("camera").recipe(), hold_out(settle(photos), 0)
    fitted = fit(store, recipe, split, split.plan(recipe), split.used)
    return Trained(recipe, split, fitted, {}).model


def _swapped(scored: pd.DataFrame, known: pd.DataFrame, *, same_maker: bool) -> pd.DataFrame:
    """The photos with the EXIF of another of the model's cameras, where there is one."""
    generator, cameras = np.random.default_rng(0), known.drop_duplicates("label")
    claims = []
    for photo in scored.itertuples():
        fitting = (cameras.label != photo.label) & ((cameras.maker == photo.maker) == same_maker)
        claims.append(generator.choice(cameras.camera[fitting]) if fitting.any() else "")
    return scored.assign(camera=claims)


def _answers(store: Store, known: pd.DataFrame, scored: pd.DataFrame) -> Iterator[pd.DataFrame]:
    model = _model(store, known)
    facts = scored[["label", "group", "aside", "is_heic"]].assign(
        true_maker=scored.maker, is_known=scored.label.isin(model.labels)
    )
    trained = set(zip(known.label, known.is_heic, strict=True))
    facts["in_codec"] = [pair in trained for pair in zip(scored.label, scored.is_heic, strict=True)]
    for name, variant in {"Original": model.tiling, **_COPIES}.items():
        reader = replace(model, tiling=variant)
        found = reader.predict_stored(Runner(), store, scored).filter(regex="^(?!p_)")
        for column, same_maker in (("across", False), ("within", True)):
            swapped = _swapped(scored, known, same_maker=same_maker)
            caught = reader.predict_stored(Runner(), store, swapped).exif_check == "disagrees"
            found[column] = caught.astype(float).where(swapped.camera != "")
        yield found.join(facts).assign(copy=name)


def figures(answers: pd.DataFrame) -> dict[str, float | str]:
    names = answers.candidates.str.split("|")
    answers = answers.assign(
        is_named=~answers.verdict.isin([UNKNOWN, INCONCLUSIVE]),
        is_right=answers.verdict == answers.label,
        is_best=answers.best_label == answers.label,
        is_covered=[label in some for label, some in zip(answers.label, names, strict=True)],
        count=names.map(len) * (answers.candidates != ""),
        has_maker=answers.maker == answers.true_maker,
    )
    known, unknown = answers[answers.is_known], answers[~answers.is_known]
    return {
        "Known: photos, devices": f"{len(known)}, {known.group.nunique()}",
        "Unknown: photos, devices": f"{len(unknown)}, {unknown.group.nunique()}",
        "Known cameras given a wrong name": (known.is_named & ~known.is_right).mean(),
        "Unknown cameras given a name": unknown.is_named.mean(),
        "Genuine photos whose `exif_check` is `disagrees`": (
            answers.exif_check == "disagrees"
        ).mean(),
        "Known cameras given the right name": known.is_right.mean(),
        "Balanced accuracy of `best_label`": known.groupby("label").is_best.mean().mean(),
        "The true model is among `candidates`": known.is_covered.mean(),
        "The same, if it was trained in that format": known.is_covered[known.in_codec].mean(),
        "Mean number of candidates": known["count"].mean(),
        "`maker` is right, each maker weighted equally": known.groupby("true_maker")
        .has_maker.mean()
        .mean(),
        "Unknown cameras given a wrong `maker`": (
            (unknown.maker != "") & ~unknown.has_maker
        ).mean(),
        "Swapped claims caught, across makers": known.across.mean(),
        "Swapped claims caught, within one": known.within.mean(),
    }


def _print(title: str, answers: pd.DataFrame) -> None:
    originals = answers[answers["copy"] == "Original"]
    parts = {
        "All": originals,
        "JPEG": originals[~originals.is_heic],
        "HEIC": originals[originals.is_heic],
    }
    parts |= {name: answers[answers["copy"] == name] for name in _COPIES}
    columns = list(map(figures, parts.values()))
    heading(title, *parts)
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--store", default="features.zarr")
    parser.add_argument("--design", action="store_true", help="never read the owners put aside")
    parser.add_argument("--rows", type=Path, help="write every answer to this CSV file")
    options = parser.parse_args()
    listed, store = corpus(options.manifest), Store.create(options.store)
    photos = _surveyed(listed[~listed.aside] if options.design else listed)
    recipe, folds = task_named("camera").recipe(), owner_folds(photos, _FOLDS)
    extract(Runner(), store, photos, recipe.features, for_all(photos, recipe.variants))
    compact(store, only_if_due=True)
    tables: list[pd.DataFrame] = []
    with dask.config.set(scheduler="synchronous"):
        for fold in range(_FOLDS):
            sides = (photos[side].reset_index(drop=True) for side in (folds != fold, folds == fold))
            tables += _answers(store, *sides)
    answers = pd.concat(tables, ignore_index=True)
    if options.rows:
        answers.to_csv(options.rows, index=False)
    _print("All owners", answers)
    for is_aside, part in answers.groupby("aside"):
        _print("Owners put aside" if is_aside else "Owners that shaped the design", part)


if __name__ == "__main__":
    main()
