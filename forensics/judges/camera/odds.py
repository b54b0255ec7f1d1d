"""From the strengths of references to the odds of labels."""

import numpy as np
from scipy.special import logsumexp

from forensics.judges.camera.comparison import (
    COMPARED,
    CONCLUSIVE,
    GRIDLESS,
    HEVC,
    Compared,
    References,
)

# Nats against a reference of a codec that the picture did not go through.
_OTHER_CODEC = 50.0
# The odds that a label's next photo comes in a codec that it was not trained in.
_UNSEEN_CODEC = 0.35
# How much less a sister that was seen in one codec says of that than one that was seen in two.
_NO_BRIDGE = 0.1


def is_seen(references: References, count: int) -> np.ndarray:
    """Kind × label: whether the label has a reference that could rule it out."""
    return CONCLUSIVE[:, references.codecs] @ np.eye(count, dtype=bool)[references.labels]


def stand_ins(references: References, makers: tuple[str, ...]) -> np.ndarray:
    """Kind × label × reference: how far each stands in for a label never seen in that codec.

    Such a label would look like one of its maker's others, above all like one that was seen in
    both codecs. A label whose maker is not known may be anybody's.
    """
    names, owners = np.array(makers), references.labels
    kin = (names[:, None] == names[owners]) | (names[:, None] == "") | (names[owners] == "")
    bridges = np.where(np.bincount(owners)[owners] > 1, 1, _NO_BRIDGE)
    weights = CONCLUSIVE[:, None, references.codecs] * bridges * kin
    weights[GRIDLESS] = references.codecs == GRIDLESS
    weights *= ~is_seen(references, len(makers))[..., None]
    weights *= _UNSEEN_CODEC / np.maximum(weights.sum(axis=2, keepdims=True), 1e-9)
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
            borrowed = logsumexp(odds[chosen][:, None], axis=2, b=standing[kind, unseen])
            found[np.ix_(chosen, unseen)] = np.maximum(found[np.ix_(chosen, unseen)], borrowed)
    return found - found.max(axis=1, keepdims=True)
