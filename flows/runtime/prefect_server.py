"""Find a Prefect server: the configured one, the one that `forensics ui` runs, or a new one."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from flows.runtime.child import READY, Child
from flows.runtime.home import check_home, unusable_home
from forensics.errors import ForensicsError

_PROGRAM = "flows.runtime.server_process"
_FLUSH_SECONDS = 20


@dataclass(frozen=True)
class Server:
    api: str
    child: Child | None = None  # if it is ours

    @property
    def ui(self) -> str:
        return self.api.removesuffix("/api")

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Wait until the server is ready, and send flow runs to it."""
        from prefect.context import SyncClientContext
        from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

        from flows.runtime.ledger import settle_dead_runs

        if self.child and (answer := self.child.answer()) != READY:
            raise unusable_home(get_current_settings().home, answer)
        with temporary_settings({PREFECT_API_URL: self.api}):
            with SyncClientContext.get_or_create():  # One client, since each is slow to make.
                self._check()
                settle_dead_runs()
            try:
                yield
            finally:
                if self.child:
                    flush_events()

    def _check(self) -> None:
        from prefect.client.orchestration import get_client

        with get_client(sync_client=True) as client:
            if fault := client.api_healthcheck():
                raise ForensicsError(
                    f"Cannot reach Prefect at {self.api} ({fault}). Start it, or unset "
                    "PREFECT_API_URL to use the embedded server."
                )


def flush_events() -> None:
    """Send the logs and stage events that are queued, before this process or the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=_FLUSH_SECONDS, at_exit=False)


def ui_files(home: Path) -> tuple[Path, FileLock]:
    """The address of the running UI server, and the lock that it holds while it lives."""
    return home / "forensics-ui.url", FileLock(home / "forensics-ui.lock")


def _running_ui(home: Path) -> str | None:
    address, lock = ui_files(home)
    try:
        with lock.acquire(blocking=False):
            return None
    except Timeout:
        return address.read_text()


def start_lock(home: Path) -> FileLock:
    """Two processes must not migrate one database at once."""
    return FileLock(home / "forensics-start.lock")


def seems_needed() -> bool:
    """Whether to start a child before Prefect's settings, which decide, have been imported."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    try:
        is_known = "prefect" in sys.modules or os.environ.get("PREFECT_API_URL")
        return not (is_known or (home.is_dir() and _running_ui(home)))
    except OSError:
        return False


def server_in_reach() -> str | None:
    """The address of the configured server, or of the UI's. An unusable home is refused."""
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    if not settings.api.url:
        check_home(settings.home)
    return settings.api.url or _running_ui(settings.home)


@contextmanager
def prefect_server(ui_port: int | None = None) -> Iterator[Server]:
    """Returns before a new server is ready, so that work can go on. With a port, it has the UI."""
    with ExitStack() as stack:
        child = None
        if ui_port is None and seems_needed():
            child = stack.enter_context(closing(Child(_PROGRAM)))
        if api := server_in_reach():
            stack.close()
            yield Server(api)
            return
        port = [] if ui_port is None else [str(ui_port)]
        child = child or stack.enter_context(closing(Child(_PROGRAM, *port)))
        if not (api := child.answer()).startswith("http"):
            raise ForensicsError(f"Cannot use port {ui_port}: {api}. Choose another with --port.")
        yield Server(api, child)
