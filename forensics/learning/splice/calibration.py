"""From held-out scores to probabilities, and to the threshold for a false-alarm rate."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# Scores that told nothing keep their order, but give probabilities near one half.
_LEAST_SLOPE = 0.01


def fit_sigmoid(scores: np.ndarray, forged: np.ndarray) -> tuple[float, float]:
    """Platt's slope and intercept, as if both classes were equally common."""
    counts = np.bincount(forged, minlength=2)[forged.astype(int)]
    # Soft targets: a few photos that happen to separate do not prove certainty.
    targets = np.where(forged, counts + 1, 1) / (counts + 2)

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = line[0] * scores + line[1]
        errors = (expit(log_odds) - targets) / counts
        losses = (np.logaddexp(0, log_odds) - targets * log_odds) / counts
        return losses.sum(), np.array([errors @ scores, errors.sum()])

    slope, intercept = minimize(loss, (1, 0), jac=True, bounds=[(_LEAST_SLOPE, 2), (None, None)]).x
    return float(slope), float(intercept)


def alarm_threshold(scores: np.ndarray, variants: np.ndarray, rate: float) -> float:
    """The score that at most `rate` of new authentic pictures pass, in the worst variant."""
    return max(upper_limit(scores[variants == variant], rate) for variant in np.unique(variants))


def upper_limit(seen: np.ndarray, rate: float) -> float:
    """What a new value exceeds with a chance of `rate` or less; of too few values, the largest.

    A new value is as likely to fall in any of the n + 1 gaps around n values of its kind.
    """
    above = max(int(rate * (len(seen) + 1)), 1)
    return float(np.sort(seen)[-above])
