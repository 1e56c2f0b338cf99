"""Handing a command to the runner, and starting one for the next command."""

import io
import json
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...config.errors import HybridflowError
from ...config.guard import INTERRUPTED
from ...config.home import Home
from ...config.limits import MAX_PROMPT_BYTES
from .address import PRINTING, READY, STATUS, TOOL, Address, Request

_COMMANDS = frozenset({"ask", "route", "search", "audit"})
# A runner that has done nothing for so long is replaced. One that is busy with other clients is waited for.
_HUNG_SECONDS = 5.0


def delegate(arguments: list[str]) -> int | None:
    """Return the command's exit status, or None if this process has to run it after all."""
    if not _COMMANDS.intersection(arguments[:1]) or not _wants_runner(arguments) or _must_stay_here(arguments):
        return None
    piped = sys.stdin.buffer.read(MAX_PROMPT_BYTES) if "-" in arguments else None
    if piped is not None:
        sys.stdin = io.TextIOWrapper(io.BytesIO(piped))
    with socket.socket(socket.AF_UNIX) as connection:
        return _status(connection) if _hand_over(connection, arguments, piped, [0, 1, 2]) else None


def call_tool(call: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield what the runner says of an MCP tool's call. It ends early, or says nothing, if there is no runner left."""
    reading, writing = os.pipe()
    with socket.socket(socket.AF_UNIX) as connection, os.fdopen(reading, "rb") as said:
        with os.fdopen(writing, "wb"), Path(os.devnull).open("rb") as nothing:
            streams = [nothing.fileno(), writing, 2]
            if not _wants_runner([]) or not _hand_over(connection, [TOOL], json.dumps(call).encode(), streams):
                return
        yield from (json.loads(line) for line in said if line.endswith(b"\n"))


def _hand_over(connection: socket.socket, arguments: list[str], piped: bytes | None, streams: list[int]) -> bool:
    address = Address(Home.locate().engine)
    try:
        request = _request(arguments, piped)
        connection.settimeout(_HUNG_SECONDS)
        address.connect(connection)
        if not _is_ready(connection, address):
            return False
        connection.settimeout(None)
        socket.send_fds(connection, [b"\n"], streams)
        connection.sendall(json.dumps(request).encode() + b"\n")
    except TimeoutError:
        with suppress(OSError):
            if hung := address.holder():
                os.kill(hung, signal.SIGKILL)
        return False
    except OSError:
        return False
    return True


def _is_ready(connection: socket.socket, address: Address) -> bool:
    while True:
        active = address.last_active()
        try:
            return connection.recv(1) == READY
        except TimeoutError:
            if address.last_active() == active:
                raise


def start_if_missing(arguments: list[str]) -> None:
    """A runner lives while the engine does. It is only a gain in speed, so failing to start one is no error."""
    with suppress(OSError, ValueError, KeyError, HybridflowError):
        home = Home.locate()
        # This is a hint, and the runner makes sure.
        os.kill(json.loads((home.engine / "engine.json").read_bytes())["pid"], 0)
        if _wants_runner(arguments) and Address(home.engine).holder() is None:
            import subprocess

            from ...config.settings import Settings

            if (settings := Settings.load(home)).no_engine or not settings.runner_megabytes:
                return
            with (home.engine / "engine.log").open("ab") as log:
                subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.process", Address(home.engine).name],
                    cwd=home.engine,
                    env=os.environ | ({"HYBRIDFLOW_HOME": str(home.config)} if "HYBRIDFLOW_HOME" in os.environ else {}),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )


def _wants_runner(arguments: list[str]) -> bool:
    return "--no-engine" not in arguments and not os.environ.get("PREFECT_API_URL", "").strip()


def _must_stay_here(arguments: list[str]) -> bool:
    """Another process has other files under `/dev/fd`. A tool may have effects, and so must never run twice."""
    is_typed = "-" in arguments and sys.stdin.isatty()
    return is_typed or any("/dev/" in word or "/proc/" in word or word.lstrip().startswith("@") for word in arguments)


def _request(arguments: list[str], piped: bytes | None) -> Request:
    os.umask(umask := os.umask(0))
    text = None if piped is None else piped.decode("latin-1")
    return Request(arguments, str(Path.cwd()), dict(os.environ), umask, sys.stdout.encoding, text)


def _status(connection: socket.socket) -> int | None:
    said = b""
    try:
        with suppress(OSError):
            while STATUS not in said[:-1] and (more := connection.recv(3)):
                said += more
    except KeyboardInterrupt:
        # The command takes this for Ctrl-C, and has its run and the terminal to tidy up.
        with suppress(OSError):
            connection.shutdown(socket.SHUT_WR)
            while STATUS not in said and (more := connection.recv(3)):
                said += more
        return INTERRUPTED
    if STATUS in said[:-1]:
        return said[-1]
    if PRINTING in said:
        raise HybridflowError("The runner died while it was printing. Run the command again.")
    return None
