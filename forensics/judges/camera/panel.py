"""Recognise how a picture was processed, then gather the evidence that survives that."""

from dataclasses import dataclass

import numpy as np

from forensics.judges.camera.discriminant import Discriminant
from forensics.judges.camera.patterns import PatternTemplates
from forensics.judges.camera.pictures import Pictures, processing_of, spectra_of, statistics_of
from forensics.judges.camera.tables import TableBook, is_unusual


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

    def evidence(self, pictures: Pictures, is_intact: np.ndarray | bool = False) -> Evidence:
        """`is_intact` marks pictures that other evidence shows to be as their camera saved them."""
        keeps_table = np.array([expert.intact for expert in self.experts])
        # A coarse table looks like re-saving, but one that no software writes is a camera's own.
        is_own = np.array([is_unusual(table) for table in pictures.tables]) | is_intact
        ruled_out = np.outer(is_own, ~keeps_table)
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
