"""The camera judge: the cameras that the pixels leave open, and a name if only one is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from forensics.judges.camera.abstention import BLANK, CLOSE, PROCESSED, STRANGER, Limits
from forensics.judges.camera.comparison import (
    CROP,
    GRIDLESS,
    HEVC,
    JPEG,
    KINDS,
    RESAVED,
    Compared,
    Comparison,
)
from forensics.judges.camera.families import same_maker
from forensics.judges.camera.odds import is_seen, label_odds, reference_odds
from forensics.judges.camera.priors import Scale
from forensics.judges.camera.resemblance import BLOCKS, SENSOR, VIEWS
from forensics.judges.judge import Judgement, Sign
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

_OTHER_CODEC = (
    "Some of the model's cameras were never seen in this photo's codec, so they stay open."
)
_UNTESTED = (
    "The pixels fit none of the model's cameras, but some were never seen in this photo's codec."
)
_SISTER = "One camera fits best, but not well enough to exclude a sister model."


@dataclass(frozen=True)
class Fit:
    """How well a picture must fit its likeliest camera, whatever the other cameras do."""

    limits: Limits
    typical_cosines: dict[str, float]  # by variant, of held-out pictures
    # A whole JPEG is named on its encoder's blocks, with the sensor's lattice or else a close fit.
    least_sensor: float = 0.25
    close_support: float = 0.6
    close_spectra: float = 0.1
    # Under this, the table is far from the camera's own. The sensor outweighs that, and so do
    # statistics as alike as these, which a mild re-save leaves.
    least_table: float = -3.5
    telling_cosine: float = 0.6
    # With this support, or this cosine of its blocks, it is at least of the camera's family.
    kin_support: float = 0.0
    kin_blocks: float = 0.7

    def support(self, compared: Compared, best: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        evidence = compared.evidence
        typical = np.array([self.typical_cosines[variant] for variant in evidence.variant])
        return self.limits.support(evidence, typical)[best]

    def has_sensor(self, compared: Compared, best: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        return _sensor(compared)[best] >= self.least_sensor

    def grades(
        self, compared: Compared, best: tuple[np.ndarray, np.ndarray], support: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether each picture could be that camera's own, and whether it is of its family."""
        kinds, limits = compared.kinds, self.limits
        least = np.where(kinds >= RESAVED, limits.least_support_without_table, limits.least_support)
        # Sister models share an encoder, which can carry the support; their noise gives them away.
        spectra = compared.evidence.spectra[best]
        is_close = (support >= self.close_support) & (spectra >= self.close_spectra)
        has_sensor = self.has_sensor(compared, best)
        has_blocks = _blocks(compared)[best] >= self.kin_blocks
        has_table = compared.evidence.table[best] >= self.least_table
        is_telling = compared.evidence.general[best] >= self.telling_cosine
        is_alike = (support >= least) & (has_table | has_sensor | is_telling)
        fits = is_alike & np.where(kinds == JPEG, has_blocks & (has_sensor | is_close), spectra > 0)
        # The panel reads JPEG's traces. A phone's HEVC has been recognised without it.
        fits |= kinds == HEVC
        is_kin = (kinds < RESAVED) & (has_blocks | (support >= self.kin_support))
        is_kin &= has_table | (kinds != CROP)
        return fits, fits | is_alike | is_kin


def _blocks(compared: Compared) -> np.ndarray:
    return compared.strengths[..., -len(VIEWS) :][..., BLOCKS].mean(axis=2)


def _sensor(compared: Compared) -> np.ndarray:
    return compared.strengths[..., -len(VIEWS) :][..., SENSOR].mean(axis=2)


@dataclass(frozen=True)
class ShortlistJudge:
    """Takes one row for each picture, which begins with `frames.FEATURES`."""

    KIND: ClassVar[str] = "camera"
    VERSION: ClassVar[int] = 2
    SIGNS: ClassVar[tuple[str, ...]] = (
        "support", "statistics", "spectra", "pattern", "table", "blocks", "sensor", "grain",
    )  # fmt: skip

    labels: tuple[str, ...]
    makers: tuple[str, ...]  # by label; empty where it is not known
    comparison: Comparison
    stand_ins: np.ndarray  # see `odds.stand_ins`
    relatives: np.ndarray  # see `families.relatives`
    scales: dict[str, Scale]  # by kind of picture
    fit: Fit

    def odds(self, compared: Compared) -> tuple[np.ndarray, np.ndarray]:
        """Each label's nats behind the likeliest, and each picture's best reference."""
        references = self.comparison.references
        weights = np.array([self.scales[kind].weights for kind in KINDS])
        odds = reference_odds(compared, references, weights)
        return label_odds(odds, compared.kinds, references, self.stand_ins), odds.argmax(axis=1)

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        compared = self.comparison.compare(values)
        kinds, (odds, references) = compared.kinds, self.odds(compared)
        best = np.arange(len(odds)), references
        scales = [self.scales[kind] for kind in KINDS]
        limits = np.array([(scale.margin, scale.decisive, scale.lead) for scale in scales])
        margin, decisive, lead = limits.T[:, kinds, None]
        support = self.fit.support(compared, best)
        fits, is_kin = self.fit.grades(compared, best, support)

        seen = is_seen(self.comparison.references, len(self.labels))
        unseen, has_stand_in = ~seen[kinds], self.stand_ins.any(axis=2)[kinds]
        is_lost = compared.is_blank | unseen.all(axis=1)
        is_kin &= ~is_lost
        # A poor fit says nothing of an unseen label, unless its maker has shown how one would look.
        is_bridged = same_maker(self.makers) @ (seen[JPEG] & seen[HEVC])
        is_shown = has_stand_in & (is_bridged | (kinds == GRIDLESS)[:, None])
        untested = unseen & ~is_shown & ~is_kin[:, None]
        fits_none = ~is_kin & (kinds < RESAVED) & ~is_lost
        is_stranger = fits_none & ~untested.any(axis=1)
        is_near = odds >= -margin
        # Relatives share an encoder, so only the sensor's lattice can single one of them out.
        is_related = unseen & (is_near & ~unseen) @ self.relatives.T
        is_related &= ~self.fit.has_sensor(compared, best)[:, None]
        is_open = (is_near | untested | is_related | is_lost[:, None]) & ~is_stranger[:, None]
        ruled_out = (odds < -decisive) & ~has_stand_in & is_kin[:, None] & ~is_open
        is_alone = is_open.sum(axis=1) == 1
        fits &= self.comparison.references.is_solid[references]
        is_named = fits & is_alone & ((odds > -lead).sum(axis=1) == 1)

        labels = np.array(self.labels)
        verdicts = np.select(
            [is_named, is_stranger], [labels[odds.argmax(axis=1)], UNKNOWN], INCONCLUSIVE
        )
        reasons = {
            "": is_named,
            BLANK: compared.is_blank,
            STRANGER: is_stranger,
            _UNTESTED: fits_none,
            _OTHER_CODEC: (is_open & unseen).any(axis=1) & ((is_open & ~unseen).sum(axis=1) < 2),
            PROCESSED: ~is_kin & (kinds >= RESAVED),
            _SISTER: is_alone,
        }
        order = np.argsort(-odds, axis=1, kind="stable")
        shortlists = [ranked[kept[ranked]] for ranked, kept in zip(order, is_open, strict=True)]
        makers = [common_maker({self.makers[at] for at in each}) for each in shortlists]
        columns: dict[str, Sequence[object]] = {
            "candidates": ["|".join(labels[shortlist]) for shortlist in shortlists],
            # Labels that are open only for want of a test do not show who made the camera.
            "maker": np.where(fits_none, "", makers).tolist(),
            "ruled_out": [frozenset(labels[out].tolist()) for out in ruled_out],
        }
        return Judgement(
            self.comparison.weights.probabilities(odds * ~is_lost[:, None]),
            verdicts,
            np.select(list(reasons.values()), list(reasons), CLOSE),
            _signs(compared, best, support),
            columns,
        )


def common_maker(makers: set[str]) -> str:
    return min(makers) if len(makers) == 1 else ""


def _signs(
    compared: Compared, best: tuple[np.ndarray, np.ndarray], support: np.ndarray
) -> tuple[Sign, ...]:
    evidence, strengths, is_jpeg = (
        compared.evidence,
        compared.strengths[best],
        compared.kinds != HEVC,
    )
    has_lattice = strengths[:, 2:].any(axis=1)
    return (
        Sign("support", support, is_jpeg),
        Sign("statistics", evidence.general[best]),
        Sign("spectra", evidence.spectra[best]),
        Sign("pattern", evidence.pattern[best], is_jpeg),
        Sign("table", evidence.table[best], evidence.intact & is_jpeg),
        Sign("blocks", _blocks(compared)[best], has_lattice),
        Sign("sensor", _sensor(compared)[best], has_lattice),
        Sign("grain", strengths[:, -1], has_lattice),
    )
