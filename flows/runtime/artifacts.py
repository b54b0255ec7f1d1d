"""A run's results, as Prefect artifacts."""

import re
from collections.abc import Mapping

from prefect.artifacts import create_image_artifact, create_markdown_artifact

from flows.runtime.outcome import announce
from flows.runtime.reporting import dispensable
from flows.runtime.summary import summary_lines
from forensics.records import Summary
from forensics.reports.pages import data_url

_MOST_FAILURES = 200


def _literal(text: str) -> str:
    """Markdown that shows the text as it is."""
    text = text.encode(errors="backslashreplace").decode()
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def publish(command: str, summary: Summary, plots: Mapping[str, bytes] | None = None) -> Summary:
    with dispensable("the summary"):
        _create_artifacts(command, summary, plots or {})
        announce(command, summary)
    return summary


def _create_artifacts(command: str, summary: Summary, plots: Mapping[str, bytes]) -> None:
    lines = "\n".join(f"- {_literal(line)}" for line in summary_lines(summary))
    create_markdown_artifact(lines, f"{command}-summary", "Summary")
    if failures := summary.get("failures"):
        rows = (f"| {_literal(f['path'])} | {_literal(f['error'])} |" for f in failures)
        table = "\n".join(["| Photo | Cause |", "|---|---|", *list(rows)[:_MOST_FAILURES]])
        create_markdown_artifact(table, f"{command}-failed-photos", "Failed photos")
    for title, image in plots.items():
        key = "-".join([command, *re.findall("[a-z]+", title.lower())])
        create_image_artifact(data_url(image), key, title)
