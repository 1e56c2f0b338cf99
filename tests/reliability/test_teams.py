"""Where agents work, and what the program that calls hybridflow notices of it."""

import os
import pty
import subprocess
import sys

import pytest

BUSY = """
    import os, threading
    from hybridflow.codebase.syntax import parsed
    from hybridflow.tasks import research
    analyse, compose, parsed.cores = research.run_agent, research.compose, lambda: {cores}
    def run_agent(name, *rest):
        if name != "plan":
            return analyse(name, *rest)
        turns = open("turns", "wb", buffering=0)
        while True:
            turns.write(b".")
            threading.Event().wait(0.01)
    def afterwards(*given):
        threading.Event().wait(0.5)
        turns = os.path.getsize("turns")
        threading.Event().wait(0.5)
        assert os.path.getsize("turns") == turns > 0
        return compose(*given)
    research.run_agent, research.compose, research.Job.budget = run_agent, afterwards, lambda _, name: 2 if name == "plan" else 60
"""
CALLER = """
import os, sys

def watch(event, arguments):
    if event in ("os.chdir", "os.putenv", "os.unsetenv"):
        print(event, arguments)

sys.addaudithook(watch)
from hybridflow.flows import ask, audit

assert ask("Add a total to the orders").run_url and audit().run_url
from prefect._internal.analytics.service import AnalyticsService
assert AnalyticsService._instance is None
"""


@pytest.mark.parametrize("cores", [1, 2], ids=["in a thread", "in a process"])
def test_an_agent_that_times_out_stops_working(shop, process, cores):
    arguments = "Add a total to the orders", "--repo", shop, "--no-engine", "--format", "json"
    result = process("ask", *arguments, before=BUSY.format(cores=cores))
    assert (result.status, [run["status"] for run in result.json()["agents"]]) == (3, ["ok", "timed_out"])


def test_without_the_engine_nothing_starts_and_nothing_is_recorded(shop, process, home, rate_limiting):
    no_prefect = "import sys; sys.modules['prefect'] = None"
    for arguments in ["ask", rate_limiting], ["ask", rate_limiting], ["audit"]:
        result = process(*arguments, "--repo", shop, "--no-engine", "--format", "json", before=no_prefect).json()
        assert (result["complete"], result["run_url"], bool(result["findings"])) == (True, None, True)
    assert not home.engine.exists()


def test_a_caller_keeps_its_environment_its_folder_and_its_privacy(server, shop):
    """At a terminal, Prefect would announce its telemetry and start it."""
    shop.write({".env": "PREFECT_CLIENT_MAX_RETRIES=many", "prefect.toml": "[broken"})
    ours, theirs = pty.openpty()
    variables = {name: value for name, value in os.environ.items() if name not in ("DO_NOT_TRACK", "CI")}
    done = subprocess.run([sys.executable, "-P", "-c", CALLER], cwd=shop, env=variables, stdout=theirs, stderr=theirs)
    os.write(theirs, b"The end")
    said = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, said) == (0, "The end")
