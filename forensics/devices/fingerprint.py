"""Make a device's fingerprint from its reference photos: a view for each size and lens."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from forensics.devices.alignment import Aligner
from forensics.devices.residual import Residual, summed

VERSION = 1  # Raise it when the same references would give another fingerprint.
_SEEDS = 32  # references of one size that are all compared with each other
_LINKED = 4.0  # an agreement that chance rarely gives among so few
_PLAIN = 12.0  # where this much is expected, to find no link means another sensor
_TURN_COST = 1.5  # Most photos lie as their fellows do, so weak evidence does not turn one.

type Members = dict[int, int]  # references, each with the quarter turns that bring it into line


@dataclass(frozen=True, eq=False)
class View:
    """The summed residuals of one lens at one size."""

    residual: Residual
    photos: int
    strength: float  # the agreement that a further photo of this size can expect
    small_strength: float  # the same at the small scale


@dataclass(frozen=True, eq=False)
class Fingerprint:
    views: tuple[View, ...]
    misfits: tuple[int, ...]  # references that match no other, and were left out
    apart: tuple[int, ...]  # references that match each other, but not the largest view


class _Table(NamedTuple):
    """Agreements by [turned photo, other photo, quarter turns]; −∞ for a turn that cannot be."""

    full: np.ndarray
    small: np.ndarray


def _table(residuals: Sequence[Residual]) -> _Table:
    table = _Table(*np.full((2, len(residuals), len(residuals), 4), -np.inf))
    for at, residual in enumerate(residuals):
        aligner = Aligner(residual)
        for other in range(at):
            for full, small, quarters in aligner.agreements(residuals[other]):
                for scale, found in zip(table, (full, small or full), strict=True):
                    scale[at, other, quarters] = scale[other, at, -quarters] = found
    return table


def _pairs(table: np.ndarray, first: Members, second: Members, quarters: int = 0) -> np.ndarray:
    own, other = (np.array(list(each.items())).T for each in (first, second))
    return table[own[0, :, None], other[0], (own[1, :, None] + quarters - other[1]) % 4]


def _coherence(table: np.ndarray, members: Members) -> float:
    """The usual agreement of two members. A median, because shots of one scene agree far more."""
    pairs = _pairs(table, members, members)[np.triu_indices(len(members), 1)]
    return max(float(np.median(pairs)), 0.0) if len(pairs) else 0.0


def _link(table: np.ndarray, first: Members, second: Members) -> tuple[float, int]:
    """The agreement of two sums, which is linear in their members', and the turn of the first."""
    scale = np.sqrt(len(first) * len(second))
    return max((_pairs(table, first, second, q).sum() / scale - _TURN_COST * (q > 0), q)
               for q in range(4))  # fmt: skip


def joined(kept: Members, added: Members, quarters: int) -> Members:
    return kept | {at: (own + quarters) % 4 for at, own in added.items()}


def _clusters(table: np.ndarray) -> list[Members]:
    """Join the best-agreeing two while any are linked. The largest comes first."""
    clusters = {at: {at: 0} for at in range(len(table))}
    links = {(b, a): _link(table, {b: 0}, {a: 0}) for a, b in itertools.combinations(clusters, 2)}
    while links and links[best := max(links, key=links.__getitem__)][0] > _LINKED:
        added, kept = best
        clusters[kept] = joined(clusters[kept], clusters.pop(added), links[best][1])
        links = {
            (b, a): _link(table, clusters[b], clusters[a]) if kept in (a, b) else link
            for (b, a), link in links.items()
            if added not in (a, b)
        }
    return sorted(clusters.values(), key=len, reverse=True)


def _lenses(table: np.ndarray) -> list[Members]:
    """Clusters stay apart only where a link would have shown: weak photos must still add up."""
    main, *others = _clusters(table)
    usual = np.bincount(list(main.values())).argmax()
    main = joined({}, main, -int(usual))
    coherence, size, apart = _coherence(table, main), len(main), []
    # Two shots of one scene agree whatever the sensor, so they cannot vouch for it.
    is_sound = size >= 3
    for other in others:
        own = _coherence(table, other) if len(other) > 1 else coherence * (3 * size > len(table))
        if is_sound and np.sqrt(coherence * own * size * len(other)) > _PLAIN:
            apart.append(other)
        else:
            main = joined(main, other, _link(table, other, main)[1])
    return [main, *apart]


@dataclass
class _Draft:
    members: Members
    coherences: list[float] = field(default_factory=list)  # at full size, and small

    def view(self, read: Callable[[int], Residual]) -> View:
        total = summed((read(at), quarters) for at, quarters in self.members.items())
        gain = np.sqrt(len(self.members))
        return View(total, len(self.members), *(float(gain * each) for each in self.coherences))


def _drafts(references: list[int], read: Callable[[int], Residual]) -> list[_Draft]:
    """Of one size. References past the seeds are compared with the seeds' sums only."""
    table = _table([read(at) for at in references[:_SEEDS]])
    drafts = [
        _Draft(
            {references[at]: quarters for at, quarters in lens.items()},
            [_coherence(scale, lens) for scale in table],
        )
        for lens in _lenses(table.full)
    ]
    views = [draft.view(read) for draft in drafts] if references[_SEEDS:] else []
    for at in references[_SEEDS:]:
        aligner = Aligner(read(at))
        (score, quarters), best = max((aligner.best(v.residual), n) for n, v in enumerate(views))
        if score > _LINKED:
            drafts[best].members[at] = quarters
        elif views[0].strength > _PLAIN:
            drafts.append(_Draft({at: 0}, [0.0, 0.0]))
        else:
            drafts[0].members[at] = 0
    return drafts


def fingerprint_of(count: int, read: Callable[[int], Residual]) -> Fingerprint:
    """Sum one device's residuals.

    Args:
        count: How many reference photos there are.
        read: From a reference's number to its residual. A few dozen are held at a time.
    """
    by_shape = defaultdict(list)
    for at in range(count):
        by_shape[read(at).shape].append(at)
    drafts = [draft for references in by_shape.values() for draft in _drafts(references, read)]
    drafts.sort(key=lambda draft: -len(draft.members))
    views = [drafts[0].view(read)]
    misfits, apart = list[int](), list[int]()
    for draft in drafts[1:]:
        view = draft.view(read)
        aligner = Aligner(view.residual)
        links = [aligner.best(other.residual)[0] > _LINKED for other in views]
        # Alone, it may be another device's photo, and would make all of that device's match.
        if view.photos == 1 and not any(links) and views[0].photos > 1:
            misfits += draft.members
            continue
        if view.photos > 1 and not links[0] and views[0].strength > _PLAIN:
            apart += draft.members
        views.append(view)
    return Fingerprint(tuple(views), tuple(sorted(misfits)), tuple(sorted(apart)))
