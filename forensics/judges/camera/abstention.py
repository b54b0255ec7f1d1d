"""How well a picture must fit a camera to be named, and what to say if it does not."""

from dataclasses import dataclass

import numpy as np

from forensics.judges.camera.panel import Evidence

BLANK = "The photo has too little detail to carry a camera's traces."
CLOSE = "The pixels fit more than one of the model's cameras."
STRANGER = "The photo looks unprocessed, and its pixels fit none of the model's cameras."
PROCESSED = "The photo looks re-saved or resized, and what is left of its traces fits no camera."


@dataclass(frozen=True)
class Limits:
    least_probability: float = 0.6  # for the first judge only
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
