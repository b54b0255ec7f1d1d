"""The stages of `examine`, which also run without Prefect."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from flows.runtime.run import Run
from flows.stages.extraction import extract_by, survey_into
from flows.stages.grouping import counted
from forensics import files, outputs
from forensics.extraction.examination import Examiner, examine_photos
from forensics.extraction.extract import Wanted, extract_wanted, for_all
from forensics.extraction.findings import Findings
from forensics.extraction.grouped import group_rows
from forensics.extraction.grouping import FEATURE
from forensics.history.credentials import read_signers
from forensics.history.encoders import Encoders, read_encoders, shipped
from forensics.models.folder import load_model
from forensics.models.model import Model
from forensics.photos.source import Listing, list_source
from forensics.photos.variants import ORIGINAL
from forensics.records import Summary
from forensics.reports import pages
from forensics.reports.case_page import Case
from forensics.reports.examined import Examined, Predicted, write_examined
from forensics.store.selection import Request

_OWN_STORE = "store"


@dataclass(frozen=True)
class Inquiry:
    """The options of `examine` that say what to ask, and how to report it."""

    models: Sequence[str] = ()
    case: str | None = None
    examiner: str | None = None
    locations: bool = False
    encoders: str | None = None
    signers: str | None = None
    trust: bool = False

    def references(self) -> tuple[Encoders, str]:
        known = shipped() + read_encoders(self.encoders) if self.encoders else shipped()
        return known, read_signers(self.signers) if self.signers else ""

    def loaded(self) -> dict[str, Model]:
        """By path."""
        paths = dict.fromkeys(map(files.absolute, self.models))
        return {path: load_model(path, trust=self.trust) for path in paths}

    def check(self) -> None:
        """Name a mistake before a cluster is started."""
        self.references()
        self.loaded()


def _names(paths: Sequence[str]) -> list[str]:
    """Each model's folder name, with as many of its parents as tell it from the others."""
    parts = [path.split("/") for path in paths]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        if len(set(names := ["-".join(own[-depth:]) for own in parts])) == len(paths):
            return names
    return list(paths)


def _wanted(photos: pd.DataFrame, models: Sequence[Model]) -> Wanted:
    wanted: dict[str, list[Request]] = defaultdict(list, {FEATURE: for_all(photos, [ORIGINAL])})
    for model in models:
        for spec in model.features:
            wanted[spec] += for_all(photos, [model.tiling])
    return wanted


def run_examine(
    run: Run, sources: Sequence[str], out: str, store: str | None, inquiry: Inquiry
) -> Summary:
    outputs.refuse_inside(sources, out, store)
    listing = run.stage("List photos", list_source, *sources)
    return examine_listed(run, listing, out, store, inquiry)[0]


def examine_listed(
    run: Run, listing: Listing, out: str, store: str | None, inquiry: Inquiry
) -> tuple[Summary, pd.DataFrame]:
    references, models = inquiry.references(), run.stage("Load models", inquiry.loaded)
    folder = outputs.claim_folder(out, (*pages.CASE_FILES, _OWN_STORE))
    surveyed = survey_into(run, listing, store or f"{folder}/{_OWN_STORE}", rehash=True)
    runner, kept_in = run.runner, surveyed.store
    examiner = Examiner(Findings.of(kept_in.path), *references)
    wanted = _wanted(surveyed.photos, list(models.values()))
    work = partial(extract_wanted, wanted=wanted, alongside=examiner.keep, title="Examining photos")
    done = extract_by(run, surveyed, surveyed.photos, "Examine pixels", work)
    arguments = runner, done.photos, examiner, inquiry.locations
    read, rows = run.stage("Read histories", examine_photos, *arguments)
    done = done.then(read)
    groups = run.stage("Find groups", group_rows, runner, kept_in.path, done.photos)
    predicted = []
    for name, (path, model) in zip(_names(list(models)), models.items(), strict=True):
        verdicts = run.stage(f"Ask {name}", model.predict_stored, runner, kept_in, done.photos)
        predicted.append(Predicted(name, path, model.record | {"task": model.task}, verdicts))
    sound = rows[rows.status == "ok"]
    record: Summary = {
        **done.summary(),
        **surveyed.described(),
        **counted(groups),
        "histories": sound.history.value_counts().to_dict(),
        "edits": sound.edits.value_counts().to_dict(),
    }
    found, case = (
        Examined(rows, groups, predicted),
        Case(inquiry.case, inquiry.examiner, inquiry.locations),
    )
    record |= run.stage("Report", write_examined, runner, folder, found, examiner, case, record)
    return record, found.results()
