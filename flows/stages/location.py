"""The stages of `locate`, which also run without Prefect."""

from collections.abc import Sequence
from typing import Any

from flows.runtime.run import Run
from forensics import files, outputs
from forensics.evaluation.maps import score_findings
from forensics.extraction.findings import MAPS, find_splices
from forensics.extraction.survey import survey
from forensics.photos.source import list_source
from forensics.reports import pages
from forensics.spreadsheet import csv_bytes
from forensics.store.store import Store

_RESULTS = "results.csv"


def run_locate(run: Run, sources: Sequence[str], out: str, store: str | None) -> dict[str, Any]:
    outputs.refuse_inside(sources, out, store)
    listing = run.stage("List photos", list_source, *sources)
    folder = outputs.claim_folder(out, (_RESULTS, MAPS, pages.REPORT, pages.FIGURES))
    folders = [folder, Store.create(store).path] if store else [folder]
    run.check_workers(listing, None)
    photos = run.stage("Read photos", survey, run.runner, listing.photos)
    done, rows = run.stage("Locate splices", find_splices, run.runner, photos, folders)
    files.write(f"{folder}/{_RESULTS}", csv_bytes(rows))
    ranked = rows[rows.status == "ok"].sort_values("score", ascending=False, kind="stable")
    record = done.summary() | run.stage("Score", score_findings, photos, rows, folder)
    record |= {"skipped": listing.skipped, "verdicts": ranked.verdict.value_counts().to_dict()}
    page = pages.write_report(folder, "findings", record, rows=ranked.to_dict("records"))
    return record | {"results": f"{folder}/{_RESULTS}", "report": page}
