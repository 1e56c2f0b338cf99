"""The runner's loop: hand each connection to a copy of this process, and load what those had to load in between."""

import os
import pickle
import select
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

from ...agents.core.preparing import hold
from ...codebase.files.families import SUFFIXES
from ...codebase.libraries.loading import Packs, headings
from ...codebase.processes import can_fork, keep_for_good
from ...codebase.syntax.held import HELD, Wanted
from ...config.home import Home
from ...config.settings import Settings
from ...config.version import LAYERS, fingerprint, source_stamp
from ...flows.engine.control import Engine
from ...flows.engine.preloading import preload, wind_up
from ..main import whole_app
from .address import Address
from .serving import serve

_LOOK_SECONDS = 1.0
_REPORT_BYTES = 1 << 20


class Runner:
    def __init__(self, address: Address, lock: int) -> None:
        self._address, self._lock, self._home = address, lock, Home.locate()
        self._engine, self._stamp = Engine(self._home), source_stamp()
        # By the pipe from each copy: what it has written so far.
        self._reports: dict[int, bytes] = {}
        self._loading: deque[Iterator[None]] = deque()
        self._looked = 0.0

    def listen(self) -> None:
        """Until the engine stops, or hybridflow's source changes. The next command then starts another."""
        settings = Settings.load(self._home)
        if not self._has_engine():
            return
        HELD.megabytes = settings.runner_megabytes
        preload(self._home)
        whole_app()
        fingerprint(*LAYERS)
        headings()
        for family in SUFFIXES:
            Packs().type_of(family, "")
        keep_for_good()
        listener = self._address.listen()
        while self._has_engine():
            os.utime(self._lock)
            waiting: list[socket.socket | int] = [listener, *self._reports]
            ready = select.select(waiting, [], [], 0 if self._loading else _LOOK_SECONDS)[0]
            for pipe in (pipe for pipe in ready if isinstance(pipe, int)):
                self._receive(pipe)
            if listener in ready:
                if source_stamp() != self._stamp:
                    return
                listener = self._accept(listener)
            elif self._loading and next(self._loading[0], True):
                self._loading.popleft()

    def _has_engine(self) -> bool:
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return True
        self._looked = time.monotonic()
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return self._engine.is_alive()

    def _accept(self, listener: socket.socket) -> socket.socket:
        connection = listener.accept()[0]
        # The runner's own reading is no request's.
        HELD.take_wanted(is_last=True)
        if not can_fork():
            # Meanwhile other clients find nobody listening, and so need not wait.
            listener.close()
            serve(connection)
            self._load(HELD.take_wanted(is_last=True))
            return self._address.listen()
        reading, writing = os.pipe()
        if os.fork() == 0:
            listener.close()
            self._serve_and_end(connection, writing, [reading, self._lock, *self._reports])
        connection.close()
        os.close(writing)
        self._reports[reading] = b""
        return listener

    def _serve_and_end(self, connection: socket.socket, report: int, not_ours: list[int]) -> NoReturn:
        try:
            keep_for_good()
            for descriptor in not_ours:
                os.close(descriptor)
            serve(connection)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            with suppress(OSError), open(report, "wb") as pipe:
                pickle.dump(HELD.take_wanted(), pipe)
            wind_up()
            sys.stderr.flush()
        finally:
            os._exit(0)

    def _receive(self, pipe: int) -> None:
        if more := os.read(pipe, _REPORT_BYTES):
            self._reports[pipe] += more
            return
        os.close(pipe)
        # A copy that was killed has written nothing, or only a part.
        with suppress(EOFError, pickle.UnpicklingError):
            self._load(pickle.loads(self._reports.pop(pipe)))

    def _load(self, wanted: list[Wanted]) -> None:
        self._loading.extend(map(hold, wanted))
