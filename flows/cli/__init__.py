"""The command line. Heavy imports wait until a command needs them."""

import atexit
import gc
import os
import sys
import warnings


def main() -> None:
    # Imports make millions of objects and free almost none, so collecting is wasted time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Prefect's own log would print a traceback for a user's mistake; the UI still has it.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")
    # Where that matters, the command says so itself.
    warnings.filterwarnings("ignore", "Failed to create the Prefect home")
    # The workers have the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    from flows.cli.commands import app
    from flows.cli.output import fail
    from forensics.errors import ForensicsError, UsageError

    try:
        app(prog_name="forensics")
    except UsageError as error:
        fail(str(error), 2)
    except ForensicsError as error:
        fail(str(error), 1)
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)
