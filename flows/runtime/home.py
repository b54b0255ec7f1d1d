"""The folder where a local Prefect server keeps its database."""

import shutil
import tempfile
from pathlib import Path

from forensics.errors import ForensicsError

_LEAST_FREE_BYTES = 8_000_000  # A young database and its log take over 6 MB.


def unusable_home(home: Path, cause: str) -> ForensicsError:
    return ForensicsError(
        f"Prefect cannot keep its records in {home}: {cause}. Set PREFECT_HOME to a writable "
        "folder with free space."
    )


def check_home(home: Path) -> None:
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home, buffering=0) as probe:
            probe.write(b"0")
    except OSError as error:
        cause = "It is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise unusable_home(home, str(cause).lower()) from None
    if (free := shutil.disk_usage(home).free) < _LEAST_FREE_BYTES:
        raise unusable_home(home, f"its disk is full, with {free / 1e6:.1f} MB left")
