"""From held-out scores to probabilities, and to the threshold for a false-alarm rate."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, stdtrit
from scipy.stats import binom

# Scores that told nothing keep their order, but give probabilities near one half.
_LEAST_SLOPE = 0.01
# The chance that an unlucky sample sets a limit which is passed more often than was asked.
_RISK = 0.1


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
    names, counts = np.unique(variants, return_counts=True)
    # A variant that only a few photos have would set the threshold by guesswork.
    plentiful = names[(counts >= 1 / rate) | (counts == counts.max())]
    return max(upper_limit(scores[variants == name], rate) for name in plentiful)


def upper_limit(seen: np.ndarray, rate: float) -> float:
    """What a new value like those seen exceeds with a chance of `rate` or less."""
    count = len(seen)
    # A new value is as likely to fall in any of the n + 1 gaps around n others.
    if rate * (count + 1) >= 1:
        # The plain quantile would break the rate in half of all samples.
        above = max(1, int(binom.ppf(_RISK, count, rate)))
        return float(np.sort(seen)[-above])
    if count == 1:
        return float(seen[0])
    # Too few to reach that far into the tail: extend them by Student's prediction limit.
    margin = stdtrit(count - 1, 1 - rate) * seen.std(ddof=1) * np.sqrt(1 + 1 / count)
    return float(max(seen.max(), seen.mean() + margin))
