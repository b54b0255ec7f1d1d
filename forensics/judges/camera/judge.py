"""The first camera judge, which released models hold. `ShortlistJudge` is the one now trained."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from forensics.judges.camera.abstention import BLANK, CLOSE, PROCESSED, STRANGER, Limits
from forensics.judges.camera.calibration import Weights
from forensics.judges.camera.panel import Evidence, Panel
from forensics.judges.camera.pictures import Pictures
from forensics.judges.judge import Judgement, Sign
from forensics.verdicts import INCONCLUSIVE, UNKNOWN


@dataclass(frozen=True)
class Calibration:
    """For each variant, how far to trust the evidence and how well a camera's own photos fit."""

    weights: Weights
    trusts: dict[str, float]
    typical_cosines: dict[str, float]

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        trusts = np.array([self.trusts[variant] for variant in evidence.variant])
        return self.weights.probabilities(trusts[:, None] * self.weights.scores(evidence))

    def typical(self, evidence: Evidence) -> np.ndarray:
        return np.array([self.typical_cosines[variant] for variant in evidence.variant])


@dataclass(frozen=True)
class CameraJudge:
    """Takes rows that begin with the feature set `traces`. See docs/methods/camera.md."""

    KIND: ClassVar[str] = "camera"
    VERSION: ClassVar[int] = 1
    SIGNS: ClassVar[tuple[str, ...]] = ("support", "statistics", "spectra", "pattern", "table")

    labels: tuple[str, ...]
    panel: Panel
    calibration: Calibration
    limits: Limits

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        pooled = Pictures.pool(values, pictures)
        evidence = self.panel.evidence(pooled)
        probabilities = self.calibration.probabilities(evidence)
        own = np.arange(len(probabilities)), probabilities.argmax(axis=1)
        support = self.limits.support(evidence, self.calibration.typical(evidence))[own]
        signs = (
            Sign("support", support),
            Sign("statistics", evidence.general[own]),
            Sign("spectra", evidence.spectra[own]),
            Sign("pattern", evidence.pattern[own]),
            Sign("table", evidence.table[own], evidence.intact),
        )
        verdicts = self._verdicts(probabilities, support, evidence, pooled.tables)
        return Judgement(probabilities, *verdicts, signs)

    def _verdicts(
        self, probabilities: np.ndarray, support: np.ndarray, evidence: Evidence, tables: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each picture's verdict, and its reason. `support` is that of its likeliest camera."""
        best, limits = probabilities.argmax(axis=1), self.limits
        own = np.arange(len(best)), best
        least = np.where(evidence.intact, limits.least_support, limits.least_support_without_table)
        fits = (support >= least) & (evidence.spectra[own] > 0)
        is_sure = probabilities[own] >= limits.least_probability
        # A poor fit blames the camera only if processing cannot be the cause.
        named = np.array(self.labels)[best]
        cases = [~tables[:, 1].any(axis=1), fits & is_sure, fits, evidence.intact]
        return (
            np.select(cases, [INCONCLUSIVE, named, INCONCLUSIVE, UNKNOWN], INCONCLUSIVE),
            np.select(cases, [BLANK, "", CLOSE, STRANGER], PROCESSED),
        )
