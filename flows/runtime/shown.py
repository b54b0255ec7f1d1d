"""What Prefect shows of a run that has ended: the outcome in its name, and its artifacts."""

import re
from collections.abc import Iterator, Mapping

from flows.runtime.summary import summary_lines
from forensics.records import Summary

SEPARATOR = " · "
STOPPED = "It was stopped on request."
DIED = "Its process ended without telling Prefect."
_MOST_FAILURES = 200


def outcome_of(summary: Summary) -> str:
    if "photos" not in summary:
        return ""
    if not (photos := summary["photos"]):
        return "nothing new"
    parts = [f"{photos} photo{'s' * (photos != 1)}"]
    if "flagged" in summary:
        parts.append(f"{summary['flagged']} flagged")
    if "retrained" in summary:
        held_back = "held back" if summary["retrained"] else "unchanged"
        parts.append("model " + ("published" if summary["published"] else held_back))
    if summary.get("failed"):
        parts.append(f"{summary['failed']} failed")
    return ", ".join(parts)


def _literal(text: str) -> str:
    """Markdown that shows the text as it is."""
    text = text.encode(errors="backslashreplace").decode()
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def artifacts_of(
    command: str, summary: Summary, plots: Mapping[str, bytes]
) -> Iterator[dict[str, str]]:
    """The fields of each of Prefect's artifacts."""

    def artifact(kind: str, title: str, data: str) -> dict[str, str]:
        key = "-".join([command, *re.findall("[a-z]+", title.lower())])
        return {"type": kind, "key": key, "description": title, "data": data}

    lines = (f"- {_literal(line)}" for line in summary_lines(summary))
    yield artifact("markdown", "Summary", "\n".join(lines))
    if failures := summary.get("failures"):
        rows = (f"| {_literal(f['path'])} | {_literal(f['error'])} |" for f in failures)
        table = "\n".join(["| Photo | Cause |", "|---|---|", *list(rows)[:_MOST_FAILURES]])
        yield artifact("markdown", "Failed photos", table)
    for title, image in plots.items():
        from forensics.reports.pages import data_url

        yield artifact("image", title, data_url(image))
