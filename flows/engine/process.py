"""The engine's process: Prefect's server on loopback, until it is told to stop or has been idle long enough."""

import asyncio
import math
import os
import socket
import sys
import time
from contextlib import suppress
from dataclasses import replace

import uvicorn
from filelock import Timeout

from ...codebase.processes import keep_for_good, prepare_interpreter
from ...config.errors import EngineError, HybridflowError
from ...config.faults import unexpected
from ...config.guard import guarded
from ...config.home import Home, write_atomically
from ...config.settings import Settings
from . import environment
from .control import REVISION, Engine, EngineState
from .database import set_aside_if_damaged
from .loading import load_in_engine
from .retrying import Application, Message, Receive, Send, retrying
from .server import LOOPBACK, Server
from .supervisor import Supervisor

_TICK_SECONDS = 1.5
_UPKEEP = "hybridflow-upkeep"
_GRACE_SECONDS = 3


class _Watched:
    """An ASGI application that remembers when it was last used. An open UI uses it, and upkeep does not."""

    def __init__(self, app: Application) -> None:
        self.last_used = self.last_answered = time.monotonic()
        self.is_closing = False
        self._app = app

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self.is_closing:
            await send({"type": "http.response.start", "status": 410, "headers": []})
            await send({"type": "http.response.body"})
            return
        is_use = (
            scope["type"] == "http"
            and scope["path"] != "/api/health"
            and (b"user-agent", _UPKEEP.encode()) not in scope["headers"]
        )
        if is_use:
            self.last_used = time.monotonic()
        try:
            await self._app(scope, receive, send)
        finally:
            if is_use:
                self.last_answered = time.monotonic()


def serve(home: Home, *, foreground: bool) -> None:
    engine = Engine(home)
    idle_seconds = math.inf if foreground else Settings.load(home).engine_idle_minutes * 60
    running = engine.lock("running")
    with engine.lock("probe"):
        try:
            running.acquire(blocking=False)
        except Timeout:
            raise EngineError("The engine is already running. Stop it with `hybridflow engine stop`.") from None
        engine.problem_file.unlink(missing_ok=True)
        earlier = engine.state()
        listener = _bind(earlier.port if earlier else 0)
        port: int = listener.getsockname()[1]
        write_atomically(
            engine.state_file, EngineState(pid=os.getpid(), port=port, revision=REVISION).model_dump_json()
        )
    if moved := set_aside_if_damaged(engine.folder / "prefect"):
        notice = f"The engine's history was damaged, and was set aside in {moved}. Add your schedules again."
        print(notice, flush=True)
        write_atomically(engine.notice_file, notice)
    address = engine.server_at(port)
    os.environ.update(environment.for_server(engine.folder, address))
    prepare_interpreter()
    load_in_engine(home)
    from prefect.server.api.server import create_app

    app = _Watched(retrying(create_app(final=True)))
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS)
    server = uvicorn.Server(config)

    async def keep() -> None:
        while not server.started:
            await asyncio.sleep(0.05)
        keep_for_good(collects_often=True)
        await _keep(engine, address, app, server, idle_seconds)

    async def run() -> None:
        upkeep = asyncio.create_task(keep())
        await server.serve(sockets=[listener])
        upkeep.cancel()

    asyncio.run(run())


def _bind(preferred: int) -> socket.socket:
    # Only with the protocol named does asyncio turn off Nagle's algorithm, which would hold each reply for 40 ms.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((LOOPBACK, preferred))
    except OSError:
        listener.bind((LOOPBACK, 0))
    return listener


class _Problems:
    """Tells `engine status` and `schedule run` of a failure that lasts, and the log too, once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._last, self._told = "", ""

    def failed(self, error: Exception) -> None:
        # One that does not come twice in a row, such as a busy database, is nobody's concern.
        is_repeat, self._last = repr(error) == self._last, repr(error)
        if is_repeat and self._told != self._last:
            self._told = self._last
            cause = error if isinstance(error, HybridflowError) else unexpected(error)
            with suppress(OSError):
                print(f"Schedules cannot run. {cause}", flush=True)
                write_atomically(self._engine.problem_file, f"Schedules cannot run. {cause}", is_precious=False)

    def succeeded(self) -> None:
        if self._told:
            self._engine.problem_file.unlink(missing_ok=True)
        self._last = self._told = ""


async def _keep(engine: Engine, address: Server, app: _Watched, server: uvicorn.Server, idle_seconds: float) -> None:
    app.last_used = time.monotonic()
    print(f"The engine is running at {address.ui_url} as process {os.getpid()}.", flush=True)
    supervisor = Supervisor(engine, replace(address, user_agent=_UPKEEP))
    is_needed, problems = False, _Problems(engine)
    while not server.should_exit:
        try:
            is_needed = await asyncio.to_thread(supervisor.tend, app.last_answered)
            problems.succeeded()
        except Exception as error:
            # Schedules depend on this loop, so it outlasts a busy database or a full disk.
            if not server.should_exit:
                problems.failed(error)
        await asyncio.sleep(_TICK_SECONDS)
        if not engine.state_file.exists():
            # Its folder was deleted, so nobody could find or stop it any more.
            server.should_exit = True
            return
        # A client takes its lease before it looks for the engine. So it keeps this one up, or finds it closing.
        with engine.lock("leases"):
            if is_needed or engine.is_leased():
                app.last_used = time.monotonic()
            elif time.monotonic() - app.last_used > idle_seconds:
                app.is_closing = server.should_exit = True


if __name__ == "__main__":
    sys.exit(guarded(lambda: serve(Home.locate(), foreground="--foreground" in sys.argv)))
