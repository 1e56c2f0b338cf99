"""The resident process that answers commands."""

import asyncio
import json
import os
import pty
import random
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from mcp import Client

from hybridflow.cli.assistant import server as mcp_server
from hybridflow.config.home import Home
from hybridflow.flows.engine.control import Engine

PROJECT = Path(__file__).parents[2]
JSON = "--format", "json"


def without_times(document):
    varying = ("seconds", "cached", "run_url", "at", "trend", "reused", "notes", "specialists")
    if isinstance(document, dict):
        return {name: without_times(value) for name, value in document.items() if name not in varying}
    return list(map(without_times, document)) if isinstance(document, list) else document


def test_it_answers_in_the_clients_place(runner, shop, make_repo, injection, cli, command, monkeypatch, tmp_path):
    """With the client's folder, variables, input, terminal and exit status."""
    other = make_repo({"billing.py": injection("charge"), ".hybridflow.toml": 'exclude = ["old.py"]'}, name="other")
    other.write({"old.py": injection("charge")})
    monkeypatch.chdir(tmp_path)
    for arguments in ["search", "charge", "--repo", "other"], ["route", "Fix it", "--repo", "nowhere"], ["ask", "--no"]:
        theirs, ours = runner.served(*arguments), cli(*arguments)
        assert (theirs.status, theirs.out, theirs.err) == (ours.status, ours.out, ours.err)
    assert runner.served("audit", "--repo", shop, "--fail-on", "high").status == 1

    def found(**variables):
        result = runner.served("search", "-", "--repo", other, *JSON, input="charge", env=os.environ | variables)
        return [file["path"] for file in result.json()["files"]]

    assert [found(), found(HYBRIDFLOW_EXCLUDE="billing.py"), found()] == [
        ["billing.py"],
        ["old.py"],
        ["billing.py"],
    ]

    ours, theirs = pty.openpty()
    asking = [command, "ask", "Add a total to the orders", "--repo", shop]
    with subprocess.Popen(asking, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, text=True) as attended:
        said = b""
        while b"Run Explore and Plan? [Y/n]" not in said:
            said += os.read(ours, 1000)
        assert runner.find().children()
        # Nor does one that waits hold up another.
        assert found() == ["billing.py"]
        os.write(ours, b"y\n")
        assert "Explore and Plan, in 1 round" in " ".join(attended.communicate()[0].split())
    os.close(ours)
    os.close(theirs)

    async def search():
        async with Client(mcp_server.build(other.root)) as client:
            return [await client.call_tool("search", {"prompt": prompt}) for prompt in ("charge", " ")]

    monkeypatch.setattr(mcp_server, "carry_out", None)
    answered, refused = asyncio.run(search())
    assert ([file["path"] for file in answered.structured_content["files"]], refused.is_error) == (["billing.py"], True)


def test_its_answer_is_a_cold_one_whatever_git_does(runner, make_repo, cli, tmp_path, monkeypatch, injection):
    shutil.copytree(PROJECT / "examples/tracker", tmp_path / "tracker")
    repo, chance = make_repo(name="tracker"), random.Random(7)

    def any_file():
        return chance.choice(sorted(path for path in repo.root.rglob("*.py") if path.stat().st_size))

    def edit():
        path = any_file()
        added = f"def late(ticket):\n    return ticket.due_date\n\n{injection(f'find_{chance.randrange(99)}')}"
        path.write_text(chance.choice([f"{added}\n{path.read_text()}", f"{path.read_text()}\n{added}"]))

    def rename():
        (path := any_file()).rename(path.with_stem(f"{path.stem}_old"))

    def stash():
        repo.git("stash", "--include-untracked")

    def switch():
        repo.commit().git("switch", "--quiet", "-C", f"branch-{chance.randrange(3)}", chance.choice(["HEAD~", "main"]))

    # The runner holds its model between two requests with no change.
    for step, change in enumerate(chance.sample([edit, edit, edit, rename, stash, switch, dict, dict], 8)):
        change()
        prompt = chance.choice(["What breaks if I rename Ticket.due_date?", "Add a priority field to tickets"])
        for arguments in ["ask", f"{prompt} {'!' * step}"], ["audit"]:
            arguments += ["--repo", str(repo.root), *JSON]
            warm = runner.served(*arguments, env=os.environ | {"HYBRIDFLOW_NO_ENGINE": "true"}).json()
            with monkeypatch.context() as patch:
                patch.setenv("HYBRIDFLOW_HOME", str(tmp_path / f"cold-{step}"))
                cold = cli(*arguments, "--no-engine").json()
            assert warm["complete"]
            assert without_times(warm | {"route": None}) == without_times(cold | {"route": None}), change


@pytest.mark.parametrize("trouble", ["hung", "outdated"])
def test_one_that_cannot_serve_is_replaced(runner, shop, process, tmp_path, monkeypatch, eventually, trouble):
    if trouble == "outdated":
        runner.kill()
        (packages := tmp_path / "packages").mkdir()
        monkeypatch.setenv("PYTHONPATH", str(packages))
        runner.start()
    first = runner.find()
    first.send_signal(signal.SIGSTOP) if trouble == "hung" else (packages / "installed.py").touch()
    assert process("search", "orders", "--repo", shop, *JSON).json()["files"]
    assert eventually(runner.find).pid != first.pid


def test_one_that_is_only_slow_is_waited_for(runner, shop, process):
    first = runner.find()
    (lock,) = (lock for lock in Home.locate().engine.glob("runner-*.lock") if lock.read_text() == str(first.pid))
    first.suspend()
    # Twice, the runner has been round its loop without coming to this client. Then it does.
    crowded = f"""
        import os, signal, sys
        from hybridflow.cli.runner import address, client
        client._HUNG_SECONDS, looks = 0.1, iter(range(1000))
        def last_active(self):
            if (look := next(looks)) == 4:
                os.kill({first.pid}, signal.SIGCONT)
            return look
        address.Address.last_active = last_active
        sys.modules["hybridflow.cli.main"] = None
    """
    touched = lock.stat().st_mtime_ns
    assert process("search", "orders", "--repo", shop, *JSON, before=crowded).json()["files"]
    assert runner.find().pid == first.pid
    assert lock.stat().st_mtime_ns > touched


def test_it_lives_with_the_engine_in_a_home_too_long_for_a_socket(
    process, shop, tmp_path, monkeypatch, eventually, runners
):
    """The engine that is there at first passes for the last release's."""
    monkeypatch.setenv("HYBRIDFLOW_HOME", str(tmp_path / ("long" * 30)))
    engine = Engine(Home.locate())
    try:
        assert process("audit", "--repo", shop).status == 0
        state = json.loads(engine.state_file.read_text())
        engine.state_file.write_text(json.dumps({name: value for name, value in state.items() if name != "revision"}))
        monkeypatch.setenv("HYBRIDFLOW_RUNNER_MEGABYTES", "1000")
        assert process("audit", "--repo", shop).status == 0
        assert (engine.state().pid != state["pid"], engine.state().port) == (True, state["port"])
        assert len(process("runs", *JSON).json()["runs"]) == 2
        resident = eventually(runners.find)
        assert runners.served("search", "orders", "--repo", shop).status == 0
    finally:
        engine.stop()
    eventually(lambda: not resident.is_running() or resident.status() == psutil.STATUS_ZOMBIE, 30)
