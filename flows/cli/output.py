"""What a command prints, and its exit status."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from typing import NoReturn, TextIO

from flows.runtime.summary import summary_lines
from forensics.records import Summary

_SOME_FAILED = 3


def say(lines: Iterable[str], stream: TextIO | None = None) -> None:
    for line in lines:
        # A file name must not be able to steer the terminal.
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line), file=stream or sys.stdout, flush=True)


def fail(message: str, status: int) -> NoReturn:
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    say([f"Error: {message}"], sys.stderr)
    sys.exit(status)


def show(
    result: Mapping[str, object], lines: list[str], as_json: bool, has_stdout: bool = True
) -> None:
    """The lines for people go to stderr when stdout is taken."""
    say(lines, sys.stdout if has_stdout and not as_json else sys.stderr)
    if as_json:
        print(json.dumps(result))


def finish(
    summary: Summary, as_json: bool, next_step: str = "", *, has_stdout: bool = True
) -> NoReturn:
    lines = [*summary_lines(summary), *([f"Next: {next_step}"] if next_step else [])]
    show(summary, lines, as_json, has_stdout)
    sys.exit(_SOME_FAILED if summary.get("failed") else 0)


def finish_with_rows(summary: Summary, as_json: bool, next_step: str = "") -> NoReturn:
    """The rows go to stdout as CSV, unless they are in the JSON there."""
    if not as_json:
        import pandas as pd

        from forensics.spreadsheet import csv_bytes

        sys.stdout.buffer.write(csv_bytes(pd.DataFrame(summary["rows"])))
        sys.stdout.flush()
    finish(summary, as_json, next_step, has_stdout=False)


def comparison_lines(summary: Summary) -> list[str]:
    """A line for each method, with its accuracy under each protocol beside the paper's own."""
    import pandas as pd

    method = ["features", "reduction", "classifier"]
    table = pd.DataFrame(summary["rows"])
    wide = table.pivot_table("accuracy", method, "protocol", sort=False).map("{:.3f}".format)
    own = table[table.protocol == "paper"].set_index(method)
    figures = own.paper_accuracy.map(lambda figure: "" if pd.isna(figure) else f"{figure:.3f}")
    remarks = own.paper_remark.map(lambda remark: remark and f"({remark})")
    published = (figures + " " + remarks).str.strip()
    wide["published"] = published.str.ljust(published.str.len().max())
    text = wide.reset_index().to_string(index=False, justify="left")
    return [line.rstrip() for line in text.splitlines()]
