"""The stages of `locate`, which also run without Prefect."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from flows.runtime.run import Run
from forensics import outputs
from forensics.errors import PhotoError
from forensics.evaluation.maps import Maps, score_results
from forensics.extraction.findings import MAPS, Findings, find_splices
from forensics.extraction.survey import survey
from forensics.localization.cues import CUES
from forensics.photos.source import Listing, list_source
from forensics.records import Summary
from forensics.reports import pages
from forensics.reports.case_page import Case
from forensics.reports.located import write_located
from forensics.store.store import Store


def _maps(findings: Findings, path: str, sha256: str) -> Maps:
    if not (kept := findings.kept(sha256)):
        raise PhotoError("its finding has gone from the store; run again")
    return kept.finding.heatmap, kept.finding.mask


def run_locate(
    run: Run, sources: Sequence[str], out: str, store: str | None, case: Case
) -> Summary:
    outputs.refuse_inside(sources, out, store)
    listing = run.stage("List photos", list_source, *sources)
    return locate_listed(run, listing, out, store, case)[0]


def locate_listed(
    run: Run, listing: Listing, out: str, store: str | None, case: Case
) -> tuple[Summary, pd.DataFrame]:
    folder = outputs.claim_folder(out, (*pages.CASE_FILES, MAPS))
    # Workers write the pictures, so they must see this folder even when given another store.
    kept_in = Store.create(f"{folder}/{MAPS}/store")
    run.check_workers(listing, kept_in)
    if store:
        from flows.stages.extraction import survey_into  # It brings Zarr.

        surveyed = survey_into(run, listing, store, rehash=True)
        photos, kept_in = surveyed.photos, surveyed.store
    else:
        photos = run.stage("Read photos", survey, run.runner, listing.photos)
    findings = Findings.of(kept_in.path)
    done, rows = run.stage("Locate splices", find_splices, run.runner, photos, findings, folder)
    scores, rows = run.stage(
        "Score", score_results, run.runner, photos, rows, partial(_maps, findings)
    )
    record: Summary = {
        **done.summary(),
        **scores,
        **listing.described(),
        "cues": list(CUES),
        "verdicts": rows.verdict[rows.status == "ok"].value_counts().to_dict(),
    }
    arguments = run.runner, folder, listing.source, rows, findings, case, record
    return record | run.stage("Report", write_located, *arguments), rows
