"""Decide whether the likeliest camera may be named, and what to say if not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensics.judges.camera.panel import Evidence
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

BLANK = "The photo has too little detail to carry a camera's traces."
CLOSE = "The pixels fit more than one of the model's cameras."
STRANGER = "The photo looks unprocessed, and its pixels fit none of the model's cameras."
PROCESSED = "The photo looks re-saved or resized, and what is left of its traces fits no camera."


@dataclass(frozen=True)
class Limits:
    least_probability: float = 0.6
    # Support is about 1 for a photo from the training shoot. More is asked where the table is
    # gone, as it would have ruled most strangers out.
    least_support: float = 0.3
    least_support_without_table: float = 0.5
    # Below this, a typical cosine is no yardstick: unrelated photos reach half of it.
    least_typical: float = 0.3
    # Support for a nat of table likelihood, and for the whole of a camera's pattern.
    table: float = 0.12
    pattern: float = 0.5
    # The share of its pattern that speaks neither for a camera nor against it; the most counted.
    neutral_share: float = 0.6
    ample_share: float = 0.8
    # A pattern of this many standard errors counts half: a fainter one is easily lost in noise.
    faint: float = 4.0

    def support(self, evidence: Evidence, typical: np.ndarray) -> np.ndarray:
        """Picture × class: how well the picture fits the class, whatever the other classes do."""
        resemblance = evidence.general / np.maximum(typical, self.least_typical)[:, None]
        expected = evidence.expected_pattern
        shares = np.clip(evidence.pattern / (expected + 1e-6), 0, self.ample_share)
        pattern = (shares - self.neutral_share) * expected**2 / (expected**2 + self.faint**2)
        return resemblance + self.table * evidence.table + self.pattern * pattern

    def verdicts(
        self,
        labels: Sequence[str],
        probabilities: np.ndarray,
        support: np.ndarray,
        evidence: Evidence,
        tables: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each picture's verdict, and its reason. `support` is that of its likeliest camera."""
        best = probabilities.argmax(axis=1)
        own = np.arange(len(best)), best
        least = np.where(evidence.intact, self.least_support, self.least_support_without_table)
        # Sister models share an encoder, which can carry the support; their noise gives them away.
        fits = (support >= least) & (evidence.spectra[own] > 0)
        is_blank, is_sure = ~tables[:, 1].any(axis=1), probabilities[own] >= self.least_probability
        # A poor fit blames the camera only if processing cannot be the cause.
        named = np.array(labels)[best]
        cases = [is_blank, fits & is_sure, fits, evidence.intact]
        return (
            np.select(cases, [INCONCLUSIVE, named, INCONCLUSIVE, UNKNOWN], INCONCLUSIVE),
            np.select(cases, [BLANK, "", CLOSE, STRANGER], PROCESSED),
        )
