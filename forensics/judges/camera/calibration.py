"""Turn evidence into probabilities, calibrated on photos that the panel did not see."""

import numpy as np
from scipy.special import softmax

from forensics.judges.camera.panel import Evidence

# Nats for a unit of each kind of evidence. They suit a photo from another shoot, which one
# training shoot cannot show, so held-out photos may lower them together but never raise them.
_GENERAL, _EXPERT, _PATTERN, _TABLE = 14.0, 7.0, 1.0, 0.7
_TRUSTS = np.linspace(0, 1, 21)
# Now and then all the evidence errs together, as when a setting mimics a sister model's.
_MISLED, _MISLED_TRUST = 0.06, 0.1
# The range of a pattern's strength in another scene, as a share of its strength in training.
_WEAKEST, _STRONGEST = 0.4, 1.2
# Fewer held-out pictures of a variant than this, and those of all variants stand in.
_FEWEST_PICTURES = 10


def scores(evidence: Evidence) -> np.ndarray:
    """Picture × class log-odds, before calibration."""
    expected = evidence.expected_pattern
    strengths = np.clip(evidence.pattern, _WEAKEST * expected, _STRONGEST * expected)
    fits = strengths * (evidence.pattern - strengths / 2)
    # A heavy tail: the pattern also changes with the quality setting, so it may not veto.
    pattern = -np.log1p((fits.max(axis=1, keepdims=True) - fits) / 4)
    # An expert leans on the tables that it has seen, so it counts for less under a new one.
    familiarity = np.exp(evidence.table.max(axis=1, keepdims=True)).clip(max=1)
    cosines = _GENERAL * evidence.general + _EXPERT * familiarity * evidence.expert
    return cosines + _PATTERN * pattern + _TABLE * evidence.table


def _probabilities(log_odds: np.ndarray) -> np.ndarray:
    misled = softmax(_MISLED_TRUST * log_odds, axis=1)
    return (1 - _MISLED) * softmax(log_odds, axis=1) + _MISLED * misled


def _best_trust(log_odds: np.ndarray, labels: np.ndarray) -> float:
    # Each label counts alike, as the probabilities assume that all cameras are equally likely.
    weights = 1 / np.bincount(labels)[labels]
    own = np.arange(len(labels)), labels
    likelihoods = [weights @ np.log(_probabilities(trust * log_odds)[own]) for trust in _TRUSTS]
    return float(_TRUSTS[np.argmax(likelihoods)])


class Calibration:
    """For each variant, how far to trust the evidence and how well a camera's own photos fit."""

    def __init__(self, variants: list[str], held_out: Evidence, labels: np.ndarray) -> None:
        log_odds, own = scores(held_out), held_out.general[np.arange(len(labels)), labels]
        self.trusts, self.typical_cosines = {}, {}
        for variant in variants:
            chosen = held_out.variant == variant
            if chosen.sum() < _FEWEST_PICTURES:
                chosen[:] = True
            self.trusts[variant] = _best_trust(log_odds[chosen], labels[chosen])
            self.typical_cosines[variant] = float(np.median(own[chosen]))

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        trusts = np.array([self.trusts[variant] for variant in evidence.variant])
        return _probabilities(trusts[:, None] * scores(evidence))

    def typical(self, evidence: Evidence) -> np.ndarray:
        return np.array([self.typical_cosines[variant] for variant in evidence.variant])
