"""Prefect's server as a child that ends when its parent does, even if that is killed."""

import gc
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from flows.runtime.child import READY, cause_told


def _configure(origin: str, has_ui: bool) -> None:
    os.environ |= {
        "PREFECT_SERVER_UI_ENABLED": str(has_ui),
        "PREFECT_SERVER_UI_API_URL": "/api",
        # By default, any web page open in a browser could call the API and launch flows.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
    }
    if not has_ui:  # Only the UI offers blocks, and they take seconds to register.
        os.environ["PREFECT_SERVER_REGISTER_BLOCKS_ON_START"] = "false"


def main(ui_port: str | None = None) -> None:
    listener = socket.create_server(("127.0.0.1", int(ui_port or 0)))
    origin, has_ui = f"http://127.0.0.1:{listener.getsockname()[1]}", ui_port is not None
    print(api := f"{origin}/api", flush=True)
    _configure(origin, has_ui)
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
    from prefect.server.api.server import create_app
    from prefect.settings import (
        PREFECT_SERVER_UI_STATIC_DIRECTORY,
        get_current_settings,
        temporary_settings,
    )

    from flows.runtime.prefect_server import start_lock, ui_files

    home = get_current_settings().home
    address, presence = ui_files(home)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            # A migration must not stop half-way.
            with start_lock(home):
                started.append(self)
                await super().startup(sockets)
            if has_ui:
                address.write_text(api)
                presence.acquire()
            gc.freeze()
            gc.enable()
            if self.started and not self.should_exit:
                print(READY, flush=True)

    # By default, Prefect unpacks its UI into the install, which may be read-only.
    with temporary_settings({PREFECT_SERVER_UI_STATIC_DIRECTORY: str(home / "forensics-ui")}):
        app = create_app(ephemeral=not has_ui)
    lifespan = app.router.lifespan_context

    @asynccontextmanager
    async def explained_lifespan(app: Any) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with cause_told():
                await stack.enter_async_context(lifespan(app))
            yield

    app.router.lifespan_context = explained_lifespan
    config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=3)
    Server(config).run([listener])
    os._exit(0)


if __name__ == "__main__":
    with cause_told():
        main(*sys.argv[1:])
