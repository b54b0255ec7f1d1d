"""CSV in which text stays text when a spreadsheet opens it."""

import io
import json
import re
from typing import TYPE_CHECKING

from forensics.names import printable
from forensics.records import JsonValue
from forensics.row_blocks import row_blocks

if TYPE_CHECKING:  # A manifest is read before pandas is imported.
    import pandas as pd

_ROWS_AT_ONCE = 20_000
_FORMULA = r"'*[=+\-@\t\r\n]"
_GUARDED = re.compile(rf"^'(?={_FORMULA})")


def csv_bytes(table: "pd.DataFrame", *, header: bool = True) -> bytes:
    """The table, with an apostrophe before any text that would be run as a formula."""
    file = io.BytesIO()
    for number, block in enumerate(row_blocks(table, _ROWS_AT_ONCE)):
        file.write(_block_bytes(block, header and not number))
    return file.getvalue()


def _block_bytes(table: "pd.DataFrame", header: bool) -> bytes:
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


def json_rows(table: "pd.DataFrame") -> list[dict[str, JsonValue]]:
    return json.loads(table.to_json(orient="records"))
