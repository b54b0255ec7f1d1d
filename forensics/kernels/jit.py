"""The one place that sets Numba's options and its cache."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (forensics[\w.]*) import", re.MULTILINE)


@functools.cache
def _source_digest(path: Path) -> str:
    """A hash of a module and of ours that it imports: Numba's own check misses the latter."""
    text = path.read_text(encoding="utf-8")
    imported = (_ROOT / f"{name.replace('.', '/')}.py" for name in _OWN_IMPORT.findall(text))
    digests = [_source_digest(module) for module in imported if module.exists()]
    return hashlib.sha256("".join([text, *digests]).encode()).hexdigest()[:16]


class _Cache(caching.FunctionCache):
    """Numba's own first imports all that its compiler could need, which takes half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function on first use, once per machine. Use as `@kernel` or `@kernel(...)`."""
    if function is None:
        return functools.partial(kernel, **options)
    dispatcher: Any = numba.njit(function, **{"nogil": True, "error_model": "numpy", **options})
    # It would import other packages' extensions at the first call. Compiling still does.
    dispatcher._compilation_chain_init_hook = lambda: None
    configured = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    folder = Path(configured or user_cache_path("forensics"))
    digest = _source_digest(Path(function.__code__.co_filename))
    numba.config.CACHE_DIR = str(folder / digest)  # type: ignore[attr-defined]
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:
        pass  # Nowhere to write: each process compiles for itself.
    finally:
        numba.config.CACHE_DIR = configured  # type: ignore[attr-defined]
    return dispatcher


class _CompileNotice(event.Listener):
    shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and started.data["dispatcher"].__module__.startswith("forensics"):
            self.shown = True
            print("Compiling kernels; this happens once per machine.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
