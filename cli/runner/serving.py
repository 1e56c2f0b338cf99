"""Running one client's command in this process, in the client's place."""

import fcntl
import io
import json
import os
import signal
import socket
import sys
import time
from collections.abc import Generator
from contextlib import chdir, contextmanager, suppress
from functools import partial

from ...config.guard import guarded
from ..assistant.tools import carry_out_piped
from ..main import run
from ..streams import run_printing
from .address import PRINTING, READY, STATUS, TOOL, Request

_STREAMS = (0, 1, 2)


def serve(connection: socket.socket) -> None:
    """A client that is gone, or whose folder is, gets no status."""
    with suppress(OSError, ValueError, KeyboardInterrupt), connection:
        connection.sendall(READY)
        streams = socket.recv_fds(connection, 1, len(_STREAMS))[1]
        with _streams(streams), connection.makefile("rb") as received:
            request = Request(*json.loads(received.readline()))
            with _surroundings(request), _interrupted_with(connection):
                announce = partial(connection.sendall, PRINTING)
                command = carry_out_piped if request.arguments == [TOOL] else partial(run, request.arguments)
                status = guarded(lambda: run_printing(command, request.encoding, announce))
        connection.sendall(STATUS + bytes([status]))


@contextmanager
def _streams(theirs: list[int]) -> Generator[None]:
    """They are given back before the status is sent, since whoever reads the client's output waits for their end."""
    ours, files = [os.dup(stream) for stream in _STREAMS], (sys.stdin, sys.stdout)
    try:
        _move(theirs)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        yield
    finally:
        with suppress(OSError):
            sys.stderr.flush()
        _move(ours)
        sys.stdin, sys.stdout = files


def _move(descriptors: list[int]) -> None:
    for descriptor, stream in zip(descriptors, _STREAMS, strict=True):
        os.dup2(descriptor, stream)
        os.close(descriptor)


@contextmanager
def _surroundings(request: Request) -> Generator[None]:
    if request.piped is not None:
        sys.stdin = io.TextIOWrapper(io.BytesIO(request.piped.encode("latin-1")))
    os.environ.clear()
    os.environ.update(request.variables)
    os.umask(request.umask)
    time.tzset()
    with chdir(request.folder):
        yield


@contextmanager
def _interrupted_with(connection: socket.socket) -> Generator[None]:
    """The client closes its end on Ctrl-C, and by dying. A signal tells of that: a thread would forbid forking."""

    def check(*_: object) -> None:
        with suppress(BlockingIOError):
            with suppress(ConnectionError):
                connection.recv(1, socket.MSG_DONTWAIT)
            signal.signal(signal.SIGIO, signal.SIG_IGN)
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGIO, check)
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, fcntl.fcntl(connection, fcntl.F_GETFL) | os.O_ASYNC)
    try:
        check()
        yield
    finally:
        signal.signal(signal.SIGIO, signal.SIG_IGN)
