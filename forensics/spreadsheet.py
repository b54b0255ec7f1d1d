"""CSV in which text stays text when a spreadsheet opens it."""

import re

import pandas as pd

_FORMULA = r"'*[=+\-@\t\r]"
_GUARDED = re.compile(rf"^'(?={_FORMULA})")


def csv_bytes(table: pd.DataFrame, *, header: bool = True) -> bytes:
    """The table, with an apostrophe before any text that would be run as a formula."""
    guarded = {
        name: table[name].astype("str").str.replace(f"^({_FORMULA})", r"'\1", regex=True)
        for name in table.select_dtypes(exclude=["number", "bool"])
    }
    return table.assign(**guarded).to_csv(index=False, header=header).encode()


def unguarded(cell: str) -> str:
    """The text that `csv_bytes` was given."""
    return _GUARDED.sub("", cell)
