"""The engine's process: Prefect's server on loopback, until it is told to stop or has been idle long enough."""

import asyncio
import os
import socket
import time
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from typing import Any

import uvicorn
from filelock import Timeout

from ...config.errors import EngineError
from ...config.home import Home, write_atomically
from ...config.settings import Settings
from . import environment, records
from .control import Engine, EngineState
from .server import LOOPBACK, Server

_TICK_SECONDS = 1.0
_GRACE_SECONDS = 3

Scope = MutableMapping[str, Any]


class _Watched:
    """An ASGI application that remembers when it was last used. An open UI uses it, and a health check does not."""

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self.last_used = time.monotonic()
        self.is_closing = False
        self._app = app

    async def __call__(self, scope: Scope, receive: Callable[..., Any], send: Callable[..., Any]) -> None:
        if scope["type"] == "http" and self.is_closing:
            await send({"type": "http.response.start", "status": 410, "headers": []})
            await send({"type": "http.response.body"})
            return
        if scope["type"] == "http" and scope["path"] != "/api/health":
            self.last_used = time.monotonic()
        await self._app(scope, receive, send)


def serve(home: Home) -> None:
    engine = Engine(home)
    idle_seconds = Settings.load(home).engine_idle_minutes * 60
    running = engine.lock("running")
    with engine.lock("probe"):
        try:
            running.acquire(blocking=False)
        except Timeout:
            raise EngineError("The engine is already running. Stop it with `hybridflow engine stop`.") from None
        earlier = engine.state()
        listener = _bind(earlier.port if earlier else 0)
        port: int = listener.getsockname()[1]
        write_atomically(engine.state_file, EngineState(pid=os.getpid(), port=port).model_dump_json())
    address = engine.server_at(port)
    os.environ.update(environment.for_server(engine.folder, address))
    environment.bypass_proxy()
    from prefect.server.api.server import create_app

    app = _Watched(create_app(final=True))
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS)
    server = uvicorn.Server(config)

    async def run() -> None:
        keeper = asyncio.create_task(_keep(engine, address, app, server, idle_seconds))
        await server.serve(sockets=[listener])
        keeper.cancel()

    asyncio.run(run())


def _bind(preferred: int) -> socket.socket:
    listener = socket.socket()
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((LOOPBACK, preferred))
    except OSError:
        listener.bind((LOOPBACK, 0))
    return listener


async def _keep(engine: Engine, address: Server, app: _Watched, server: uvicorn.Server, idle_seconds: float) -> None:
    while not server.started:
        await asyncio.sleep(0.05)
    app.last_used = time.monotonic()
    while not server.should_exit:
        with suppress(EngineError):
            await asyncio.to_thread(records.send_waiting, engine, address)
        await asyncio.sleep(_TICK_SECONDS)
        if not engine.state_file.exists():
            # Its folder was deleted, so nobody could find or stop it any more.
            server.should_exit = True
            return
        # A client takes its lease before it looks for the engine. So it keeps this one up, or finds it closing.
        with engine.lock("leases"):
            if engine.is_leased():
                app.last_used = time.monotonic()
            elif time.monotonic() - app.last_used > idle_seconds:
                app.is_closing = server.should_exit = True


if __name__ == "__main__":
    serve(Home.locate())
