"""Prefect's own server on PostgreSQL, and Prefect's own workers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from hybridflow.flows.engine.server import Server

PREFECT = str(Path(sys.executable).with_name("prefect"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def postgres(needs):
    """A cluster of the test's own. Debian keeps the server's programs off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    programs = Path(needs(next(filter(None, found), None), "PostgreSQL")).parent
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        port = free_port()
        run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql+asyncpg://postgres@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def start(tmp_path):
    """Start one of Prefect's commands as if on a machine of its own."""
    started = []
    # Each run imports Prefect in several processes, and the collector would be a quarter of that.
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text("import gc; gc.set_threshold(100_000)")

    def run(name, *arguments, **variables):
        folder = tmp_path / name
        folder.mkdir()
        own = {"HOME": folder, "HYBRIDFLOW_HOME": folder / "hybridflow", "PREFECT_HOME": folder / "prefect"}
        own["PYTHONPATH"] = site
        with (folder / "log").open("wb") as log:
            started.append(
                subprocess.Popen(
                    [PREFECT, *arguments], cwd=folder, env=os.environ | own | variables, stdout=log, stderr=log
                )
            )
        return started[-1]

    yield run
    for process in reversed(started):
        if process.poll() is None:
            kill_tree(process)


def kill_tree(process):
    """As when its machine loses power. A worker's runs have process groups of their own."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    family = [process.pid]
    for member in family:
        family += [pid for pid, parent in pairs if parent == member]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def test_two_workers_share_six_repositories_and_a_killed_one_loses_none(
    postgres, start, make_repo, injection, git_server, cli, monkeypatch, eventually, tmp_path
):
    port = free_port()
    start(
        "server",
        *("server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui", "--analytics-off"),
        PREFECT_SERVER_DATABASE_CONNECTION_URL=postgres,
    )
    server = Server(f"http://127.0.0.1:{port}/api")
    monkeypatch.setenv("PREFECT_API_URL", server.api_url)
    repos = {f"r{number}": make_repo({"a.py": injection()}, f"r{number}") for number in range(6)}
    eventually(server.is_up)
    urls = [part for name in repos for part in ("--repo", git_server.url(name))]
    assert "No worker is online" in cli("schedule", "add", "fleet", "--cron", "0 0 29 2 *", *urls).out

    def runs(*states):
        return [run for run in cli("runs", "--format", "json").json()["runs"] if run["state"] in states]

    def taken_by(run):
        return server.call(f"/flow_runs/{run['id']}")["labels"]["prefect.worker.name"]

    cli("schedule", "run", "fleet", "--no-wait")
    workers = {
        name: start(
            name,
            "worker",
            "start",
            "--pool",
            "hybridflow",
            "--limit",
            "1",
            "--name",
            name,
            PREFECT_WORKER_QUERY_SECONDS="1",
        )
        for name in ("one", "two")
    }
    first = eventually(lambda: len(done := runs("Completed")) == 6 and done, 240)
    assert sorted(run["name"] for run in first) == [f"fleet: {name}" for name in repos]
    assert {run["message"].partition(" since")[0] for run in first} == {"1 new finding (1 critical)"}
    takers = {run["name"]: taken_by(run) for run in first}
    assert set(takers.values()) == {"one", "two"}

    for repo in repos.values():
        repo.commit(files={"a.py": "", "b.py": injection(table="orders") + injection(table="items")})
    git_server.to_hold.add("r0")
    (doomed, *_) = cli("schedule", "run", "fleet", "--no-wait", "--format", "json").json()["runs"]
    assert git_server.holding.wait(120)
    victim = taken_by(doomed)
    kill_tree(workers[victim])

    second = eventually(lambda: len(done := [run for run in runs("Completed") if run not in first]) == 6 and done, 300)
    assert Counter(run["name"] for run in second) == Counter(run["name"] for run in first)
    assert [run["id"] for run in runs("Crashed", "Failed", "Cancelled")] == [doomed["id"]]
    # The survivor now has repositories that it never saw, and still knows what was there.
    assert any(taken_by(run) != takers[run["name"]] for run in second)
    assert all(
        run["message"].startswith("2 new") and run["message"].endswith("1 fixed, 0 remaining.") for run in second
    )
    assert [name for name in ("server", *workers) if "t0ken" in (tmp_path / name / "log").read_text()] == []
