"""Name the workers that could not do the job, before any of it starts."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import forensics
from forensics import files, registry
from forensics.errors import ForensicsError
from forensics.store.store import Store

if TYPE_CHECKING:
    from distributed import Client


def code_version() -> str:
    """All that decides a stored value: two checkouts can share a version number."""
    from forensics.kernels.opencv import MAJOR_VERSION

    sources = sorted(Path(forensics.__file__).parent.rglob("*.py"))
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    points = (point for group in registry.GROUPS for point in registry.installed(group).values())
    packages = sorted({f"{p.dist.name} {p.dist.version}" for p in points if p.dist})
    parts = [hashlib.sha256(text.encode()).hexdigest()[:8], f"OpenCV {MAJOR_VERSION}", *packages]
    return f"{forensics.__version__} ({', '.join(parts)})"


def _problem(version: str, paths: Sequence[str], store: Store | None, identity: str) -> str:
    if code_version() != version:
        return f"has version {code_version()} of forensics, not {version}"
    try:
        if paths and not any(map(files.exists, paths)):
            return f"cannot see the source, such as {paths[0]}"
    except (ForensicsError, OSError) as error:
        return f"cannot see the source ({error})"
    try:
        if store and store.manifest().identity != identity:
            return f"sees a different store at {store.path}"
    except (ForensicsError, OSError):
        return f"cannot see the store {store and store.path}"
    return ""


def check_workers(client: "Client", paths: Sequence[str], store: Store | None) -> None:
    """`paths` are a few photos that the client can see."""
    identity = store.manifest().identity if store else ""

    # Nested, so that it travels by value and can report that this package is missing.
    def ask(version: str, paths: Sequence[str], store_path: str | None, identity: str) -> str:
        try:
            from forensics.extraction.preflight import _problem
            from forensics.store.store import Store
        except ImportError as error:
            return f"lacks version {version} of forensics ({error})"
        return _problem(version, paths, Store(store_path) if store_path else None, identity)

    answers = client.run(ask, code_version(), list(paths), store and store.path, identity)
    if faults := {address: problem for address, problem in answers.items() if problem}:
        workers = client.scheduler_info(n_workers=-1)["workers"]
        named = (
            f"Worker {workers.get(address, {}).get('name', '')} at {address} {problem}."
            for address, problem in faults.items()
        )
        raise ForensicsError(" ".join(named))
