"""The page on which an analyst sorts through a batch of verdicts."""

import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import surveyed_bytes
from forensics.models.model import Model
from forensics.photos.preview import thumbnail
from forensics.reports.pages import render


def _thumbnail(path: str, sha256: str) -> bytes:
    return thumbnail(surveyed_bytes(path, sha256))


def triage_page(runner: Runner, model: Model, results: pd.DataFrame) -> bytes:
    sound = results.loc[results.status == "ok", ["path", "sha256"]].drop_duplicates("sha256")
    thumbnails: dict[str, bytes] = {}
    for outcome in runner.run(Job("Making thumbnails", _thumbnail), sound):
        thumbnails |= dict(zip(results.sha256[outcome.done], outcome.result, strict=True))
    is_splice = model.task == "splice"
    rows = results.assign(
        probability=results.p_spliced if is_splice else results.filter(regex="^p_").max(axis=1)
    )
    if is_splice:
        rows = rows.sort_values("probability", ascending=False, kind="stable")
    return render(
        "triage",
        record=model.record,
        rows=rows.to_dict("records"),
        thumbnails=thumbnails,
        counts=results.verdict.replace("", "failed").value_counts().to_dict(),
    )
