"""The page on which an analyst sorts through a batch of verdicts."""

import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import surveyed_bytes
from forensics.models.model import Model
from forensics.photos.preview import thumbnail
from forensics.records import Summary
from forensics.reports.pages import render
from forensics.tasks import task_named


def _thumbnail(path: str, sha256: str) -> bytes:
    return thumbnail(surveyed_bytes(path, sha256))


def thumbnails(runner: Runner, results: pd.DataFrame) -> dict[str, bytes]:
    """JPEGs by hash."""
    sound = results.loc[results.status == "ok", ["path", "sha256"]].drop_duplicates("sha256")
    drawn, _ = runner.gather(Job("Making thumbnails", _thumbnail), sound)
    return dict(zip(results.sha256[list(drawn)], drawn.values(), strict=True))


def triage_page(runner: Runner, model: Model, results: pd.DataFrame, run: Summary) -> bytes:
    rows = task_named(model.task).ranked(results)
    return render(
        "triage",
        record=model.record,
        run=run,
        rows=rows.to_dict("records"),
        thumbnails=thumbnails(runner, results),
        counts=results.verdict.replace("", "failed").value_counts().to_dict(),
    )
