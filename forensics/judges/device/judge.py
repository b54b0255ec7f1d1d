"""Name the device whose fingerprint a photo carries."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import softmax

from forensics.datasets.labels import quoted
from forensics.devices.alignment import SHIFTS, Aligner
from forensics.devices.evidence import Agreements, threshold
from forensics.devices.fingerprint import View
from forensics.devices.residual import Residual
from forensics.judges.judge import Judgement, Sign
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

_NAMED_IN_A_REASON = 3
_SHIFTED = 2  # candidates that are tried at each shift, if nothing matches


@dataclass(frozen=True, eq=False)
class Known:
    """One view of a labelled device."""

    label: int  # its place among the judge's labels
    view: View
    shared: float = 0.0  # the score that another label's photos can expect against it


class _Found(NamedTuple):
    score: float
    agreements: Agreements
    known: Known


@dataclass(frozen=True, eq=False)
class DeviceJudge:
    """A row is the exposed share, the threshold, and each label's score and expected score."""

    KIND: ClassVar[str] = "device"
    VERSION: ClassVar[int] = 1
    SIGNS: ClassVar[tuple[str, ...]] = ("score", "threshold", "expected")

    labels: tuple[str, ...]
    known: tuple[Known, ...]
    false_match_rate: float  # for a whole search
    likeness: float = 0.08  # of a fingerprint's strength: a faint echo of it is not a match
    lead: float = 2.0  # the factor by which the best must beat another device that matches
    margin: float = 2.5  # times the threshold: what must be expected before a device is excluded
    kept_when_shrunk: float = 0.2  # of the small scale's strength, after a messenger

    def _scored(self, found: Agreements, known: Known) -> _Found:
        view = known.view
        echo = 0.0 if found.full is None else self.likeness * view.strength
        return _Found(
            found.score(view.photos, view.strength) - max(echo, known.shared), found, known
        )

    def _expected(self, residual: Residual, view: View) -> float:
        own, other = residual.shape, view.residual.shape
        if own == other:
            return view.strength
        share = min(1, np.prod(residual.small.shape) / np.prod(view.residual.small.shape))
        return view.small_strength * share * self.kept_when_shrunk

    def compare(self, residual: Residual) -> np.ndarray:
        aligner = Aligner(residual)
        found = [
            self._scored(each, known)
            for known in self.known
            for each in aligner.agreements(known.view.residual)
        ]
        tries = sum(1 + (None not in each.agreements) for each in found)
        limit = threshold(self.false_match_rate, tries)
        if max(each.score for each in found) < limit:
            cost = threshold(self.false_match_rate, tries * len(SHIFTS)) - limit
            # A pattern that is a pixel or two out still agrees a little, or disagrees.
            hints = sorted(found, key=lambda each: -abs(each.agreements.full or 0))
            for _, agreements, known in hints[:_SHIFTED]:
                moved = self._scored(aligner.shifted(agreements, known.view.residual), known)
                found.append(moved._replace(score=moved.score - cost))
        scores, expected = np.full(len(self.labels), -np.inf), np.zeros(len(self.labels))
        for each in found:
            scores[each.known.label] = max(scores[each.known.label], each.score)
        for known in self.known:
            hoped = self._expected(residual, known.view) - known.shared
            expected[known.label] = max(expected[known.label], hoped)
        return np.r_[limit, scores, expected].astype(np.float32)

    def _verdict(self, limit: float, scores: np.ndarray, expected: np.ndarray) -> tuple[str, str]:
        names, best = np.array(self.labels), int(scores.argmax())
        if scores[best] > limit:
            rivals = (scores > limit) & (self.lead * scores > scores[best])
            if rivals.sum() > 1:
                return INCONCLUSIVE, (
                    f"It matches {_few(names[rivals])} about equally, so they share a pattern or "
                    "are one device."
                )
            return self.labels[best], (
                f"Its sensor noise matches this device's fingerprint with a score of "
                f"{scores[best]:.1f}, against a threshold of {limit:.1f}."
            )
        if (is_open := expected < self.margin * limit).any():
            likeliest = names[is_open][np.argsort(-scores[is_open], kind="stable")]
            return INCONCLUSIVE, (
                "It matches no device, but for a photo of this size and exposure the fingerprint "
                f"is too weak to exclude {_few(likeliest)}."
            )
        return UNKNOWN, (
            "It matches no device, though each fingerprint is strong enough to show in an "
            "unzoomed, unmirrored photo from a lens that it covers."
        )

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        # A tile is not where the fingerprint expects it, so a picture is judged by its first.
        values = values[np.flatnonzero(np.diff(pictures, prepend=-1))].astype(float)
        limits, (scores, expected) = values[:, 1], np.split(values[:, 2:], 2, axis=1)
        expected = expected * values[:, :1]
        verdicts, reasons = np.array(list(map(self._verdict, limits, scores, expected))).T
        # "None of them" takes part with the threshold as its score, so these add up to under one.
        chances = softmax(np.column_stack([scores, limits]), axis=1)[:, :-1]
        signs = scores.max(axis=1), limits, expected[np.arange(len(scores)), scores.argmax(axis=1)]
        return Judgement(chances, verdicts, reasons, tuple(map(Sign, self.SIGNS, signs)))


def _few(names: np.ndarray) -> str:
    more = len(names) - _NAMED_IN_A_REASON
    return quoted(names[:_NAMED_IN_A_REASON].tolist()) + f" and {more} more" * (more > 0)
