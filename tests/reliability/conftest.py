import json
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import pytest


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
