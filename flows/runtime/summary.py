"""A run's result in a few plain lines, for the terminal and for Prefect."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from forensics.records import RATES, Problem

_PLACES = {"model": "Model", "export": "Files", "results": "Results", "report": "Report"}
_PLACES |= {"report_files": "Too large for one file, so keep this folder beside it"}
_TALLIES = {"verdicts": "Verdicts", "histories": "History", "edits": "Edits"}
_MOST_LISTED = 10


def _figures(scores: Mapping[str, Any]) -> str:
    shown = (key for key in RATES if scores.get(key) is not None)
    return "; ".join(f"{RATES[key]} {scores[key]:.3f}" for key in shown)


def problem_lines(kind: str, rows: Sequence[Problem], total: int) -> Iterator[str]:
    yield from (f"{kind}: {row['path']}: {row['error']}" for row in rows[:_MOST_LISTED])
    if total > _MOST_LISTED:
        yield f"… and {total - _MOST_LISTED} more."


def summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    if summary.get("photos"):
        counts = (f"{summary[k]} {k}" for k in ("computed", "reused", "failed") if k in summary)
        skipped = summary.get("skipped")
        others = f" Skipped {skipped} other file{'s' * (skipped > 1)}." if skipped else ""
        photos = f"{summary['photos']} photo{'s' * (summary['photos'] > 1)}"
        yield f"{photos}: {', '.join(counts)}.{others}"
    yield from problem_lines("Failed", summary.get("failures", []), summary.get("failed", 0))
    yield from problem_lines("Skipped", summary.get("skipped_files", []), summary.get("skipped", 0))
    doubtful = summary.get("doubtful_labels", [])
    yield from problem_lines("Warning", doubtful, len(doubtful))
    for key, title in _TALLIES.items():
        if tally := summary.get(key):
            yield f"{title}: {', '.join(f'{count} {name}' for name, count in tally.items())}."
    if summary.get("flagged"):
        yield f"Needing a second look: {summary['flagged']}."
    yield from (f"Audit: {finding}" for finding in summary.get("audit", {}).get("findings", ()))
    if figures := _figures(summary):
        held_out = f" (held out: {summary['held_out']})" if "held_out" in summary else ""
        yield f"Scores{held_out}: {figures}."
    if "contest" in summary:
        for name, scores in summary["variants"].items():
            yield f"  {name}: {_figures(scores)}"
        parts = (f"{name} {score:.3f}" for name, score in summary["contest"]["accuracy"].items())
        yield f"Contest accuracy: {', '.join(parts)}."
    if "convention" in summary:
        yield f"{summary['masks']} masks scored. {summary['convention']}"
        unusable = summary["unusable_masks"]
        yield from problem_lines("Mask not used", unusable, len(unusable))
    yield from summary.get("notes", ())
    yield from (f"{name}: {summary[key]}" for key, name in _PLACES.items() if summary.get(key))
