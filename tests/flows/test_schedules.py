import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from hybridflow.cache.checkout import Source
from hybridflow.codebase.syntax.parsed import silent
from hybridflow.config.home import Home
from hybridflow.flows.engine import connection
from hybridflow.flows.engine.control import Engine
from hybridflow.flows.schedules import names

DOCS = Path(__file__).parents[2] / "docs"
# Leap days are rare enough for the schedule to run only when a test asks.
RARELY = ("--cron", "0 0 29 2 *", "--timezone", "UTC")


@pytest.fixture
def runs(cli):
    def listed(schedule, *states):
        found = cli("runs", "--schedule", schedule, "--format", "json").json()["runs"]
        return [run for run in found if not states or run["state"] in states]

    return listed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "n", "--cron", "0 2 * *"], "does not have five fields"),
        (["add", "n", "--cron", "0 25 * * *"], "bad hour"),
        (["add", "n", "--cron", "0 0 30 2 *"], "never fires"),
        (["add", "n", "--cron", "0 0 32 13 *"], "bad day of the month and month"),
        (["add", "n", "--cron", "H 2 * * *"], "bad minute"),
        (["add", "n", "--cron", "@daily", "--timezone", "Berlin"], "Did you mean 'Europe/Berlin'"),
        (["add", "n", "--cron", "@daily", "--timezone", "../etc"], "Give an IANA name"),
        (["add", "a/b", "--cron", "@daily"], "A schedule's name is"),
        (["add", "n", *RARELY, "--repo", "nowhere"], "nowhere does not exist"),
        (["add", "n", *RARELY, "--repo", "https://me:hunter2/x@example.invalid/a"], "percent-encode"),
        (["add", "n", *RARELY, "--repo", "https://example.invalid/a?token=hunter2"], "no git URL"),
        (["add", "n", *RARELY, "--repo", "me:hunter2@example.invalid/a"], "no git URL"),
        (["add", "n", *RARELY, "--repo", "ext::sh -c hunter2"], "no git URL"),
        (["add", "n", *RARELY, "--repo", "ssh://me:hunter2@example.invalid/a"], "takes no password"),
        (["add", "n", *RARELY, "https://me:hunter2@example.invalid/a"], "://***@example.invalid"),
        (["add", "n"], "needs --cron"),
        (["pause", "n"], "There is no schedule called 'n'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_and_starts_nothing(cli, home, arguments, cause):
    result = cli("schedule", *arguments)
    assert (result.status, result.out, result.err.count("\n"), Engine(home).state()) == (2, "", 1, None)
    assert cause in result.err
    assert "hunter2" not in result.err


@pytest.mark.parametrize(
    ("given", "location", "credentials"),
    [
        ("https://token@example.invalid/team/api.git", "https://example.invalid/team/api.git", "token"),
        ("https://me:p@ss@example.invalid:8443/api/", "https://example.invalid:8443/api/", "me:p@ss"),
        ("git@example.invalid:team/api.git", "git@example.invalid:team/api.git", ""),
        ("ssh://git@example.invalid/api", "ssh://git@example.invalid/api", ""),
    ],
)
def test_credentials_are_taken_out_of_a_url(given, location, credentials):
    source = Source.parse(given)
    assert (source.location, source.credentials, source.name, source.is_url) == (location, credentials, "api", True)


@pytest.mark.parametrize("line", ["0 2 1-7 * */7", "0 2 * * SAT-SUN"])
def test_the_next_run_is_the_one_that_the_server_schedules(server, cli, make_repo, line):
    """Cron parsers differ on these lines."""
    timing = "--cron", line, "--timezone", "Europe/Berlin"
    added = cli("schedule", "add", "odd", *timing, "--repo", make_repo(), "--format", "json").json()
    try:
        (deployment,) = server.call("/deployments/filter", {"deployments": {"tags": {"all_": ["schedule:odd"]}}})
        server.call(f"/deployments/{deployment['id']}/schedule", {})
        query = {"deployments": {"id": {"any_": [deployment["id"]]}}, "sort": "EXPECTED_START_TIME_ASC"}
        first = server.call("/flow_runs/filter", query)[0]["expected_start_time"]
        assert datetime.fromisoformat(added["next_run"]) == datetime.fromisoformat(first)
    finally:
        cli("schedule", "remove", "odd")


def test_a_record_that_is_gone_is_not_taken_for_a_first_audit(server, make_repo, injection):
    repo = make_repo({"a.py": injection()})

    def audit():
        with connection.starting(Home.locate()) as pending, connection.using(pending, Home.locate(), silent):
            from hybridflow.flows.deployed import scheduled_audit

            return scheduled_audit("lossy", str(repo.root), return_state=True).message

    assert audit().startswith("1 new finding (1 critical) since the schedule began")
    key = names.record_key("lossy", str(repo.root))
    (record,) = server.call("/artifacts/filter", {"artifacts": {"key": {"any_": [key]}}})
    server.call(f"/artifacts/{record['id']}", method="DELETE")
    assert re.fullmatch(r"1 finding \(1 critical\) in 1 file\. Not compared: the record of .* UTC is gone .*", audit())
    assert audit().endswith("0 fixed, 1 remaining.")


def test_nobody_waits_for_a_paused_pool(server, cli, make_repo):
    cli("schedule", "add", "held", *RARELY, "--repo", make_repo())
    server.call(f"/work_pools/{names.POOL}", {"is_paused": True}, method="PATCH")
    try:
        result = cli("schedule", "run", "held")
        assert (result.status, "The runs are queued. The work pool `hybridflow` is paused." in result.err) == (3, True)
    finally:
        for run in server.call("/flow_runs/filter", {"flow_runs": {"tags": {"all_": ["schedule:held"]}}}):
            server.call(f"/flow_runs/{run['id']}", method="DELETE")
        cli("schedule", "remove", "held")
        server.call(f"/work_pools/{names.POOL}", {"is_paused": False}, method="PATCH")


def test_cron_fires_and_all_outlasts_a_killed_run_a_killed_engine_and_downtime(
    home, cli, command, make_repo, injection, git_server, runs, eventually
):
    """One test, because each start takes seconds."""
    engine, repo = Engine(home), make_repo({"a.py": injection()})
    home.settings_file.write_text("engine_idle_minutes = 0.05")
    assert cli("schedule", "list").out == "There are no schedules.\n"
    added = cli(
        "schedule",
        "add",
        "often",
        "--cron",
        "* * * * *",
        "--timezone",
        "asia/kathmandu",
        "--repo",
        repo,
        "--format",
        "json",
    ).json()
    assert (added["timezone"], added["next_run"][-6:]) == ("Asia/Kathmandu", "+05:45")
    cli("schedule", "add", "slow", *RARELY, "--repo", git_server.url("repo"))
    pid, server = engine.state().pid, engine.running()

    # While one run hangs, a second is turned away. Killed, the first ends as Crashed and is run again.
    git_server.to_hold.add("repo")
    (hung,) = cli("schedule", "run", "slow", "--no-wait", "--format", "json").json()["runs"]
    assert git_server.holding.wait(90)
    assert [run["state"] for run in cli("schedule", "run", "slow", "--format", "json").json()["runs"]] == ["Cancelled"]
    os.kill(int(server.call(f"/flow_runs/{hung['id']}")["infrastructure_pid"]), signal.SIGKILL)
    eventually(lambda: sorted(run["state"] for run in runs("slow")) == ["Cancelled", "Completed", "Crashed"])

    fired = eventually(lambda: runs("often", "Completed"))[-1]
    assert "auto-scheduled" in server.call(f"/flow_runs/{fired['id']}")["tags"]
    assert fired["message"].startswith("1 new finding (1 critical)")
    paused = cli("schedule", "pause", "often", "--format", "json").json()
    assert engine.state().pid == pid

    # The engine dies during a run, and three runs of the other schedule fall due while it is down.
    git_server.holding.clear()
    git_server.to_hold.add("repo")
    (orphan,) = cli("schedule", "run", "slow", "--no-wait", "--format", "json").json()["runs"]
    assert git_server.holding.wait(90)
    eventually(lambda: not runs("often", "Scheduled", "Late", "Pending", "Submitting", "Running"))
    history = runs("often")
    due = {
        "type": "SCHEDULED",
        "state_details": {"scheduled_time": (datetime.now(UTC) + timedelta(seconds=4)).isoformat()},
    }
    deployment = server.call(f"/flow_runs/{fired['id']}")["deployment_id"]
    missed = [
        server.call(f"/deployments/{deployment}/create_flow_run", {"state": due, "tags": ["auto-scheduled"]})["id"]
        for _ in range(3)
    ]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not engine.is_alive())
    repo.write({"a.py": injection(table="orders")})

    with subprocess.Popen([command, "engine", "start", "--foreground"]) as service:
        try:
            eventually(engine.running)
            assert engine.state().pid == service.pid
            assert cli("schedule", "list", "--format", "json").json()["schedules"][0] | {"schema": 1} == paused
            assert [run for run in runs("often") if run["id"] not in missed] == history
            assert cli("runs", "show", fired["id"], "--format", "json").json()["audit"]["findings"][0]["path"] == "a.py"
            eventually(
                lambda: (
                    len([run for run in runs("often", "Completed", "Cancelled", "Skipped") if run["id"] in missed]) == 3
                )
            )
            (caught_up,) = [run for run in runs("often", "Completed") if run["id"] in missed]
            assert caught_up["message"].endswith("1 fixed, 0 remaining.")
            eventually(lambda: len(runs("slow", "Completed")) == 2)
            assert orphan["id"] in [run["id"] for run in runs("slow", "Crashed")]
            assert cli("schedule", "resume", "often", "--format", "json").json()["next_run"]
        finally:
            service.terminate()
    assert not engine.is_alive()


@pytest.fixture
def webhook():
    received = queue.Queue()

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/", received
        host.shutdown()


def test_each_repository_has_its_own_run_and_only_new_findings_are_announced(
    server, cli, make_repo, injection, git_server, runs, webhook, tmp_path
):
    remote, local = make_repo({"a.py": injection()}, "remote"), make_repo({"a.py": "x = 1"}, "local", git=False)
    repos = ("--repo", git_server.url("remote"), "--repo", local, "--repo", git_server.url("missing"))
    address, received = webhook
    recipe = re.search(r"```python\n(.*?)```", (DOCS / "schedules.md").read_text(), re.DOTALL)[1]
    theirs = {"PREFECT_API_URL": server.api_url, "PREFECT_API_AUTH_STRING": server.auth, "WEBHOOK_URL": address}
    theirs["PREFECT_HOME"] = str(tmp_path / "their-prefect")
    subprocess.run([sys.executable, "-c", recipe], env=os.environ | theirs, cwd=local.root, check=True)
    said = cli("schedule", "add", "team", *RARELY, *repos).out

    def run_now():
        result = cli("schedule", "run", "team", "--format", "json")
        return result.status, {run["name"]: run for run in result.json()["runs"]}

    try:
        assert "--replace" in cli("schedule", "add", "team", *RARELY).err
        status, first = run_now()
        assert status == 3
        assert {name: run["state"] for name, run in first.items()} == {
            "team: local": "Completed",
            "team: missing": "Failed",
            "team: remote": "Completed",
        }
        assert "git could not fetch http://127.0.0.1" in first["team: missing"]["message"]
        text = received.get(timeout=60)["text"]
        assert all(part in text for part in ("remote", "1 new finding", "a.py:2", first["team: remote"]["url"]))

        # Changing the schedule keeps what it knows.
        remote.git("mv", "a.py", "b.py")
        remote.commit()
        local.write({"a.py": injection()})
        cli("schedule", "pause", "team")
        said += cli("schedule", "add", "team", *repos[:4], "--timezone", "Asia/Tokyo", "--replace").out
        changed = cli("schedule", "add", "team", "--cron", "0 1 29 2 *", "--replace", "--format", "json").json()
        assert (changed["paused"], changed["timezone"], len(changed["repositories"])) == (True, "Asia/Tokyo", 2)
        status, second = run_now()
        assert (status, list(second)) == (0, ["team: local", "team: remote"])
        assert re.fullmatch(r"No new findings since .*; 0 fixed, 1 remaining\.", second["team: remote"]["message"])
        assert "local" in received.get(timeout=60)["text"]
        assert received.empty()

        # A folder that has lost all its files is not a repository in which all is fixed.
        remote.commit(files={"b.py": injection(table="orders")})
        (local.root / "a.py").unlink()
        _, third = run_now()
        assert (third["team: local"]["state"], "is empty" in third["team: local"]["message"]) == ("Failed", True)
        (artifact,) = server.call(
            "/artifacts/filter",
            {"artifacts": {"flow_run_id": {"any_": [third["team: remote"]["id"]]}, "type": {"any_": ["markdown"]}}},
        )
        assert re.search(r"## New\n.*FROM orders.*## Fixed\n.*FROM users", artifact["data"], re.DOTALL)

        kinds = ("deployments", "flow_runs", "task_runs", "logs", "artifacts", "block_documents")
        said += json.dumps(
            [list(server.every(f"/{kind}/filter", {})) for kind in kinds] + [server.call("/events/filter", {})]
        )
        assert "t0ken" not in said
        files = [
            path for path in Path(os.environ["HYBRIDFLOW_HOME"]).rglob("*") if path.is_file() and "ui" not in path.parts
        ]
        assert [path for path in files if b"t0ken" in path.read_bytes()] == []
    finally:
        assert cli("schedule", "remove", "team").status == 0
    assert cli("schedule", "list", "--format", "json").json()["schedules"] == []
    assert [each["name"] for each in server.call("/block_documents/filter", {})] == ["team-chat"]
    assert len(runs("team")) == 7
