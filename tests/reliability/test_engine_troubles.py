"""An engine in an odd network, whose worker does not start, or that dies during a run."""

import socket
from pathlib import Path

import pytest

from hybridflow.flows.engine.control import Engine

BROKEN_WORKER = """
import os, sys
if "hybridflow.flows.engine.worker" in sys.orig_argv and os.path.exists({flag!r}):
    sys.modules["prefect.workers.process"] = None
"""
# Prefect waits between its attempts, so the seconds that it asks for are the measure of a stall.
KILLING = """
    import asyncio, atexit, os, sys, time
    from hybridflow.config.home import Home
    from hybridflow.flows.engine.control import Engine
    from hybridflow.flows.engine import connection
    waits, sleep, async_sleep, real = [], time.sleep, asyncio.sleep, connection.current_run

    def current_run():
        os.kill(Engine(Home.locate()).state().pid, 9)
        while Engine(Home.locate()).is_alive():
            sleep(0.05)
        time.sleep = lambda seconds: waits.append(seconds)
        asyncio.sleep = lambda seconds, *rest: (waits.append(seconds * (seconds < 30)), async_sleep(seconds * (seconds >= 30), *rest))[1]
        return real()

    connection.current_run = current_run
    atexit.register(lambda: print(sum(waits), file=sys.stderr))
"""


def test_an_odd_network_and_a_worker_that_does_not_start(
    home, process, make_repo, injection, monkeypatch, tmp_path, eventually
):
    """One test, because each start takes seconds."""
    repo, flag = make_repo({"a.py": injection()}), tmp_path / "broken"
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(BROKEN_WORKER.format(flag=str(flag)))
    flag.touch()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"127.0.0.1:{proxy.getsockname()[1]}"
        variables = {
            "ALL_PROXY": f"socks5://{address}",
            "HTTPS_PROXY": f"http://{address}",
            "NO_PROXY": "localhost,fd00::/8",
            "SSL_CERT_FILE": str(tmp_path / "missing.pem"),
            "PYTHONPATH": str(tmp_path / "site"),
        }
        for name, value in variables.items():
            monkeypatch.delenv(name.lower(), raising=False)
            monkeypatch.setenv(name, value)

        result = process("audit", "--repo", repo, "--fail-on", "high", "--format", "json")
        assert (result.status, result.json()["notes"], result.err) == (1, [], "Starting the engine\n")
        # Tasks reach the server over a websocket.
        eventually(lambda: Engine(home).running().call("/task_runs/count", {}) == 5)

        process("schedule", "add", "n", "--cron", "0 0 29 2 *", "--timezone", "UTC", "--repo", repo)
        stuck = process("schedule", "run", "n")
        assert (stuck.status, "The runs are queued. Schedules cannot run. The engine's worker" in stuck.err) == (
            3,
            True,
        )
        status = process("engine", "status", "--format", "json")
        assert (status.status, status.json()["problem"] in stuck.err) == (3, True)
        assert "prefect.workers.process" in Path(status.json()["log_file"]).read_text()

        flag.unlink()
        eventually(lambda: Engine(home).problem() is None)
        states = lambda: [run["state"] for run in process("runs", "--schedule", "n", "--format", "json").json()["runs"]]  # noqa: E731
        assert eventually(lambda: set(states()) & {"Completed", "Failed", "Crashed"}) == {"Completed"}
        assert "Traceback" not in Engine(home).log_file.read_text()
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


@pytest.mark.parametrize(
    ("arguments", "status"), [(["audit", "--fail-on", "high"], 1), (["ask", "Check if the orders are secure"], 0)]
)
def test_a_run_whose_engine_is_killed_still_gives_its_findings(server, shop, process, cli, arguments, status):
    arguments = [*arguments, "--repo", shop, "--format", "json"]
    result = process(*arguments, before=KILLING)
    document = result.json()
    assert (result.status, document["complete"], document["run_url"]) == (status, True, None)
    assert document["findings"]
    assert [note.partition(". The next")[0] for note in document["notes"]] == [
        "This run was not recorded. The engine stopped answering"
    ]
    assert float(result.err) < 20
    if arguments[0] == "ask":
        assert cli(*arguments).json()["notes"] == []
