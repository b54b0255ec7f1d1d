"""Weigh the panel's evidence, and turn odds into probabilities."""

from dataclasses import dataclass

import numpy as np

from forensics.judges.camera.panel import Evidence


@dataclass(frozen=True)
class Weights:
    # Nats for a unit of each kind of evidence. They suit a photo from another shoot, which one
    # training shoot cannot show, so held-out photos may lower them together but never raise them.
    general: float = 14.0
    expert: float = 7.0
    pattern: float = 1.0
    table: float = 0.7
    # Now and then all the evidence errs together, as when a setting mimics a sister model's.
    misled: float = 0.06
    misled_trust: float = 0.1
    # The range of a pattern's strength in another scene, as a share of its strength in training.
    weakest: float = 0.4
    strongest: float = 1.2

    def scores(self, evidence: Evidence) -> np.ndarray:
        """Picture × class log-odds, before calibration."""
        expected = evidence.expected_pattern
        strengths = np.clip(evidence.pattern, self.weakest * expected, self.strongest * expected)
        fits = strengths * (evidence.pattern - strengths / 2)
        # A heavy tail: the pattern also changes with the quality setting, so it may not veto.
        pattern = -np.log1p((fits.max(axis=1, keepdims=True) - fits) / 4)
        # An expert leans on the tables that it has seen, so it counts for less under a new one.
        familiarity = np.exp(evidence.table.max(axis=1, keepdims=True)).clip(max=1)
        cosines = self.general * evidence.general + self.expert * familiarity * evidence.expert
        return cosines + self.pattern * pattern + self.table * evidence.table

    def probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        misled = _shares(self.misled_trust * log_odds)
        return (1 - self.misled) * _shares(log_odds) + self.misled * misled


def _shares(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(log_odds - np.logaddexp.reduce(log_odds, axis=1, keepdims=True))
