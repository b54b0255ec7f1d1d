"""Find a Prefect server: the configured one, the one that `forensics ui` runs, or a new one."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from flows.runtime.home import check_home, unusable_home
from forensics.errors import ForensicsError

READY = "ready"
_STOP_SECONDS = 20


@dataclass(frozen=True)
class Server:
    api: str
    process: subprocess.Popen[bytes] | None = None  # if it is ours

    @property
    def ui(self) -> str:
        return self.api.removesuffix("/api")

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Wait until the server is ready, and send flow runs to it."""
        from prefect.context import SyncClientContext
        from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

        from flows.runtime.ledger import settle_dead_runs

        if self.process and self.process.stdout:
            answer = self.process.stdout.readline().decode(errors="replace").strip()
            if not answer:
                raise ForensicsError("Prefect's server did not start; its messages are above.")
            if answer != READY:
                raise unusable_home(get_current_settings().home, answer)
        with temporary_settings({PREFECT_API_URL: self.api}):
            with SyncClientContext.get_or_create():  # One client, since each is slow to make.
                self._check()
                settle_dead_runs()
            try:
                yield
            finally:
                if self.process:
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
        worker.drain_all(timeout=_STOP_SECONDS, at_exit=False)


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


@contextmanager
def prefect_server(ui_port: int | None = None) -> Iterator[Server]:
    """Returns at once, so that a cluster can start meanwhile. With a port, it has the UI."""
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    if not settings.api.url:
        check_home(settings.home)
    if api := settings.api.url or _running_ui(settings.home):
        yield Server(api)
        return
    try:
        listener = socket.create_server(("127.0.0.1", ui_port or 0))
    except OSError:
        raise ForensicsError(f"Port {ui_port} is in use. Choose another with --port.") from None
    with listener:
        api = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        kind = "embedded" if ui_port is None else "ui"
        own_settings = {
            "PREFECT_SERVER_UI_ENABLED": str(ui_port is not None),
            "PREFECT_SERVER_UI_API_URL": "/api",
            # By default, Prefect unpacks its UI into the install, which may be read-only.
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(settings.home / "forensics-ui"),
            # By default, any web page open in a browser could call the API and launch flows.
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": api.removesuffix("/api"),
        }
        process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "flows.runtime.server_process",
                str(listener.fileno()),
                kind,
                api,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | own_settings,
            start_new_session=True,  # It must outlive Ctrl-C, to record the interruption.
        )
    try:
        yield Server(api, process)
    finally:
        try:
            process.communicate(timeout=_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
