"""The judge of the default splice recipe."""

from typing import Self

import numpy as np
from scipy.special import expit

from forensics.datasets.folds import inner_folds
from forensics.errors import ForensicsError
from forensics.judges.judge import (
    AUTHENTIC,
    INCONCLUSIVE,
    SPLICED,
    Judgement,
    Rows,
    picture_means,
)
from forensics.judges.splice.calibration import alarm_threshold, fit_sigmoid
from forensics.judges.splice.familiarity import Familiarity
from forensics.judges.splice.trees import BoostedTrees

# Pictures judged at a time, which bounds the memory that votes and distances take.
_BLOCK = 4096
# With fewer pictures than plenty, the luck of one deal into folds would set the threshold.
_DEALS, _PLENTY = 3, 20_000


class SpliceJudge:
    """Calls a picture spliced when few authentic ones, however they were saved, score as high."""

    def __init__(self, seed: int = 0, false_alarm_rate: float = 0.05) -> None:
        self.seed = seed
        self.false_alarm_rate = false_alarm_rate
        self.classes_ = np.array([AUTHENTIC, SPLICED])

    def fit(self, rows: Rows) -> Self:
        rng = np.random.default_rng(self.seed)
        values = picture_means(rows.values, rows.pictures).astype(np.float32)
        firsts = np.unique(rows.pictures, return_index=True)[1]
        forged, groups = rows.labels[firsts] == SPLICED, rows.groups[firsts]
        self.committee_, held_out = _cross_fit(values, forged, groups, rng)
        known = ~np.isnan(held_out)
        authentic = known & ~forged
        if not authentic.any():
            raise ForensicsError(
                "Too few groups to set a false-alarm rate. Add authentic photos from other groups."
            )
        self.slope_, self.intercept_ = fit_sigmoid(held_out[known], forged[known])
        self.threshold_ = alarm_threshold(
            held_out[authentic], rows.variants[firsts][authentic], self.false_alarm_rate
        )
        self.familiarity_ = Familiarity(values, groups, rng)
        return self

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        values = picture_means(values, pictures).astype(np.float32)
        scores = _mean_log_odds(self.committee_, values)
        familiar = np.concatenate([self.familiarity_.knows(block) for block in _blocks(values)])
        verdicts = np.select(
            [~familiar, scores > self.threshold_], [INCONCLUSIVE, SPLICED], AUTHENTIC
        )
        spliced = expit(self.slope_ * scores + self.intercept_)
        return Judgement(np.column_stack([1 - spliced, spliced]), verdicts)


def _cross_fit(
    values: np.ndarray, forged: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> tuple[list[BoostedTrees], np.ndarray]:
    """The trees of every fold, and each picture's score from those that did not see its group.

    These trees are the model: refitted ones would be bolder than the threshold expects.
    """
    committee = []
    deals = _DEALS if len(values) < _PLENTY else 1
    held_out = np.ma.masked_all((deals, len(values)))
    for deal in range(deals):
        for fitted, scored in inner_folds(forged, groups, int(rng.integers(2**32))):
            committee.append(BoostedTrees(values[fitted], forged[fitted], rng))
            held_out[deal, scored] = _mean_log_odds(committee[-1:], values[scored])
    return committee, held_out.mean(axis=0).filled(np.nan)


def _blocks(values: np.ndarray) -> list[np.ndarray]:
    return np.split(values, range(_BLOCK, len(values), _BLOCK))


def _mean_log_odds(committee: list[BoostedTrees], values: np.ndarray) -> np.ndarray:
    votes = [[trees.log_odds(block) for trees in committee] for block in _blocks(values)]
    return np.hstack(votes).mean(axis=0)
