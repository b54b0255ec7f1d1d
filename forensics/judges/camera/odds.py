"""From the strengths of references to the odds of labels."""

import numpy as np

from forensics.judges.camera.comparison import (
    COMPARED,
    CONCLUSIVE,
    GRIDLESS,
    HEVC,
    JPEG,
    KINDS,
    Compared,
    Comparison,
    References,
)
from forensics.judges.camera.families import same_maker
from forensics.judges.camera.priors import Scale
from forensics.judges.camera.resemblance import VIEWS, Resemblance

# Nats against a reference of a codec that the picture did not go through.
_OTHER_CODEC = 50.0
# The odds that a label's next photo comes in a codec that it was not trained in.
_UNSEEN_CODEC = 0.35
# A label that was seen in two codecs is a bridge. One this like another, in cosines, stands in for
# it in full, and one that is no bridge for this share.
_CLOSE_KIN, _NO_BRIDGE = 0.5, 0.03
_OTHER_FAMILY = 2 * _NO_BRIDGE


def is_seen(references: References, count: int) -> np.ndarray:
    """Kind × label: whether the label has a reference that could rule it out."""
    conclusive = CONCLUSIVE[:, references.codecs] & references.is_solid
    return conclusive @ np.eye(count, dtype=bool)[references.labels]


def _bridges(
    references: References, codec: int, views: Resemblance, scale: Scale, count: int
) -> np.ndarray:
    """Label × label: how alike two are in a codec that both were seen in."""
    weights, seen = np.array(scale.weights[-len(VIEWS) :]), references.codecs == codec
    likeness = (views.between_classes()[seen][:, seen] - _CLOSE_KIN) @ weights
    bridges = np.full((count, count), _NO_BRIDGE)
    pairs = np.ix_(references.labels[seen], references.labels[seen])
    bridges[pairs] = np.clip(np.exp(likeness), _NO_BRIDGE, 1)
    return bridges


def stand_ins(
    comparison: Comparison, makers: tuple[str, ...], scales: dict[str, Scale]
) -> np.ndarray:
    """Kind × label × reference: how far each stands in for a label never seen in that codec.

    Such a label would look like one of its maker's others, above all like one that resembles
    it in the other codec.
    """
    references, count = comparison.references, len(makers)
    owners = references.labels
    kin = same_maker(makers)[:, owners]
    by_hevc = _bridges(references, HEVC, comparison.of_hevc, scales[KINDS[HEVC]], count)
    by_jpeg = _bridges(references, JPEG, comparison.of_jpeg, scales[KINDS[JPEG]], count)
    bridges = np.where(references.codecs == HEVC, by_jpeg[:, owners], by_hevc[:, owners])
    weights = CONCLUSIVE[:, None, references.codecs] * bridges * kin
    weights[GRIDLESS] = references.codecs == GRIDLESS
    weights *= ~is_seen(references, count)[..., None]
    # The more families a maker has shown, the likelier that the label is of yet another.
    others = _OTHER_FAMILY * np.maximum(np.count_nonzero(weights, axis=2, keepdims=True) - 1, 0)
    weights *= _UNSEEN_CODEC / np.maximum(weights.sum(axis=2, keepdims=True) + others, 1e-9)
    # Every phone that writes HEIC can write JPEG, but few that were seen only as JPEG write HEIC.
    weights[HEVC] /= max(np.count_nonzero(weights[HEVC].any(axis=1)), 1)
    return weights.astype(np.float32)


def reference_odds(compared: Compared, references: References, weights: np.ndarray) -> np.ndarray:
    """Picture × reference, in nats. `weights` is kind × strength."""
    scores = np.einsum("prs,ps->pr", compared.strengths, weights[compared.kinds])
    return scores - _OTHER_CODEC * ~COMPARED[compared.kinds][:, references.codecs]


def label_odds(
    odds: np.ndarray, kinds: np.ndarray, references: References, standing: np.ndarray
) -> np.ndarray:
    """Picture × label: nats behind the likeliest, by its best reference or by its stand-ins."""
    best = np.full((standing.shape[1], len(odds)), -np.inf)
    np.maximum.at(best, references.labels, odds.T)
    found = best.T.copy()
    for kind in np.unique(kinds):
        chosen, unseen = kinds == kind, np.flatnonzero(standing[kind].any(axis=1))
        if len(unseen):
            with np.errstate(divide="ignore"):
                weights = np.log(standing[kind, unseen])
            borrowed = np.logaddexp.reduce(odds[chosen][:, None] + weights, axis=2)
            found[np.ix_(chosen, unseen)] = np.maximum(found[np.ix_(chosen, unseen)], borrowed)
    return found - found.max(axis=1, keepdims=True)
