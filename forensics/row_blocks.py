"""A large table, a block of rows at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def row_blocks(table: "pd.DataFrame", rows: int) -> Iterator["pd.DataFrame"]:
    """An empty table gives one block, which has its columns."""
    return (table.iloc[at : at + rows] for at in range(0, max(len(table), 1), rows))
