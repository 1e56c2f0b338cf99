"""What the engine looks after besides its server: the deployments, the worker, and runs that lost their process."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from ...config.errors import EngineError
from ..schedules import names
from . import environment, sending
from .control import START_SECONDS, Engine
from .server import Server

_UNDER_WAY = ["PENDING", "RUNNING", "CANCELLING"]
# A worker that keeps dying is not started more often than this.
_RESTART_SECONDS = 10.0
# Work mostly comes by a request. An idle engine looks this often for the rest, such as a run that an automation made.
_LOOK_SECONDS = 10.0
# After its last state, a run's process has yet to send its logs, or the form of its question.
_WINDING_UP_SECONDS = 15.0
_RESTART = "run `hybridflow engine stop` and `hybridflow engine start`"


class Supervisor:
    def __init__(self, engine: Engine, server: Server) -> None:
        self._engine, self._server = engine, server
        self._worker: subprocess.Popen[bytes] | None = None
        self._started = -_RESTART_SECONDS
        self._is_installed, self._needed_at = False, 0.0
        self._idle_since: float | None = None
        # Why the last worker never got to work.
        self._failure: str | None = None

    def tend(self, last_request: float) -> bool:
        """Return whether there is a schedule, or a run for the worker. Raise if there is, and no worker can take it."""
        began = time.monotonic()
        sending.send_waiting(self._engine, self._server)
        if not Path(sys.executable).exists():
            raise EngineError(f"The engine's Python, {sys.executable}, was moved or removed. To mend that, {_RESTART}.")
        if not self._is_installed:
            from ..schedules.installing import install

            # With a command of its own, Prefect leaves a run in the worker's process group, where it can be ended.
            with self._engine.lock("install"):
                install(self._server, shlex.join([sys.executable, "-P", "-m", f"{__package__}.run"]))
            self._is_installed = True
        if self._idle_since is not None and max(last_request, began - _LOOK_SECONDS) < self._idle_since:
            return False
        schedules = {"deployments": {"tags": {"all_": [names.SCHEDULED]}}}
        is_needed = bool(
            self._server.call("/deployments/count", schedules)
            or self._server.call("/flow_runs/count", _in_pool(["SCHEDULED", *_UNDER_WAY]))
        )
        self._idle_since = None if is_needed else began
        if is_needed:
            self._needed_at = began
            self._keep_worker()
        elif self._worker and began - self._needed_at > _WINDING_UP_SECONDS:
            self._end_worker(self._worker)
        return is_needed

    def _keep_worker(self) -> None:
        if worker := self._worker:
            # In this order, a worker that has just become ready is not taken for one that failed to.
            has_ended, is_ready = worker.poll() is not None, self._engine.ready_file.exists()
            is_stuck = not is_ready and time.monotonic() - self._started > START_SECONDS
            if is_ready:
                self._failure = None
            elif is_stuck:
                self._failure = f"it was not ready after {START_SECONDS:g} s"
            # One that somebody ended may well start the next time.
            elif has_ended and worker.returncode not in (-signal.SIGKILL, -signal.SIGTERM):
                self._failure = f"it ended with status {worker.returncode}"
            if has_ended or is_stuck:
                self._end_worker(worker)
        if self._worker is None:
            self._mark_orphans()
            if time.monotonic() - self._started > _RESTART_SECONDS:
                try:
                    self._start_worker()
                except OSError as error:
                    self._failure = str(error)
        if self._failure:
            raise EngineError(
                f"The engine's worker does not start: {self._failure}. "
                f"See why in {self._engine.log_file}, mend that, and {_RESTART}."
            )

    def _mark_orphans(self) -> None:
        """With no worker alive, no run of the pool is.

        The automations would see to this too, but after a restart Prefect holds a run's events for up to 15 minutes.
        """
        state = {"type": "CRASHED", "message": "The engine or its worker stopped while this was running."}
        for run in list(self._server.every("/flow_runs/filter", _in_pool(_UNDER_WAY))):
            # Without these tags, the automation does not run it again as well.
            tags = [tag for tag in run["tags"] if tag not in (names.BY_CRON, names.ON_REQUEST)]
            self._server.call(f"/flow_runs/{run['id']}", {"tags": tags}, method="PATCH")
            self._server.call(f"/flow_runs/{run['id']}/set_state", {"state": state, "force": True})
            if tags != run["tags"] and run["deployment_id"] and run["state_type"] != "CANCELLING":
                self._server.call(f"/deployments/{run['deployment_id']}/create_flow_run", {"name": run["name"]})

    def _start_worker(self) -> None:
        self._started = time.monotonic()
        self._engine.ready_file.unlink(missing_ok=True)
        self._worker = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            env=environment.for_worker(self._engine.folder, self._server),
            stdin=subprocess.PIPE,
            start_new_session=True,
        )

    def _end_worker(self, worker: subprocess.Popen[bytes]) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.communicate()
        self._worker = None


def _in_pool(states: list[str]) -> dict[str, object]:
    return {"work_pools": {"name": {"any_": [names.POOL]}}, "flow_runs": {"state": {"type": {"any_": states}}}}
