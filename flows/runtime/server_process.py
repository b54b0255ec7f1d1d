"""Prefect's server as a child that ends when its parent does, even if that is killed."""

import gc
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any


@contextmanager
def _cause_told() -> Iterator[None]:
    """Answer the parent with why the start failed, which Uvicorn would only log."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
        print(str(cause).partition("\n")[0][:200] or type(error).__name__, flush=True)
        os._exit(1)


def main(descriptor: str, kind: str, api: str) -> None:
    started: list[Any] = []

    def follow_parent() -> None:
        os.read(0, 1)  # Returns when the parent's end of the pipe closes.
        if not started:
            os._exit(0)
        started[0].should_exit = True

    threading.Thread(target=follow_parent, daemon=True).start()
    # Start-up makes millions of objects and frees almost none.
    gc.disable()
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    from flows.runtime.prefect_server import READY, ui_files

    home = get_current_settings().home
    address, presence = ui_files(home)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            # Two servers must not migrate one database at once, and neither may stop half-way.
            with FileLock(home / "forensics-start.lock"):
                started.append(self)
                await super().startup(sockets)
            if kind == "ui":
                address.write_text(api)
                presence.acquire()
            gc.freeze()
            gc.enable()
            if self.started and not self.should_exit:
                print(READY, flush=True)

    app = create_app(ephemeral=kind == "embedded")
    lifespan = app.router.lifespan_context

    @asynccontextmanager
    async def explained_lifespan(app: Any) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with _cause_told():
                await stack.enter_async_context(lifespan(app))
            yield

    app.router.lifespan_context = explained_lifespan
    config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=3)
    Server(config).run([socket.socket(fileno=int(descriptor))])
    os._exit(0)


if __name__ == "__main__":
    with _cause_told():
        main(*sys.argv[1:])
