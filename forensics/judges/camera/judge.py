"""The camera judge: a probability for each known camera, and a verdict."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from forensics.datasets.folds import as_folds, deal
from forensics.judges.camera.abstention import verdicts
from forensics.judges.camera.calibration import Calibration
from forensics.judges.camera.panel import Evidence, Panel
from forensics.judges.camera.pictures import Pictures
from forensics.judges.judge import Judgement, Rows

_FOLDS = 2


class CameraJudge(BaseEstimator):
    """Takes rows that begin with the feature set `traces`. See docs/methods/camera.md."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, rows: Rows) -> Self:
        self.classes_ = np.unique(rows.labels)
        pictures = Pictures.pool(rows.values, rows.pictures)
        self.panel_ = Panel(rows, pictures, self.classes_, self.seed)
        self.calibration_ = Calibration(self.panel_.variants, *self._held_out(rows, pictures))
        return self

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        pooled = Pictures.pool(values, pictures)
        evidence = self.panel_.evidence(pooled)
        probabilities = self.calibration_.probabilities(evidence)
        typical = self.calibration_.typical(evidence)
        return Judgement(
            probabilities, verdicts(self.classes_, probabilities, evidence, typical, pooled.tables)
        )

    def _held_out(self, rows: Rows, pictures: Pictures) -> tuple[Evidence, np.ndarray]:
        """Evidence on pictures from panels that did not see their groups, and their labels."""
        firsts = np.unique(rows.pictures, return_index=True)[1]
        labels = np.searchsorted(self.classes_, rows.labels[firsts])
        evidence, judged = [], []
        for fitted, rest in as_folds(deal(labels, rows.groups[firsts], _FOLDS, self.seed)):
            # A label with one group is either fitted on or held out, and so is never scored.
            scored = rest[np.isin(labels[rest], labels[fitted])]
            if len(scored) and len(np.unique(labels[fitted])) > 1:
                inner = rows.take(np.isin(rows.pictures, fitted))
                panel = Panel(inner, pictures.take(fitted), self.classes_, self.seed)
                evidence.append(panel.evidence(pictures.take(scored)))
                judged.append(labels[scored])
        if not evidence:
            # The training photos fit better than any others will, so verdicts become cautious.
            return self.panel_.evidence(pictures), labels
        return Evidence.joined(evidence), np.concatenate(judged)
