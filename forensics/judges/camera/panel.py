"""Recognise how a picture was processed, then gather the evidence that survives that."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from forensics.datasets.rows import Rows
from forensics.judges.camera.discriminant import Discriminant
from forensics.judges.camera.patterns import PatternTemplates
from forensics.judges.camera.pictures import Pictures, processing_of, spectra_of, statistics_of
from forensics.judges.camera.tables import TableBook, is_unusual
from forensics.photos.variants import ORIGINAL

_MOST_ROWS_OF_A_KIND = 1000


@dataclass(frozen=True)
class Evidence:
    """Picture × class, unless noted."""

    general: np.ndarray  # cosines from the discriminant of all variants together
    spectra: np.ndarray  # the same, from the luma spectra alone
    expert: np.ndarray  # cosines from that of the recognised variant
    pattern: np.ndarray  # responses to the periodic patterns, in standard errors
    expected_pattern: np.ndarray  # what each class's own photos would give
    table: np.ndarray  # log-likelihoods; zero where processing has replaced or erased the table
    variant: np.ndarray  # of each picture: the name of the one recognised
    intact: np.ndarray  # of each picture: whether that variant keeps the camera's table

    @classmethod
    def joined(cls, parts: list["Evidence"]) -> "Evidence":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Expert:
    """What the cameras look like under one variant."""

    discriminant: Discriminant
    templates: PatternTemplates
    intact: bool  # whether the variant keeps the camera's table


@dataclass(frozen=True)
class Panel:
    variants: tuple[str, ...]
    gate: Discriminant  # tells the variants apart
    general: Discriminant
    spectra: Discriminant
    tables: TableBook
    experts: tuple[Expert, ...]  # by variant

    @classmethod
    def fit(cls, rows: Rows, pictures: Pictures, classes: np.ndarray, seed: int) -> Self:
        count, labels = len(classes), np.searchsorted(classes, rows.labels)
        names, variants = np.unique(rows.variants, return_inverse=True)
        firsts = np.unique(rows.pictures, return_index=True)[1]
        unaltered = variants[firsts] == (names == ORIGINAL).argmax()
        tables = TableBook.fit(pictures.tables[unaltered], labels[firsts][unaltered], count)
        experts = []
        for variant in range(len(names)):
            tiles = variants == variant
            own, owners = pictures.take(tiles[firsts]), labels[firsts][tiles[firsts]]
            experts.append(
                Expert(
                    Discriminant.fit(statistics_of(rows.values)[tiles], labels[tiles], count, seed),
                    PatternTemplates.fit(own.patterns, own.tiles, owners, count),
                    tables.is_kept_in(own.tables, owners),
                )
            )
        even = _evenly(variants, labels, seed)
        return cls(
            tuple(names.tolist()),
            Discriminant.fit(processing_of(rows.values[even]), variants[even], len(names), seed),
            Discriminant.fit(statistics_of(rows.values)[even], labels[even], count, seed),
            Discriminant.fit(spectra_of(rows.values)[even], labels[even], count, seed),
            tables,
            tuple(experts),
        )

    def evidence(self, pictures: Pictures) -> Evidence:
        keeps_table = np.array([expert.intact for expert in self.experts])
        # A coarse table looks like re-saving, but one that no software writes is a camera's own.
        ruled_out = np.outer([is_unusual(table) for table in pictures.tables], ~keeps_table)
        likeness = self.gate.cosines(processing_of(pictures.means))
        variants = np.where(ruled_out, -np.inf, likeness).argmax(axis=1)
        intact = keeps_table[variants]
        general = self.general.cosines(statistics_of(pictures.means))
        cosines, responses, expected, table = np.zeros((4, *general.shape))
        for variant in np.unique(variants):
            chosen = variants == variant
            expert, own = self.experts[variant], pictures.take(chosen)
            cosines[chosen] = expert.discriminant.cosines(statistics_of(own.means))
            responses[chosen] = expert.templates.responses(own.patterns)
            expected[chosen] = expert.templates.expected(own.tiles)
        table[intact] = self.tables.log_likelihoods(pictures.tables[intact])
        spectra = self.spectra.cosines(spectra_of(pictures.means))
        names = np.array(self.variants)[variants]
        return Evidence(general, spectra, cosines, responses, expected, table, names, intact)


def _evenly(variants: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """As many rows of each variant of a label: a shrunk photo has few tiles, so they repeat."""
    generator = np.random.default_rng(seed)
    chosen = []
    for label in np.unique(labels):
        rows = generator.permutation(np.flatnonzero(labels == label))
        kinds, sizes = np.unique(variants[rows], return_counts=True)
        most = min(int(np.median(sizes)), _MOST_ROWS_OF_A_KIND)
        chosen += [np.resize(rows[variants[rows] == kind], most) for kind in kinds]
    return np.sort(np.concatenate(chosen))
