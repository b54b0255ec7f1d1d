"""Check the shipped scales on groups that a judge did not see, and make them more cautious.

They are never made bolder: a source's groups may be shoots of one device, which are far easier
than another owner's.
"""

from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forensics.judges.camera.comparison import KINDS
from forensics.judges.camera.odds import is_seen
from forensics.judges.camera.priors import COVERAGE, Scale
from forensics.judges.camera.shortlist import ShortlistJudge

_TRUSTS = np.linspace(0.05, 1, 20)
_FEWEST_PICTURES, _FEWEST_GROUPS = 10, 4
# A change must be borne out by so many standard errors, over groups.
_CLEARLY = 1.5


@dataclass(frozen=True)
class HeldOut:
    """A row for each held-out picture whose label was seen in its codec."""

    rows: np.ndarray  # positions among the training rows
    kinds: np.ndarray
    variants: np.ndarray  # as recognised
    cosines: np.ndarray  # the panel's, with its own reference
    gaps: np.ndarray  # nats between its label and the likeliest
    likelihoods: np.ndarray  # picture × trust: the logarithm of its label's probability
    rivals: np.ndarray  # picture × label, as bits: which came too near for a name

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        rows: np.ndarray,
        references: np.ndarray,
        judge: ShortlistJudge,
    ) -> Self:
        compared, known = judge.comparison.compare(values), judge.comparison.references
        odds, kinds = judge.odds(compared)[0], compared.kinds
        own = np.arange(len(values)), known.labels[references]
        chances = (judge.comparison.weights.probabilities(trust * odds)[own] for trust in _TRUSTS)
        leads = np.array([judge.scales[kind].lead for kind in KINDS])[kinds]
        columns = (
            rows,
            kinds,
            compared.evidence.variant,
            compared.evidence.general[own[0], references],
            -odds[own],
            np.log(np.column_stack(list(chances)), dtype=np.float32),
            np.packbits(odds > (odds[own] - leads)[:, None], axis=1),
        )
        # A reference that this judge had no rows of has no direction, and so a cosine of zero.
        fair = is_seen(known, len(judge.labels))[kinds, own[1]] & (columns[3] != 0)
        return cls(*(column[fair] for column in columns))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    def typical_cosines(self, variants: tuple[str, ...]) -> dict[str, float]:
        own = (self.cosines[self.variants == variant] for variant in variants)
        medians = (np.median(c if len(c) >= _FEWEST_PICTURES else self.cosines) for c in own)
        return dict(zip(variants, map(float, medians), strict=True))

    def checked(self, scale: Scale, chosen: np.ndarray, groups: np.ndarray) -> Scale:
        """The scale, with less trust and a wider margin if the chosen pictures call for them."""
        groups, members = np.unique(groups[self.rows[chosen]], return_inverse=True)
        if len(groups) < _FEWEST_GROUPS:
            return scale
        by_group = pd.DataFrame(self.likelihoods[chosen]).groupby(members).mean().to_numpy()
        losses = by_group[:, [by_group.mean(axis=0).argmax()]] - by_group
        doubt = _CLEARLY * losses.std(axis=0) / np.sqrt(len(groups))
        trust = float(_TRUSTS[losses.mean(axis=0) <= doubt].max())
        surely = COVERAGE - _CLEARLY * np.sqrt(COVERAGE * (1 - COVERAGE) / len(groups))
        shares = 1 / np.bincount(members)[members]
        needed = np.quantile(
            trust * self.gaps[chosen], surely, weights=shares, method="inverted_cdf"
        )
        wider = max(float(needed) - scale.margin, 0)
        return replace(
            scale,
            weights=tuple(trust * weight for weight in scale.weights),
            margin=scale.margin + wider,
            decisive=scale.decisive + wider,
            lead=scale.lead + wider,
        )

    def lookalikes(
        self, names: tuple[str, ...], labels: np.ndarray, is_unaltered: np.ndarray
    ) -> dict[str, list[str]]:
        """For each label, the others that a third or more of its unaltered photos could be."""
        found, chosen = {}, is_unaltered[self.rows]
        for label in np.unique(labels[self.rows[chosen]]):
            own = self.rivals[chosen & (labels[self.rows] == label)]
            shares = np.unpackbits(own, axis=1, count=len(names)).mean(axis=0)
            ranked = np.argsort(-shares, kind="stable")
            if others := [names[at] for at in ranked if at != label and shares[at] >= 1 / 3]:
                found[names[label]] = others
        return found
