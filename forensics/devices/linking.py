"""The rules by which photos gather into groups of one device."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forensics.devices.alignment import Aligner
from forensics.devices.evidence import Agreements, threshold
from forensics.devices.pattern import Shape
from forensics.devices.residual import Residual, summed, turns_of

_MOST_SUMMED = 24  # More photos would add to the cost, and to what a model shares, but few links.
_STRAY_RATE = 0.002  # of a photo's best link being chance
_PILE_RATE = 0.02  # of any link in the whole pile being chance
_PROVEN_SIZE = 4  # Chance does not build a group as large as this.
_SEEN_SMALL = 4.0
_SHARE_EXPECTED = 0.25
_BEYOND_DOUBT = 20.0  # Agreements level off, so more than this is never asked for.


@dataclass(frozen=True)
class Group:
    """A photo alone, or several."""

    members: dict[int, int]  # photos, each with the quarter turns that bring it into line
    summed: tuple[int, ...]  # those that its fingerprint is made of, which have one size
    best_link: float = 0.0
    coherence: float = 0.0  # the usual score between two members


class Link(NamedTuple):
    score: float
    target: int
    quarters: int  # that turn the group which proposes the link into line with its target


def sum_of(group: Group, read: Callable[[int], Residual]) -> tuple[Residual, float]:
    """The group's fingerprint and coherence."""
    residuals = [read(photo) for photo in group.summed]
    # The first and the last of a group came by different links, so are seldom shots of one scene.
    far = residuals[: min(3, len(residuals) // 2)]
    scores = [Aligner(each).best(residuals[-1 - at])[0] for at, each in enumerate(far)]
    total = summed(zip(residuals, map(group.members.__getitem__, group.summed), strict=True))
    return total, max(float(np.median(scores or [0])), 0.0)


def link_score(found: Agreements, first: Group, second: Group, photos: int) -> float:
    """The score of two groups in a pile of so many photos, or zero if it does not link them."""
    pairs = len(first.summed) * len(second.summed)
    score, needed = found.score(pairs), threshold(_STRAY_RATE, 4 * photos)
    if min(len(first.summed), len(second.summed)) > 2:
        # To join two devices spoils every pair between them, and large sums bring out the
        # faintest pattern that their model shares.
        is_seen = found.small is None or found.small > _SEEN_SMALL
        needed = _proof(photos) if is_seen else np.inf
    coherences = [each.coherence for each in (first, second) if len(each.summed) > 2]
    expected = min(coherences, default=0.0) * np.sqrt(pairs)
    return score if score > max(needed, min(_SHARE_EXPECTED * expected, _BEYOND_DOUBT)) else 0.0


def _proof(photos: int) -> float:
    return threshold(_PILE_RATE, 2 * photos**2)


def is_proven(group: Group, photos: int) -> bool:
    """A doubtful pair is kept while the groups grow, since it may be a seed, but never shown."""
    return len(group.members) >= _PROVEN_SIZE or group.best_link > _proof(photos)


def _to_sum(members: Mapping[int, int], shapes: Sequence[Shape]) -> tuple[int, ...]:
    """Those of the size with most pixels in all, so that originals outweigh their shrunk copies."""
    counts = Counter(shapes[photo] for photo in members)
    best = max(counts, key=lambda shape: counts[shape] * shape[0] * shape[1])
    return tuple(photo for photo in members if shapes[photo] == best)[:_MOST_SUMMED]


def merged(
    groups: Mapping[int, Group], links: Mapping[int, Link], shapes: Sequence[Shape]
) -> list[tuple[list[int], Group]]:
    """Each set of linked groups, with the group that they make.

    A group proposes its best link only. So a photo that resembles two devices cannot join them.
    """
    neighbours: dict[int, list[tuple[int, int, float]]] = {}
    for source, (score, target, quarters) in sorted(links.items()):
        neighbours.setdefault(source, []).append((target, -quarters, score))
        neighbours.setdefault(target, []).append((source, quarters, score))
    made, seen = [], set[int]()
    for root in sorted(neighbours, key=lambda key: (-len(groups[key].members), key)):
        if root in seen:
            continue
        turns, order, best = {root: 0}, [root], 0.0
        for key in order:
            for other, quarters, score in neighbours[key]:
                best = max(best, score, groups[key].best_link)
                if other not in turns:
                    turns[other] = turns[key] + quarters
                    order.append(other)
        seen.update(order)
        members = {
            photo: (own + turns[key]) % 4
            for key in order
            for photo, own in groups[key].members.items()
        }
        chosen = _to_sum(members, shapes)
        # A square may have linked at a quarter turn, which the other shapes cannot make.
        members = {photo: (own - members[chosen[0]]) % 4 for photo, own in members.items()}
        chosen = tuple(photo for photo in chosen if members[photo] in turns_of(shapes[photo]))
        made.append((order, Group(members, chosen, best)))
    return made
