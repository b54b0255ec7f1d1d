"""The stages of `predict`, which also run without Prefect."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from flows.runtime.run import Run
from forensics import files, outputs
from forensics.errors import UsageError
from forensics.extraction.survey import failure_summary, survey
from forensics.models.folder import load_model
from forensics.models.model import Model
from forensics.photos.source import Listing, list_source
from forensics.records import Summary
from forensics.reports import verdict_file
from forensics.spreadsheet import json_rows
from forensics.tasks import task_named


def _through_store(run: Run, model: Model, listing: Listing, store: str) -> pd.DataFrame:
    from flows.stages.extraction import extract_into, survey_into
    from forensics.extraction.extract import for_all

    surveyed = survey_into(run, listing, store, rehash=True).narrowed("camera")
    requests = for_all(surveyed.photos, [model.tiling])
    done = extract_into(run, surveyed, surveyed.photos, model.features, requests)
    return run.stage("Judge", model.predict_stored, run.runner, surveyed.store, done.photos)


def _directly(run: Run, model: Model, listing: Listing) -> pd.DataFrame:
    run.check_workers(listing, None)
    photos = run.stage("Read photos", survey, run.runner, listing.photos)
    return run.stage("Analyse photos", model.predict_surveyed, run.runner, photos)


def predict_listed(
    run: Run, model: Model, listing: Listing, store: str | None
) -> tuple[Summary, pd.DataFrame]:
    rows = _through_store(run, model, listing, store) if store else _directly(run, model, listing)
    summary: Summary = {
        **failure_summary(rows),
        **listing.described(),
        "verdicts": rows.verdict[rows.status == "ok"].value_counts().to_dict(),
        "notes": task_named(model.task).notes(rows),
    }
    return summary, rows


def run_predict(
    run: Run,
    model: str,
    sources: Sequence[str],
    out: str | None,
    report: str | None,
    kaggle: bool,
    store: str | None,
    trust: bool,
    case: str | None = None,
    examiner: str | None = None,
) -> Summary:
    """Without `out`, the summary holds the rows."""
    outputs.refuse_inside(sources, out, report, store)
    out = out and verdict_file.check_place(out, kaggle)
    report = report and outputs.check_file(report, outputs.PAGE_OPENING)
    if out and out == report:
        raise UsageError("--out and --report name the same file.")
    listing = run.stage("List photos", list_source, *sources)
    loaded = run.stage("Load model", partial(load_model, model, trust=trust))
    if kaggle and not task_named(loaded.task).has_kaggle_format:
        raise UsageError("--kaggle needs a camera model.")
    summary, rows = predict_listed(run, loaded, listing, store)
    summary |= {"results": out, "report": report}
    table = rows
    if kaggle:
        table = pd.DataFrame({"fname": rows.path.map(files.name_of), "camera": rows.best_label})
    if out:
        verdict_file.write_verdicts(out, table, kaggle)
    else:
        summary["rows"] = json_rows(table)
    if report:
        from forensics.reports.case_page import Case, write_case_page
        from forensics.reports.predicted import predicted_contents

        contents = predicted_contents(loaded, files.absolute(model), listing.source, rows)
        arguments = run.runner, report, contents, Case(case, examiner), summary
        summary |= run.stage("Report", write_case_page, *arguments)
    return summary
