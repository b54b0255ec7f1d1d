"""Tell Prefect things that a run can do without."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


def warn_unrecorded(what: str, error: BaseException) -> None:
    cause = str(error).partition("\n")[0] or type(error).__name__
    print(f"Warning: Prefect did not record {what} ({cause}).", file=sys.stderr)


@contextmanager
def dispensable(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        warn_unrecorded(what, error)
