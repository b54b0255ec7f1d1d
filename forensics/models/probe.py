"""What a model answered when it was saved. Changed code or libraries would answer otherwise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.extraction.measure import feature_rows
from forensics.judges.judge import Judge
from forensics.judges.reading import comparer
from forensics.models.model import Model
from forensics.photos.variants import chain

_SIDE = 512
_SUMS = 16


@dataclass(frozen=True)
class Examples:
    """Rows of features, with the answers that a judge gave them."""

    values: np.ndarray
    pictures: np.ndarray
    verdicts: tuple[str, ...]
    probabilities: np.ndarray

    @classmethod
    def choose(cls, judge: Judge, values: np.ndarray, pictures: np.ndarray) -> Self:
        """For each verdict, the pictures that got it with the least and the most conviction."""
        found = judge.judge(values, pictures)
        order = np.argsort(found.probabilities.max(axis=1), kind="stable")
        each = (order[found.verdicts[order] == verdict] for verdict in np.unique(found.verdicts))
        chosen = np.unique([ranked[[0, -1]] for ranked in each])
        rows = np.isin(pictures, chosen)
        answers = tuple(found.verdicts[chosen].tolist()), found.probabilities[chosen]
        return cls(values[rows], np.searchsorted(chosen, pictures[rows]), *answers)

    def hold_for(self, judge: Judge) -> bool:
        found = judge.judge(self.values, self.pictures)
        return tuple(found.verdicts) == self.verdicts and np.allclose(
            found.probabilities, self.probabilities, atol=1e-3
        )


@dataclass(frozen=True)
class Probe:
    """A fixed image checks the features; stored rows, which no rounding moves, the verdicts."""

    features: list[float]  # sums over the image's features
    probabilities: list[float]
    examples: Examples | None = None

    @classmethod
    def of(cls, model: Model, examples: Examples | None = None) -> Self:
        rows, columns, colours = np.indices((_SIDE, _SIDE, 3), sparse=True)
        # RandomState, because NumPy promises never to change its stream.
        noise = np.random.RandomState(0).randint(0, 12, (_SIDE, _SIDE, 3))
        pixels = (40 + (rows // 3 + columns // 5 + 30 * colours) % 160 + noise).astype(np.uint8)
        # Saved as a JPEG, or the choice of its grid would hang on rounding errors.
        values = feature_rows(
            pixels, model.features, chain("jpeg90", model.tiling), comparer(model.judge)
        )
        answer = model.judged([values], ["probe"]).filter(regex="^p_").to_numpy()
        sums = [float(np.log1p(np.abs(part)).sum()) for part in np.array_split(values, _SUMS, 1)]
        return cls(sums, answer.ravel().tolist(), examples)

    def holds_for(self, model: Model) -> bool:
        now = Probe.of(model)
        pairs = (now.features, self.features), (now.probabilities, self.probabilities)
        return all(np.allclose(*pair, rtol=0.01, atol=0.02) for pair in pairs) and (
            not self.examples or self.examples.hold_for(model.judge)
        )
