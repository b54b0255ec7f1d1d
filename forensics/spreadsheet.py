"""CSV in which text stays text when a spreadsheet opens it."""

import json
import re

import pandas as pd

from forensics.names import printable
from forensics.records import JsonValue

_FORMULA = r"'*[=+\-@\t\r\n]"
_GUARDED = re.compile(rf"^'(?={_FORMULA})")


def csv_bytes(table: pd.DataFrame, *, header: bool = True) -> bytes:
    """The table, with an apostrophe before any text that would be run as a formula."""
    guarded = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = _guarded(table[name])
    guarded.columns = _guarded(table.columns)
    # The writer quotes only the line ends that it uses itself, so it is told to use both kinds.
    pieces = guarded.to_csv(index=False, header=header, lineterminator="\r\n").split('"')
    pieces[::2] = [unquoted.replace("\r\n", "\n") for unquoted in pieces[::2]]
    return printable('"'.join(pieces)).encode()


def _guarded[Text: (pd.Series, pd.Index)](text: Text) -> Text:
    return text.astype("str").str.replace(f"^({_FORMULA})", r"'\1", regex=True)


def unguarded(cell: str) -> str:
    """The text that `csv_bytes` was given."""
    return _GUARDED.sub("", cell)


def json_rows(table: pd.DataFrame) -> list[dict[str, JsonValue]]:
    return json.loads(table.to_json(orient="records"))
