"""Sort photos by device, on the workers. Only numbers of groups and scores reach the client.

In each round, digests in blocks suggest a few candidates for each group, these are compared at
full size, and linked groups are summed into one. A sum finds photos that no single one could.
"""

import itertools
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from forensics import files
from forensics.devices.alignment import Aligner
from forensics.devices.digest import Digest, likeness
from forensics.devices.linking import Group, Link, is_proven, link_score, merged, sum_of
from forensics.devices.pattern import Shape
from forensics.devices.residual import Residual
from forensics.errors import ForensicsError
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.keyed_results import KeyedResults
from forensics.store.keyed import read_keyed, remove_keyed, write_keyed

FEATURE = "sensor"
_BLOCK = 256  # digests, which is 120 MB
_NEIGHBOURS = 4  # blocks after its own that a block of photos meets, so the cost grows linearly
_CANDIDATES = 4
_WORTH_A_LOOK, _OBVIOUS = 2.3, 10.0  # as likenesses of digests
_MOST_ROUNDS = 12

type Lead = tuple[int, int, float]  # a group, another that it is like, and their likeness


class _Unit(NamedTuple):
    """A group as workers see it. `name` is a lone photo's sha256, or a name for a sum."""

    key: int
    name: str
    group: Group


@dataclass(frozen=True)
class _Shelf:
    """Photos' residuals and digests stay in the store. Those of groups last for one run."""

    results: KeyedResults
    scratch: str

    def _summed[T](self, kind: str, unit: _Unit, result: type[T]) -> T:
        if not (found := read_keyed(self.scratch, kind, unit.name, result)):
            raise ForensicsError(f"{self.scratch} lost a file during the run. Run again.")
        return found

    def residual(self, unit: _Unit) -> Residual:
        if len(unit.group.members) == 1:
            return self.results.read(unit.name)
        return self._summed("sum", unit, Residual)

    def digest(self, unit: _Unit) -> Digest:
        if len(unit.group.members) > 1:
            return self._summed("digest", unit, Digest)
        place = self.results.store, self.results.kind("digest"), unit.name
        if not (digest := read_keyed(*place, Digest)):
            write_keyed(*place, digest := Digest.of(self.residual(unit)), compress=False)
        return digest

    def prepare(self, unit: _Unit, hashes: dict[int, str]) -> float:
        """Store what the round will read of a new group, and return its coherence."""
        if len(unit.group.members) == 1:
            self.digest(unit)
            return 0.0
        total, coherence = sum_of(unit.group, lambda photo: self.results.read(hashes[photo]))
        for kind, result in {"sum": total, "digest": Digest.of(total)}.items():
            write_keyed(self.scratch, kind, unit.name, result, compress=False)
        return coherence

    def leads(self, rows: list[_Unit], columns: list[_Unit]) -> list[Lead]:
        stacks = [np.stack([self.digest(unit).bits for unit in side]) for side in (rows, columns)]
        table = likeness(*stacks)
        keys = [[unit.key for unit in side] for side in (rows, columns)]
        table[np.equal.outer(*keys)] = 0
        return [
            (key, others[at], float(line[at]))
            for (own, others), lines in ((keys, table), (keys[::-1], table.T))
            for key, line in zip(own, lines, strict=True)
            for at in np.argsort(-line)[:_CANDIDATES]
            if line[at] > _WORTH_A_LOOK
        ]

    def best_link(self, photos: int, unit: _Unit, candidates: list[tuple[_Unit, float]]) -> Link:
        aligner, links = Aligner(self.residual(unit)), []
        for other, alike in candidates:
            links += [
                Link(link_score(found, unit.group, other.group, photos), other.key, found.quarters)
                for found in aligner.agreements(self.residual(other))
            ]
            if alike > _OBVIOUS and max(links).score:
                break
        return max(links)


def _block_pairs(
    fresh: Sequence[_Unit], older: Sequence[_Unit], are_photos: bool
) -> Iterator[tuple[Sequence[_Unit], Sequence[_Unit]]]:
    blocks, others = (list(itertools.batched(side, _BLOCK)) for side in (fresh, older))
    for at, block in enumerate(blocks):
        near = blocks[at : at + 1 + _NEIGHBOURS] if are_photos else blocks[at:]
        yield from ((block, other) for other in (*near, *others))


def _candidates(leads: Iterable[Lead]) -> dict[int, list[tuple[int, float]]]:
    by_group: dict[int, dict[int, float]] = defaultdict(dict)
    for key, other, alike in leads:
        by_group[key][other] = alike
    return {
        key: sorted(found.items(), key=lambda lead: (-lead[1], lead[0]))[:_CANDIDATES]
        for key, found in sorted(by_group.items())
    }


class _Pile:
    """The groups so far, by number. A group that changes gets a new number."""

    def __init__(self, runner: Runner, shelf: _Shelf, hashes: list[str]) -> None:
        self._runner, self._shelf, self._hashes = runner, shelf, hashes
        self._numbers = itertools.count()
        self.units: dict[int, _Unit] = {}

    def add(self, groups: Sequence[Group]) -> list[_Unit]:
        units = []
        for group, key in zip(groups, self._numbers, strict=False):
            name = self._hashes[group.summed[0]] if len(group.members) == 1 else f"{key:08}"
            units.append(_Unit(key, name, group))
        hashes = [{photo: self._hashes[photo] for photo in group.summed} for group in groups]
        items = pd.DataFrame({"unit": pd.Series(units, dtype=object), "hashes": hashes})
        job = Job("Making digests", self._shelf.prepare)
        for unit, coherence in zip(units, self._runner.each(job, items), strict=True):
            self.units[unit.key] = unit._replace(group=replace(unit.group, coherence=coherence))
        return [self.units[unit.key] for unit in units]

    def drop(self, key: int) -> None:
        if len((unit := self.units.pop(key)).group.members) > 1:
            remove_keyed(self._shelf.scratch, "sum", unit.name)

    def links(self, fresh: list[_Unit], are_photos: bool) -> dict[int, Link]:
        """Those that involve a fresh group: all other pairs have had their chance."""
        older = [unit for key, unit in self.units.items() if key < fresh[0].key]
        pairs = pd.DataFrame(_block_pairs(fresh, older, are_photos), columns=["rows", "columns"])
        leads = self._runner.each(Job("Comparing digests", self._shelf.leads), pairs)
        chosen = _candidates(itertools.chain.from_iterable(leads))
        items = pd.DataFrame(
            [
                (self.units[key], [(self.units[other], alike) for other, alike in found])
                for key, found in chosen.items()
            ],
            columns=["unit", "candidates"],
        )
        job = Job("Comparing candidates", partial(self._shelf.best_link, len(self._hashes)))
        links = zip(chosen, self._runner.each(job, items), strict=True)
        return {key: link for key, link in links if link.score}


def device_groups(
    runner: Runner, store: str, hashes: list[str], shapes: Sequence[Shape]
) -> list[Group]:
    """The groups of two or more among photos whose residuals are stored, largest first.

    Args:
        hashes: Distinct photos, with those that may be of one device near each other.
        shapes: Their sizes, shorter side first.
    """
    shelf = _Shelf(KeyedResults(store, FEATURE), f"{store}/arrays/groups-{uuid.uuid4().hex}")
    pile = _Pile(runner, shelf, hashes)
    groups = [Group({photo: 0}, (photo,)) for photo in range(len(hashes))]
    try:
        for turn in range(_MOST_ROUNDS):
            if not groups:
                break
            links = pile.links(pile.add(groups), are_photos=not turn)
            made = merged({key: unit.group for key, unit in pile.units.items()}, links, shapes)
            groups = [group for _, group in made]
            for key in (key for keys, _ in made for key in keys):
                pile.drop(key)
    finally:
        files.remove(shelf.scratch)
    groups += [unit.group for unit in pile.units.values()]
    proven = [group for group in groups if is_proven(group, len(hashes))]
    return sorted(proven, key=lambda group: (-len(group.members), min(group.members)))
