import json
import socket
import subprocess
import sys
import textwrap
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from hybridflow.cli.runner.address import Address
from hybridflow.config.home import Home


@pytest.fixture
def process(command, tmp_path):
    """Run the command line in a process of its own. `before` is Python that runs there first."""

    def call(*arguments, before="", **options):
        script = f"{textwrap.dedent(before)}\nfrom hybridflow.cli.start import main\nmain()"
        program = [sys.executable, "-P", "-c", script] if before else [command]
        done = subprocess.run(
            [*program, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=400, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        return SimpleNamespace(
            status=done.returncode, out=done.stdout, err=done.stderr, json=lambda: json.loads(done.stdout)
        )

    return call


@pytest.fixture
def modules():
    def make(count, word="widget"):
        return {f"app/m{n}.py": f"def {word}_{'abcdefghij'[n % 10] * 3}{n}():\n    return {n}\n" for n in range(count)}

    return make


class Runner:
    """The runner of the present home. `served` fails unless that answers."""

    def __init__(self, process, eventually):
        self._process, self._eventually = process, eventually

    def start(self, **options):
        self._process("engine", "status", **options)
        return self._eventually(self.find)

    def find(self):
        for lock in Home.locate().engine.glob("runner-*.lock"):
            address = Address(lock.parent)
            address.name = lock.stem
            with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
                address.connect(connection)
                return psutil.Process(address.holder()) if connection.recv(1) else None
        return None

    def served(self, *arguments, **options):
        return self._process(*arguments, before="import sys; sys.modules['hybridflow.cli.main'] = None", **options)

    def kill(self, resident=None):
        """With the copies that are serving commands."""
        family = [found, *found.children()] if (found := resident or self.find()) else []
        for member in family:
            with suppress(psutil.Error):
                member.kill()


@pytest.fixture
def runners(process, eventually):
    return Runner(process, eventually)


@pytest.fixture
def runner(server, runners, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_RUNNER_MEGABYTES", "1000")
    runners.start()
    yield runners
    for lock in Home.locate().engine.glob("runner-*.lock"):
        address = Address(lock.parent)
        address.name = lock.stem
        if holder := address.holder():
            psutil.Process(holder).kill()
