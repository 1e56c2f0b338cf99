"""Timing whole commands, as a user would start them."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.25


class Measured(NamedTuple):
    seconds: float
    output: str
    # The most that the command and its children held at one time. Zero unless it was asked for.
    megabytes: float


def program(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def run(
    *command: str | Path,
    home: str | Path,
    given: str = "",
    variables: Mapping[str, str] | None = None,
    allowed: tuple[int, ...] = (0,),
    weigh: bool = False,
) -> Measured:
    # An installed package has its bytecode, and a checkout has to be allowed to write it.
    own = {"HYBRIDFLOW_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "", "DO_NOT_TRACK": "1"}
    peak, finished = [0], threading.Event()
    with tempfile.TemporaryFile() as source:
        source.write(given.encode())
        source.seek(0)
        started = time.perf_counter()
        process = psutil.Popen(
            command,
            cwd=home,
            env={**(variables or os.environ), **own},
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def watch() -> None:
        while not finished.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                peak.append(sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))

    if weigh:
        threading.Thread(target=watch, daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - started
    finished.set()
    if process.returncode not in allowed:
        sys.exit(f"{' '.join(map(str, command))} ended with {process.returncode}: {errors}")
    return Measured(seconds, output, max(peak) / 1e6)
