"""The scores of a table of verdicts, which has label, group, best_label, verdict and p_<label>."""

from datetime import UTC, datetime
from importlib import metadata
from typing import cast

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from forensics import __version__
from forensics.datasets.rates import auc, chances_of, rate
from forensics.extraction.survey import failure_summary
from forensics.kernels.opencv import cv2
from forensics.records import Curve, LabelScores, Scores, Summary
from forensics.tasks.task import Task

_CURVE_POINTS = 200
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "skops", "pillow", "dask-ml", "zarr")


def _curve(positive: np.ndarray, scores: np.ndarray) -> Curve:
    false, true, _ = roc_curve(positive, scores)
    kept = np.unique(np.linspace(0, len(false) - 1, _CURVE_POINTS).astype(int))
    return Curve(false_positive=false[kept].tolist(), true_positive=true[kept].tolist())


def headline(verdicts: pd.DataFrame, task: Task) -> Scores:
    rates = task.rates(verdicts)
    values = {name: found and found[0] for name, found in rates.items()}
    intervals = {name: found[1] for name, found in rates.items() if found}
    return cast(Scores, {"scored": len(verdicts), **values, "intervals": intervals})


def by_label(verdicts: pd.DataFrame, classes: list[str]) -> Scores:
    """The confusion matrix of the verdicts, and each label's rates and ROC curve."""
    groups, rows, confusion = verdicts.group.to_numpy(), [], {}
    for label in classes:
        own = (verdicts.label == label).to_numpy()
        if not own.any():
            continue
        named, scores = (verdicts.best_label == label).to_numpy(), chances_of(verdicts, label)
        confusion[label] = verdicts.verdict[own].value_counts().to_dict()
        true_positive, interval = rate(named[own], groups[own])
        rows.append(
            LabelScores(
                label=label,
                photos=int(own.sum()),
                true_positive_rate=true_positive,
                interval=interval,
                true_negative_rate=None if own.all() else float(1 - named[~own].mean()),
                auc=None if own.all() else auc(own, scores, groups)[0],
                roc=None if own.all() else _curve(own, scores),
            )
        )
    return Scores(per_label=rows, confusion=confusion)


def by_variant(verdicts: pd.DataFrame, task: Task) -> dict[str, Scores]:
    return {
        str(name): headline(rows, task) for name, rows in verdicts.groupby("variant", sort=False)
    }


def run_record(photos: pd.DataFrame, seed: int) -> Summary:
    """What it takes to repeat a run, besides its recipe."""
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    return {
        **failure_summary(photos),
        "seed": seed,
        "versions": {"forensics": __version__, **versions, "opencv": cv2.__version__},
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
    }
