"""The judge of the default splice recipe."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from forensics.datasets.rows import picture_means
from forensics.judges.judge import Judgement, Sign
from forensics.judges.splice.familiarity import Familiarity
from forensics.judges.splice.trees import Trees
from forensics.verdicts import AUTHENTIC, INCONCLUSIVE, NOTHING_FOUND, SPLICED

_UNFAMILIAR = "The photo is unlike any that the model was trained on."


@dataclass(frozen=True)
class SpliceJudge:
    """Calls a picture spliced when few authentic ones, however they were saved, score as high."""

    KIND: ClassVar[str] = "splice"
    VERSION: ClassVar[int] = 1
    SIGNS: ClassVar[tuple[str, ...]] = ("margin", "strangeness")
    labels: ClassVar[tuple[str, ...]] = (AUTHENTIC, SPLICED)

    trees: Trees
    slope: float  # with the intercept, from a score to the log odds of a splice
    intercept: float
    false_alarm_rate: float
    threshold: float  # the score that keeps that rate
    familiarity: Familiarity

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        values = picture_means(values, pictures).astype(np.float32)
        scores = self.trees.log_odds(values)
        strangeness = self.familiarity.nearest(values) - self.familiarity.reach
        cases = [strangeness > 0, scores > self.threshold]
        spliced = expit(self.slope * scores + self.intercept)
        called = (
            f"At most {100 * self.false_alarm_rate:g}% of authentic photos like the training ones "
            "show such strong signs of a splice."
        )
        return Judgement(
            np.column_stack([1 - spliced, spliced]),
            np.select(cases, [INCONCLUSIVE, SPLICED], NOTHING_FOUND),
            np.select(cases, [_UNFAMILIAR, called], ""),
            (Sign("margin", scores - self.threshold, ~cases[0]), Sign("strangeness", strangeness)),
        )
