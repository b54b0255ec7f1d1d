"""The stages of `screen`: one command, on the photos that have arrived since it last ran."""

from functools import partial

import pandas as pd

from flows.runtime.run import Run
from flows.schedule_file import Screening
from flows.schedules.arrivals import RESULTS, RUNS, STAMPS, Arrivals
from flows.stages.examination import Inquiry, examine_listed
from flows.stages.location import locate_listed
from flows.stages.prediction import predict_listed
from forensics import files, outputs
from forensics.errors import UsageError
from forensics.photos.source import Listing, list_source
from forensics.records import Summary
from forensics.reports import pages
from forensics.reports.case_page import Case, write_case_folder
from forensics.reports.predicted import predicted_contents
from forensics.spreadsheet import csv_bytes

LOCK = "screening.lock"
_STORE, _KIND = "store", "command.txt"


def claim(settings: Screening) -> str:
    """The folder, if it holds no other command's results: their columns would not go together."""
    outputs.refuse_inside([settings.source], settings.out)
    folder = outputs.claim_folder(settings.out, (RESULTS, RUNS, STAMPS, LOCK, _STORE, _KIND))
    if not files.exists(kind := f"{folder}/{_KIND}"):
        files.write(kind, settings.run.encode())
    if (other := files.read(kind).decode()) != settings.run:
        raise UsageError(f"{folder} holds the results of `{other}`. Choose another `out`.")
    return folder


def _ask(
    run: Run, settings: Screening, inquiry: Inquiry, listing: Listing, out: str, store: str
) -> tuple[Summary, pd.DataFrame]:
    case = Case(settings.case, settings.examiner)
    if settings.run == "examine":
        return examine_listed(run, listing, out, store, inquiry)
    if settings.run == "locate":
        return locate_listed(run, listing, out, store, case)
    ((path, model),) = run.stage("Load model", inquiry.loaded).items()
    summary, rows = predict_listed(run, model, listing, None)
    files.write(f"{out}/{pages.RESULTS}", csv_bytes(rows))
    contents = predicted_contents(model, path, listing.source, rows)
    arguments = run.runner, out, contents, case, summary
    return summary | run.stage("Report", write_case_folder, *arguments), rows


def run_screen(run: Run, settings: Screening, folder: str) -> Summary:
    keys = {"models", "case", "examiner", "locations", "encoders", "signers", "trust"}
    inquiry, arrivals = Inquiry(**settings.model_dump(include=keys)), Arrivals(folder)
    run.stage("Check settings", inquiry.check)  # On a quiet night too, so that a fault shows early.
    listing = run.stage("List photos", partial(list_source, settings.source, may_be_empty=True))
    run.check_workers(listing, None)
    listing = run.stage("Find new photos", arrivals.new, run.runner, listing)
    if listing.photos.empty:
        notes = ["Nothing has arrived since the last screening."]
        return {"photos": 0, "failed": 0, "flagged": 0, **listing.described(), "notes": notes}
    now = pd.Timestamp.now("UTC")
    name = f"{now:%Y-%m-%dT%H%M%S.%f}"[:-3] + "Z"
    out, store = f"{folder}/{RUNS}/{name}", f"{folder}/{_STORE}"
    summary, rows = _ask(run, settings, inquiry, listing, out, store)
    rows = rows.assign(screened=now, run=name)
    return summary | {"results": run.stage("Record results", arrivals.record, name, listing, rows)}
