"""The stages of `group`, which also run without Prefect."""

from collections.abc import Sequence

import pandas as pd

from flows.runtime.run import Run
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import outputs
from forensics.extraction.extract import Extraction, for_all
from forensics.extraction.grouped import group_rows
from forensics.extraction.grouping import FEATURE
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL
from forensics.records import Summary
from forensics.reports import groups

_OWN_STORE = "residuals"


def sort_by_device(run: Run, surveyed: Surveyed) -> tuple[Extraction, pd.DataFrame]:
    """The work done, and a result row for each photo."""
    photos = surveyed.photos
    done = extract_into(run, surveyed, photos, [FEATURE], for_all(photos, [ORIGINAL]))
    return done, run.stage("Find groups", group_rows, run.runner, surveyed.store.path, done.photos)


def run_group(run: Run, sources: Sequence[str], out: str, store: str | None) -> Summary:
    outputs.refuse_inside(sources, out, store)
    listing = run.stage("List photos", list_source, *sources)
    folder = outputs.claim_folder(out, (*groups.FILES, _OWN_STORE))
    surveyed = survey_into(run, listing, store or f"{folder}/{_OWN_STORE}", rehash=True)
    done, rows = sort_by_device(run, surveyed)
    named = rows.device[rows.device != ""]
    alone = (rows.status == "ok").sum() - len(named)
    record: Summary = {
        **done.summary(),
        **surveyed.described(),
        "devices": named.nunique(),
        "grouped": len(named),
        "notes": [f"Groups: {named.nunique()}, with {len(named)} photos. Left alone: {alone}."],
    }
    arguments = run.runner, folder, rows, done.photos.camera, record
    return record | run.stage("Report", groups.write_groups, *arguments)
