"""Starting, finding and stopping the engine.

The engine holds `running.lock` for as long as it lives, so a killed one leaves nothing stale behind and a
recycled process id is never signalled. `control.lock` lets one process at a time start or stop it.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import NoReturn

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ...config.errors import EngineError
from ...config.home import Home, private_folder, write_atomically
from ...routing.router import Document
from . import environment
from .server import LOOPBACK, Server

START_SECONDS = 180.0
STOP_SECONDS = 20.0
# A live engine that has not answered for this long is replaced.
HUNG_SECONDS = 60.0
# It rises with each release whose engine does its work differently. The engine of an earlier one is replaced.
REVISION = 2
_POLL_SECONDS = 0.1
_LOG_BYTES = 2_000_000
_PROBE_BYTES = 1_000_000
_LAST_WORDS = 400
# -P and the working directory keep the analysed repository off the import path and out of Prefect's sight.
_COMMAND = (sys.executable, "-P", "-m", f"{__package__}.process")


class EngineState(Document):
    """Stays after the engine stops, so that the next one can take the same port and links to runs stay good."""

    pid: int
    port: int
    revision: int = 1


class Engine:
    def __init__(self, home: Home) -> None:
        self.folder = home.engine
        self.state_file = self.folder / "engine.json"
        self.password_file = self.folder / "password"
        self.log_file = self.folder / "engine.log"
        # What the engine has to tell whoever started it.
        self.notice_file = self.folder / "notice"
        # It exists once the latest worker has started.
        self.ready_file = self.folder / "worker-ready"
        # Why the engine cannot do its scheduled work, for as long as it cannot.
        self.problem_file = self.folder / "problem"
        self._home = home
        self._launched: subprocess.Popen[bytes] | None = None

    def lock(self, name: str) -> FileLock:
        return FileLock(private_folder(self.folder) / f"{name}.lock", thread_local=False)

    def state(self) -> EngineState | None:
        try:
            return EngineState.model_validate_json(self.state_file.read_bytes())
        except (OSError, ValidationError):
            return None

    def has_history(self) -> bool:
        return self.state_file.exists() or any(self.folder.glob("waiting/*.json"))

    def password(self) -> str:
        """The text that the UI asks for, made on first need."""
        with self.lock("password"):
            if not self.password_file.is_file() or not self.password_file.read_text().strip():
                write_atomically(self.password_file, f"hybridflow:{secrets.token_urlsafe(24)}\n")
            return self.password_file.read_text().strip()

    def server_at(self, port: int) -> Server:
        return Server(f"http://{LOOPBACK}:{port}/api", self.password())

    def is_alive(self) -> bool:
        if not self.folder.is_dir():
            return False
        # Probing takes the lock for a moment, so probes take turns and none mistakes another for the engine.
        with self.lock("probe"):
            return _is_held(self.lock("running"))

    def running(self) -> Server | None:
        """Return the engine if it is up and answering."""
        state = self.state() if self.is_alive() else None
        server = self.server_at(state.port) if state else None
        return server if server and server.is_up() else None

    @property
    def is_starting(self) -> bool:
        """Whether `launch` had to start it."""
        return self._launched is not None

    def launch(self) -> None:
        """Set the engine going if there is none. `start` then waits for it."""
        with suppress(Timeout), self.lock("control").acquire(blocking=False):
            self._end_if_outdated()
            if not self.is_alive():
                process = self._launched = self._spawn()
                # Until it holds its lock, anybody else would start a second one.
                _wait_until(lambda: process.poll() is not None or self.is_alive(), START_SECONDS)

    def start(self, on_wait: Callable[[], None] = lambda: None) -> Server:
        """Return the running engine, starting it if need be."""
        process, self._launched = self._launched, None
        if process is None and (server := self.running()) and not self._is_outdated(server):
            return server
        on_wait()
        with self.lock("control"):
            self._end_if_outdated()
            if process is None or process.poll() is not None:
                # One that is alive but silent is starting, stopping or hung.
                _wait_until(lambda: not self.is_alive() or self.running() is not None, HUNG_SECONDS)
                if server := self.running():
                    return server
                self._end()
                process = self._spawn()
            _wait_until(lambda: process.poll() is not None or self.running() is not None, START_SECONDS)
            if server := self.running():
                # Reaps it when it ends, should this process live that long.
                threading.Thread(target=process.wait, daemon=True).start()
                with suppress(FileNotFoundError):
                    print(f"hybridflow: {self.notice_file.read_text(encoding='utf-8')}", file=sys.stderr)
                    self.notice_file.unlink()
                return server
            process.kill()
            last_line = self.log_file.read_text(errors="replace").strip().rpartition("\n")[2]
            last_words = last_line.removeprefix("hybridflow: ")[:_LAST_WORDS]
            raise EngineError(f"The engine did not start ({last_words or 'it gave no reason'}). See {self.log_file}.")

    def problem(self) -> str | None:
        """Why the running engine cannot run schedules, if it cannot."""
        with suppress(FileNotFoundError):
            return self.problem_file.read_text(encoding="utf-8")
        return None

    def stop(self) -> bool:
        """Return whether there was an engine to stop."""
        if not self.folder.is_dir():
            return False
        with self.lock("control"):
            return self._end()

    @contextmanager
    def lease(self) -> Generator[None]:
        """Keep the engine from stopping for idleness. The lease ends with its process, however that ends."""
        path = private_folder(self.folder / "leases") / f"{uuid.uuid4().hex}.lock"
        held = FileLock(path, thread_local=False)
        with self.lock("leases"):
            held.acquire()
        try:
            yield
        finally:
            held.release()
            with suppress(OSError):
                path.unlink()

    def is_leased(self) -> bool:
        """Call with the `leases` lock held. Removes the leases of processes that died."""
        for path in self.folder.glob("leases/*.lock"):
            if _is_held(FileLock(path)):
                return True
            path.unlink(missing_ok=True)
        return False

    def take_over(self) -> NoReturn:
        """Turn this process into the engine, for a service manager to watch. It never stops for idleness."""
        if self.is_alive():
            raise EngineError("The engine is already running. Stop it with `hybridflow engine stop`.")
        variables = self._variables()
        os.chdir(private_folder(self.folder))
        os.execve(sys.executable, [*_COMMAND, "--foreground"], variables)

    def _end_if_outdated(self) -> None:
        is_old = (state := self.state()) and state.revision < REVISION
        if is_old and (server := self.running()) and self._is_outdated(server):
            self._end()

    def _is_outdated(self, server: Server) -> bool:
        """One that is at work serves until it is not. A service manager's is for its owner to restart."""
        if (state := self.state()) is None or state.revision >= REVISION:
            return False
        asked = ["ps", "-ww", "-o", "args=", "-p", str(state.pid)]
        command = subprocess.run(asked, capture_output=True).stdout if shutil.which("ps") else b""
        under_way = {"flow_runs": {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}}
        return b"--foreground" not in command and not server.call("/flow_runs/count", under_way)

    def _variables(self) -> dict[str, str]:
        variables = environment.without_prefect()
        if "HYBRIDFLOW_HOME" in variables:
            variables["HYBRIDFLOW_HOME"] = str(self._home.config)
        return variables

    def _spawn(self) -> subprocess.Popen[bytes]:
        # On a full disk the engine could not even say why it fails.
        write_atomically(probe := self.folder / "space", " " * _PROBE_BYTES, is_precious=False)
        probe.unlink()
        is_long = self.log_file.is_file() and self.log_file.stat().st_size > _LOG_BYTES
        with self.log_file.open("wb" if is_long else "ab") as log:
            return subprocess.Popen(
                _COMMAND,
                cwd=self.folder,
                env=self._variables(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _end(self) -> bool:
        state = self.state() if self.is_alive() else None
        if state is None:
            return False
        for sign in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
            if self.is_alive():
                with suppress(ProcessLookupError):
                    os.kill(state.pid, sign)
                _wait_until(lambda: not self.is_alive(), STOP_SECONDS)
        return True


def _is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True


def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
