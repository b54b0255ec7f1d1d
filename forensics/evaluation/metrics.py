"""Scores of a table of verdicts, with intervals that treat each group as one observation."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

from forensics.judges.judge import AUTHENTIC, INCONCLUSIVE, SPLICED, UNKNOWN

Z_95 = 1.96
_CURVE_POINTS = 200


def balanced_weights(labels: pd.Series) -> np.ndarray:
    codes = pd.factorize(labels)[0]
    sizes = np.bincount(codes)
    return 1 / (sizes[codes] * len(sizes))


def grouped_variance(deviations: np.ndarray, groups: np.ndarray) -> float:
    """The variance of a sum, when the terms within a group may move together."""
    sums = np.bincount(pd.factorize(groups)[0], deviations)
    return float(sums @ sums * len(sums) / max(len(sums) - 1, 1))


def _interval(share: float, deviations: np.ndarray, groups: np.ndarray) -> list[float]:
    """Wilson's 95% interval, at the number of independent photos that the groups are worth."""
    variance = grouped_variance(deviations, groups)
    worth: float = len(pd.unique(groups))
    if variance > 1e-12:
        worth = min(len(groups), share * (1 - share) / variance) or worth
    extra = Z_95**2 / worth
    half = np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    return [float(np.clip((share + extra / 2 + end) / (1 + extra), 0, 1)) for end in (-half, half)]


def rate(
    hits: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, list[float]]:
    share = float(np.average(hits, weights=weights))
    return share, _interval(
        share, (hits - share) * (1 / len(hits) if weights is None else weights), groups
    )


def auc(positive: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> tuple[float, list[float]]:
    # Each photo's placement: the share of the other class that it is rightly ordered against.
    below = rankdata(scores)
    for side in (positive, ~positive):
        below[side] = (below[side] - rankdata(scores[side])) / (~side).sum()
    placements = np.where(positive, below, 1 - below)
    area = float(placements[positive].mean())
    sizes = np.where(positive, positive.sum(), (~positive).sum())
    return area, _interval(area, (placements - area) / sizes, groups)


def curve(positive: np.ndarray, scores: np.ndarray) -> dict[str, list[float]]:
    false, true, _ = roc_curve(positive, scores)
    kept = np.unique(np.linspace(0, len(false) - 1, _CURVE_POINTS).astype(int))
    return {"false_positive": false[kept].tolist(), "true_positive": true[kept].tolist()}


def _probability(verdicts: pd.DataFrame, label: str) -> np.ndarray:
    """A photo too small to judge has none, and counts as a toss-up."""
    kinds = sum(name.startswith("p_") for name in verdicts)
    return verdicts[f"p_{label}"].fillna(1 / kinds).to_numpy()


def headline(verdicts: pd.DataFrame, task: str) -> dict[str, Any]:
    """`verdicts` has label, group, best_label, verdict and p_<label>. Unjudged counts as wrong."""
    scores: dict[str, Any] = {"scored": len(verdicts), "accuracy": None, "balanced_accuracy": None}
    scores |= {"abstained": None} | ({"auc": None} if task == "splice" else {})
    if verdicts.empty:
        return scores
    groups, labels = verdicts.group.to_numpy(), verdicts.label
    right, weights = (verdicts.best_label == labels).to_numpy(), balanced_weights(labels)
    abstained = verdicts.verdict.isin([UNKNOWN, INCONCLUSIVE]).to_numpy()
    is_right = (verdicts.verdict == labels).to_numpy()
    rates = {
        "accuracy": rate(right, groups),
        "balanced_accuracy": rate(right, groups, weights),
        "right_verdicts": rate(is_right, groups, weights),
        "wrong_verdicts": rate(~is_right & ~abstained, groups, weights),
        "abstained": rate(abstained, groups),
    }
    if task == "splice":
        forged, called = (labels == SPLICED).to_numpy(), (verdicts.verdict == SPLICED).to_numpy()
        for name, side in (("forgeries_caught", forged), ("false_alarms", ~forged)):
            if side.any():
                rates[name] = rate(called[side], groups[side])
        if set(labels.unique()) == {AUTHENTIC, SPLICED}:
            rates["auc"] = auc(forged, _probability(verdicts, SPLICED), groups)
    intervals = {name: interval for name, (_, interval) in rates.items()}
    return scores | {name: value for name, (value, _) in rates.items()} | {"intervals": intervals}


def by_label(verdicts: pd.DataFrame, classes: list[str]) -> dict[str, Any]:
    """The confusion matrix of the verdicts, and each label's rates and ROC curve."""
    groups, rows, confusion = verdicts.group.to_numpy(), [], {}
    for label in classes:
        own = (verdicts.label == label).to_numpy()
        if not own.any():
            continue
        named = (verdicts.best_label == label).to_numpy()
        confusion[label] = verdicts.verdict[own].value_counts().to_dict()
        true_positive, interval = rate(named[own], groups[own])
        row = {"label": label, "photos": int(own.sum()), "true_positive_rate": true_positive}
        row |= {"interval": interval, "true_negative_rate": None, "auc": None, "roc": None}
        if not own.all():
            scores = _probability(verdicts, label)
            row["true_negative_rate"] = float(1 - named[~own].mean())
            row |= {"auc": auc(own, scores, groups)[0], "roc": curve(own, scores)}
        rows.append(row)
    return {"per_label": rows, "confusion": confusion}


def by_variant(verdicts: pd.DataFrame, task: str) -> dict[str, dict[str, Any]]:
    return {
        str(name): headline(rows, task) for name, rows in verdicts.groupby("variant", sort=False)
    }
