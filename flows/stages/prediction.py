"""The stages of `predict`, which also run without Prefect."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from flows.runtime.run import Run
from forensics import files, outputs
from forensics.errors import UsageError
from forensics.extraction.survey import failure_summary, survey
from forensics.models.folder import load_model
from forensics.models.model import Model
from forensics.photos.source import Listing, list_source
from forensics.spreadsheet import csv_bytes

_HEADER = "path,sha256,status,verdict,best_label,p_"


def _through_store(run: Run, model: Model, listing: Listing, store: str) -> pd.DataFrame:
    from flows.stages.extraction import extract_into, survey_into
    from forensics.extraction.extract import for_all

    surveyed = survey_into(run, listing, store, rehash=True)
    requests = for_all(surveyed.photos, [model.tiling])
    done = extract_into(run, surveyed, surveyed.photos, model.features, requests)
    return run.stage("Judge", model.predict_stored, surveyed.store, done.photos)


def _directly(run: Run, model: Model, listing: Listing) -> pd.DataFrame:
    run.check_workers(listing, None)
    photos = run.stage("Read photos", survey, run.runner, listing.photos)
    return run.stage("Analyse photos", model.predict_surveyed, run.runner, photos)


def run_predict(
    run: Run,
    model: str,
    sources: Sequence[str],
    out: str | None,
    report: str | None,
    kaggle: bool,
    store: str | None,
) -> dict[str, Any]:
    """Without `out`, the summary holds the rows."""
    outputs.refuse_inside(sources, out, report, store)
    out = out and outputs.check_file(out, None if kaggle else _HEADER)
    report = report and outputs.check_file(report, outputs.PAGE_OPENING)
    if out and out == report:
        raise UsageError("--out and --report name the same file.")
    listing = run.stage("List photos", list_source, *sources)
    loaded = run.stage("Load model", load_model, model)
    if kaggle and loaded.task != "camera":
        raise UsageError("--kaggle needs a camera model.")
    rows = _through_store(run, loaded, listing, store) if store else _directly(run, loaded, listing)
    summary = failure_summary(rows) | {"skipped": listing.skipped, "results": out, "report": report}
    summary["verdicts"] = rows.verdict[rows.status == "ok"].value_counts().to_dict()
    if loaded.task == "camera" and (flagged := (rows.exif_check == "disagrees").sum()):
        summary["notes"] = [f"EXIF disagrees with {flagged} verdicts; see the exif_check column."]
    table = rows
    if kaggle:
        table = pd.DataFrame({"fname": rows.path.map(files.name_of), "camera": rows.best_label})
        outputs.remember(csv_bytes(table))
    if out:
        files.write(out, csv_bytes(table))
    else:
        summary["rows"] = json.loads(table.to_json(orient="records"))
    if report:
        from forensics.reports.triage import triage_page

        files.write(report, run.stage("Report", triage_page, run.runner, loaded, rows))
    return summary
