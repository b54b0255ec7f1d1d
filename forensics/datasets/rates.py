"""Rates, with intervals that treat each group as one observation."""

import numpy as np
import pandas as pd

Z_95 = 1.96

type Rate = tuple[float, list[float]]  # a value, and its 95% interval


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


def rate(hits: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None) -> Rate:
    share = float(np.average(hits, weights=weights))
    return share, _interval(
        share, (hits - share) * (1 / len(hits) if weights is None else weights), groups
    )


def _ranks(scores: np.ndarray) -> np.ndarray:
    return pd.Series(scores).rank().to_numpy(copy=True)


def auc(positive: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> Rate:
    # Each photo's placement: the share of the other class that it is rightly ordered against.
    below = _ranks(scores)
    for side in (positive, ~positive):
        below[side] = (below[side] - _ranks(scores[side])) / (~side).sum()
    placements = np.where(positive, below, 1 - below)
    area = float(placements[positive].mean())
    sizes = np.where(positive, positive.sum(), (~positive).sum())
    return area, _interval(area, (placements - area) / sizes, groups)


def chances_of(verdicts: pd.DataFrame, label: str) -> np.ndarray:
    """A photo too small to judge has no probability, and counts as a toss-up."""
    kinds = sum(name.startswith("p_") for name in verdicts)
    return verdicts[f"p_{label}"].fillna(1 / kinds).to_numpy()
