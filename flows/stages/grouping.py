"""The stages of `group`, which also run without Prefect."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from flows.runtime.run import Run
from flows.stages.extraction import Surveyed, extract_by, survey_into
from forensics import outputs
from forensics.extraction.done import Extraction
from forensics.extraction.extract import extract_wanted, for_all
from forensics.extraction.grouped import group_rows
from forensics.extraction.grouping import FEATURE
from forensics.extraction.views import Views
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL
from forensics.records import Summary
from forensics.reports import groups, pages
from forensics.reports.case_page import Case

_OWN_STORE = "residuals"


def sort_by_device(run: Run, surveyed: Surveyed) -> tuple[Extraction, pd.DataFrame]:
    """The work done, and a result row for each photo."""
    photos = surveyed.photos
    wanted = {FEATURE: for_all(photos, [ORIGINAL])}
    work = partial(extract_wanted, wanted=wanted, alongside=Views(surveyed.store.path).keep)
    done = extract_by(run, surveyed, photos, "Extract features", work)
    return done, run.stage("Find groups", group_rows, run.runner, surveyed.store.path, done.photos)


def counted(rows: pd.DataFrame) -> Summary:
    named = rows.device[rows.device != ""]
    alone = (rows.status == "ok").sum() - len(named)
    return {
        "devices": named.nunique(),
        "grouped": len(named),
        "notes": [f"Groups: {named.nunique()}, with {len(named)} photos. Left alone: {alone}."],
    }


def run_group(run: Run, sources: Sequence[str], out: str, store: str | None, case: Case) -> Summary:
    outputs.refuse_inside(sources, out, store)
    listing = run.stage("List photos", list_source, *sources)
    folder = outputs.claim_folder(out, (*pages.CASE_FILES, _OWN_STORE))
    surveyed = survey_into(run, listing, store or f"{folder}/{_OWN_STORE}", rehash=True)
    done, rows = sort_by_device(run, surveyed)
    record = done.summary() | surveyed.described() | counted(rows)
    arguments = run.runner, folder, rows, done.photos.camera, case, record
    return record | run.stage("Report", groups.write_groups, *arguments)
