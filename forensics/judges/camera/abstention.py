"""Decide whether the likeliest camera may be named, and what to say if not."""

import numpy as np

from forensics.judges.camera.panel import Evidence
from forensics.judges.judge import INCONCLUSIVE, UNKNOWN

LEAST_PROBABILITY = 0.6
# Support is about 1 for a photo from the training shoot. More is asked where the table is gone,
# as it would have ruled most strangers out.
LEAST_SUPPORT, LEAST_SUPPORT_WITHOUT_TABLE = 0.3, 0.5
# Below this, a typical cosine is no yardstick: unrelated photos reach half of it.
_LEAST_TYPICAL = 0.3
# Support for a nat of table likelihood, and for the whole of a camera's pattern.
_TABLE, _PATTERN = 0.12, 0.5
# The share of its pattern that speaks neither for a camera nor against it, and the most counted.
_NEUTRAL_SHARE, _AMPLE_SHARE = 0.6, 0.8
# A pattern of this many standard errors counts half: a fainter one is easily lost in noise.
_FAINT = 4.0


def support(evidence: Evidence, typical: np.ndarray) -> np.ndarray:
    """Picture × class: how well the picture fits the class, whatever the other classes do."""
    resemblance = evidence.general / np.maximum(typical, _LEAST_TYPICAL)[:, None]
    expected = evidence.expected_pattern
    shares = np.clip(evidence.pattern / (expected + 1e-6), 0, _AMPLE_SHARE)
    pattern = (shares - _NEUTRAL_SHARE) * expected**2 / (expected**2 + _FAINT**2)
    return resemblance + _TABLE * evidence.table + _PATTERN * pattern


def verdicts(
    classes: np.ndarray,
    probabilities: np.ndarray,
    evidence: Evidence,
    typical: np.ndarray,
    tables: np.ndarray,
) -> np.ndarray:
    best = probabilities.argmax(axis=1)
    own = np.arange(len(best)), best
    least = np.where(evidence.intact, LEAST_SUPPORT, LEAST_SUPPORT_WITHOUT_TABLE)
    # Sister models share an encoder, which can carry the support; their noise gives them away.
    fits = (support(evidence, typical)[own] >= least) & (evidence.spectra[own] > 0)
    # A poor fit blames the camera only if processing cannot be the cause.
    stranger = ~fits & evidence.intact
    has_detail = tables[:, 1].any(axis=1)
    return np.select(
        [~has_detail, fits & (probabilities[own] >= LEAST_PROBABILITY), stranger],
        [INCONCLUSIVE, classes[best], UNKNOWN],
        INCONCLUSIVE,
    )
