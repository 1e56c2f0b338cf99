"""Timing whole commands, as a user would start them."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.5


class Measured(NamedTuple):
    seconds: float
    output: str
    # The most that its processes held at one time. Zero unless it was asked for.
    megabytes: float


def program(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def megabytes(processes: list[psutil.Process]) -> float:
    """With their descendants. On Linux, memory that several share counts once."""
    family = (member for process in processes for member in (process, *process.children(recursive=True)))
    return sum(getattr(held := member.memory_full_info(), "pss", held.rss) for member in family) / 1e6


def run(
    *command: str | Path,
    home: str | Path,
    given: str = "",
    variables: Mapping[str, str] | None = None,
    allowed: tuple[int, ...] = (0,),
    weigh: Callable[[], list[psutil.Process]] | None = None,
) -> Measured:
    """`weigh` gives the processes, besides the command's own, whose memory counts."""
    # An installed package has its bytecode, and a checkout has to be allowed to write it.
    own = {"HYBRIDFLOW_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "", "DO_NOT_TRACK": "1"}
    peak, finished = [0.0], threading.Event()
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
                peak.append(megabytes([process, *(weigh() if weigh else [])]))

    if weigh:
        threading.Thread(target=watch, daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - started
    finished.set()
    if process.returncode not in allowed:
        sys.exit(f"{' '.join(map(str, command))} ended with {process.returncode}: {errors}")
    return Measured(seconds, output, max(peak))
