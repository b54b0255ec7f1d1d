"""Fit what ships with the camera judge: python -m benchmarks.camera_priors MANIFEST [--store DIR]

It reads only the owners that `camera_corpus` does not put aside. What it writes is pooled over
devices: whitening, a filter for HEVC's mark, and the weights and margins of the evidence.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import dask
import dask.array as da
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import Ridge

from benchmarks.camera_corpus import corpus, owner_folds
from benchmarks.measuring import heading, row
from forensics.arrays import Arrays, packed, taken_apart
from forensics.datasets.stored_rows import photo_digests
from forensics.extraction.extract import extract, for_all
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.features import lattice
from forensics.judges.camera import hevc, priors
from forensics.judges.camera.comparison import COMPARED, KINDS, STRENGTHS
from forensics.judges.camera.comparison_fitting import Lessons, Planner
from forensics.judges.camera.discriminant import Discriminant, Whitening
from forensics.judges.camera.frames import Frames
from forensics.judges.camera.moments import Moments
from forensics.judges.camera.priors import COVERAGE, Priors, Scale
from forensics.judges.camera.resemblance import VIEWS, Resemblance, views_of
from forensics.photos.header import open_image
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL
from forensics.store.selection import select
from forensics.store.store import Store
from forensics.tasks import task_named

_FOLDS = 6
_RANK = 64
_SHRINKAGES = (0.3, 0.3, 1, 1, 1, 1, 0.2)  # by view
# The quarter turns that undo a HEIC's, by its orientation.
_TURNS = {6: 1, 3: 2, 8: 3}
# Few models have two owners, so the weights are drawn towards these, in the order of STRENGTHS.
_GUESSES = {
    "jpeg": (0.1, 0.4, 4, 5, 6, 5, 0, 0, 0.5),
    "hevc": (0, 0, 0, 0, 1.5, 0, 3.5, 1.2, 2.8),
    "resaved": (0.3, 0.2, 2, 3, 3, 3, 0, 1, 2),
    "resized": (0.3, 0.2, 0, 0, 0, 0, 0, 0, 0),
}
# By a guess's size, so that large and small weights may stray by a like share.
_PULL, _UNITS = 0.25, np.array([0.1, 0.1, 1, 1, 1, 1, 1, 1, 1])
# However well the few held-out devices did, these odds against a label are asked for.
_CANDIDATE, _NAME, _RULED_OUT = np.log([10, 20, 200]).round(2).tolist()
# Nothing but the lead stands between a HEIC and the name of its sister.
_NAME_OF_HEVC = round(float(np.log(30)), 2)
_NEVER_RULED_OUT = 0.99
# Crops and gridless pictures rest on the panel, at the weight that suits cameras that differ.
_CROP = Scale((0.6, 0.4, 2, 2, 4, 2, 0, 0, 0), margin=_CANDIDATE, decisive=10.0, lead=_CANDIDATE)


@dataclass(frozen=True)
class Measured:
    photos: pd.DataFrame
    rows: dict[str, np.ndarray]  # by variant: photo × column

    @classmethod
    def of(cls, photos: pd.DataFrame, store: Store) -> Self:
        recipe = task_named("camera").recipe()
        surveyed = survey(Runner(), list_source(*photos.path).photos)
        requests = for_all(surveyed, recipe.variants)
        extract(Runner(), store, surveyed, recipe.features, requests)
        selection = select(store, recipe.features, photo_digests(surveyed), requests)
        rows = np.zeros((len(requests), len(photos), selection.width), np.float32)
        rows[selection.rows["request"], selection.rows["photo"]] = selection.read()
        photos = photos.assign(turns=list(map(_turns, photos.path)) * photos.is_heic)
        return cls(photos, dict(zip(recipe.variants, rows, strict=True)))

    def take(self, chosen: np.ndarray) -> Self:
        return type(self)(self.photos[chosen], {k: rows[chosen] for k, rows in self.rows.items()})

    @property
    def as_encoded(self) -> Frames:
        frames = Frames.of(self.rows[ORIGINAL])
        posed = lattice.poses(frames.lattices)
        return replace(frames, lattices=posed[self.photos.turns, np.arange(len(self.photos))])


def _turns(path: str) -> int:
    with Path(path).open("rb") as file, open_image(file, path) as image:
        return _TURNS.get(image.info.get("original_orientation") or 1, 0)


def _mark(heics: Measured) -> np.ndarray:
    """A matched filter for the part of HEVC's pattern that changes with the pose."""
    patterns = heics.as_encoded.lattices
    patterns[:, lattice.PARTS["pattern"].stop :] = 0
    posed = lattice.poses(patterns / np.linalg.norm(patterns, axis=1, keepdims=True))
    lopsided = posed[0] - posed.mean(axis=0)
    noise = np.concatenate(lattice.poses(lopsided - lopsided.mean(axis=0)))
    covariance = noise.T @ noise / len(noise) + 1e-3 * np.eye(lattice.SIZE)
    return np.linalg.solve(covariance, lopsided.mean(axis=0)).astype(np.float32)


def _detector(known: Measured) -> hevc.HevcDetector:
    is_heic = known.photos.is_heic.to_numpy()
    mark = _mark(known.take(is_heic))
    frames = Frames.of(np.concatenate(list(known.rows.values())))
    clues = hevc.clues(frames, hevc.as_encoded(frames.lattices, mark))
    keeps_codec = [name == ORIGINAL or "gamma" in name for name in known.rows]
    scale = clues.std(axis=0) + 0.01
    ridge = Ridge(0.3 * len(clues)).fit(clues / scale, np.outer(keeps_codec, is_heic).ravel())
    return hevc.HevcDetector(mark, ridge.coef_ / scale, float(0.5 - ridge.intercept_))


def _resemblance(known: Measured, *, any_pose: bool) -> Resemblance:
    """Whiten what varies between one device's photos."""
    frames, (devices, names) = known.as_encoded, pd.factorize(known.photos.group)
    posed = lattice.poses(frames.lattices) if any_pose else frames.lattices[None]
    classes = (devices + len(names) * np.arange(len(posed))[:, None]).ravel()
    parts = views_of(np.concatenate(posed), np.tile(frames.grains, (len(posed), 1)))
    views = []
    for at, (values, shrinkage) in enumerate(zip(parts, _SHRINKAGES, strict=True)):
        is_pattern = VIEWS[at] not in ("peaks", "grain")
        whitening = Whitening(_RANK, shrinkage, scene_directions=0, shares_a_unit=is_pattern)
        view = Discriminant.fit(Moments.of(values, classes, classes.max() + 1), whitening, 0)
        # All HEICs share one encoder's pattern, which is taken out. JPEG encoders share none.
        centre = view.centre * (not (any_pose and is_pattern))
        # The devices' own directions are not shipped.
        views.append(replace(view, centre=centre, directions=view.directions[:0]))
    return Resemblance(tuple(views))


def _unscaled(known: Measured) -> Priors:
    is_heic = known.photos.is_heic.to_numpy()
    of_jpeg = _resemblance(known.take(~is_heic), any_pose=True)
    return Priors(_detector(known), of_jpeg, _resemblance(known.take(is_heic), any_pose=False), {})


def _trials(known: Measured, scored: Measured) -> pd.DataFrame:
    """A row for each scored picture whose label others own, with its references' strengths."""
    labels, names = pd.factorize(known.photos.label)
    makers = tuple(known.photos.groupby("label").maker.first()[names])
    variants, photos = np.indices((len(known.rows), len(labels))).reshape(2, -1)
    values = da.from_array(np.concatenate(list(known.rows.values())), (2000, -1), name=False)
    columns = labels[photos], photos, np.array(list(known.rows))[variants], photos
    lessons = Lessons(values, *columns, ORIGINAL, tuple(names), makers)
    comparison = Planner(lessons, 0 * photos, _unscaled(known), 0).comparison().compute()
    scored = scored.take(scored.photos.label.isin(names).to_numpy())
    references, trials = comparison.references, []
    for variant, rows in scored.rows.items():
        compared = comparison.compare(rows)
        found = scored.photos.itertuples(), compared.kinds, compared.strengths
        for photo, kind, strengths in zip(*found, strict=True):
            among = COMPARED[kind, references.codecs]
            own = (names[references.labels] == photo.label)[among]
            # Unaltered kinds are fitted on whole photos.
            if own.any() and (variant == ORIGINAL or KINDS[kind] in ("resaved", "resized")):
                trials.append((KINDS[kind], photo.group, strengths[among], own))
    return pd.DataFrame(trials, columns=["kind", "group", "strengths", "own"])


def _scale(trials: pd.DataFrame, guess: np.ndarray) -> Scale:
    """The likeliest weights, with each device counting alike, and the margins that they need."""
    shares = 1 / trials.groupby("group").kind.transform("size").to_numpy()
    strengths = np.zeros((len(trials), trials.own.map(len).max(), len(STRENGTHS)))
    anyone, own = np.zeros((2, *strengths.shape[:2]), bool)
    for at, trial in enumerate(trials.itertuples()):
        some = at, slice(len(trial.own))
        strengths[some], anyone[some], own[some] = trial.strengths, True, trial.own

    def loss(weights: np.ndarray) -> float:
        total, right = (logsumexp(strengths @ weights, axis=1, b=part) for part in (anyone, own))
        return float(
            shares @ (total - right) + _PULL * np.sum(((weights - guess) / (guess + _UNITS)) ** 2)
        )

    weights = minimize(loss, guess, bounds=[(0, None)] * len(guess)).x.round(2)
    best, right = (np.where(part, strengths @ weights, -np.inf).max(1) for part in (anyone, own))
    needed = np.quantile(
        best - right, [COVERAGE, _NEVER_RULED_OUT], weights=shares, method="inverted_cdf"
    )
    margin, decisive = np.maximum(needed, [_CANDIDATE, _RULED_OUT]).round(2).tolist()
    return Scale(tuple(weights.tolist()), margin, decisive, round(max(margin, _NAME), 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--store", default="features.zarr")
    options = parser.parse_args()
    photos = corpus(options.manifest).query("not aside").reset_index(drop=True)
    design, folds = Measured.of(photos, Store.create(options.store)), owner_folds(photos, _FOLDS)
    with dask.config.set(scheduler="synchronous"):
        trials = pd.concat(
            _trials(design.take(folds != k), design.take(folds == k)) for k in range(_FOLDS)
        )
    scales = {
        kind: _scale(trials[trials.kind == kind], np.array(guess))
        for kind, guess in _GUESSES.items()
    }
    scales["hevc"] = replace(scales["hevc"], lead=max(scales["hevc"].lead, _NAME_OF_HEVC))
    scales |= {"gridless": _CROP, "crop": _CROP}
    arrays: Arrays = {}
    settings = taken_apart(replace(_unscaled(design), scales=scales), arrays)
    priors.SETTINGS.write_text(json.dumps(settings, indent=1) + "\n")
    priors.ARRAYS.write_bytes(packed({k: a.astype(np.float32) for k, a in arrays.items()}))
    heading("Kind", *STRENGTHS, "margin", "lead", "decisive")
    for kind, scale in scales.items():
        row(kind, *scale.weights, scale.margin, scale.lead, scale.decisive)


if __name__ == "__main__":
    main()
