import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from hybridflow.config.home import Home
from hybridflow.flows import ask
from hybridflow.flows.engine.control import Engine
from hybridflow.flows.engine.server import ServerRefused


def run_names(server):
    return {(run["name"], run["state_name"]) for run in server.call("/flow_runs/filter", {})}


def test_six_first_runs_at_once_share_one_server(home, shop, command, rate_limiting):
    def run(number):
        arguments = [command, "ask", f"{rate_limiting} ({number})", "--format", "json"]
        return subprocess.run(arguments, cwd=shop.root, capture_output=True, text=True, timeout=400)

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(run, range(6)))
    assert [result.returncode for result in results] == [0] * 6, [result.stderr for result in results]
    server = Engine(home).running()
    runs = server.call("/flow_runs/filter", {})
    assert {json.loads(result.stdout)["run_url"] for result in results} == {server.run_url(run["id"]) for run in runs}
    assert [run["state_name"] for run in runs] == ["Completed"] * 6


def test_the_engines_life(home, shop, cli, eventually):
    """One test, because each start takes seconds."""
    engine = Engine(home)
    assert not ask("Fix a typo in the orders", repo=shop.root).run_url
    assert cli("engine", "status", "--format", "json").json()["running"] is False

    # An answer given while it was down is recorded when it starts.
    first = cli("engine", "start", "--format", "json").json()
    eventually(lambda: run_names(engine.running()) == {("Fix a typo in the orders", "Completed")})
    assert cli("engine", "start", "--format", "json").json()["pid"] == first["pid"]

    # Killed, and with its port taken, it comes back with its history.
    os.kill(first["pid"], signal.SIGKILL)
    eventually(lambda: not engine.is_alive())
    home.settings_file.write_text("engine_idle_minutes = 0.05")
    with socket.create_server(("127.0.0.1", engine.state().port)), engine.lease():
        server = engine.start()
        assert server.api_url != first["api_url"]
        assert run_names(server) == {("Fix a typo in the orders", "Completed")}

    # With no lease and no request it stops itself, whatever the health checks.
    eventually(lambda: not server.is_up() and not engine.is_alive())
    home.settings_file.unlink()
    assert engine.start().api_url == server.api_url
    assert cli("engine", "stop").out == "The engine has stopped.\n"
    assert not engine.is_alive()


def test_the_engine_wants_its_password_and_sends_no_telemetry(server, cli):
    with pytest.raises(ServerRefused, match="401"):
        replace(server, auth="").call("/flow_runs/filter", {})
    settings = server.call("/admin/settings")["server"]
    assert settings["analytics_enabled"] is False
    assert settings["api"]["cors_allowed_origins"] == server.api_url.removesuffix("/api")
    assert server.api_url.startswith("http://127.0.0.1:")
    assert Path(cli("engine", "status", "--format", "json").json()["password_file"]).stat().st_mode & 0o077 == 0


def test_a_hit_is_recorded_while_the_engine_is_up(server, shop, eventually):
    for _ in range(2):
        ask("Fix the recorded orders", repo=shop.root)
    eventually(lambda: {("Fix the recorded orders", state) for state in ("Completed", "Cached")} <= run_names(server))


def test_prefect_api_url_in_the_environment_replaces_the_engine(server, home, shop, command):
    theirs = {"HYBRIDFLOW_HOME": str(home.config), "PREFECT_API_URL": server.api_url}

    def run(**more):
        arguments = [command, "ask", "Check if the orders are secure", "--format", "json"]
        return subprocess.run(arguments, cwd=shop.root, env=os.environ | theirs | more, capture_output=True, text=True)

    refused = run()
    assert (refused.returncode, "Set PREFECT_API_AUTH_STRING" in refused.stderr) == (3, True)
    assert json.loads(run(PREFECT_API_AUTH_STRING=server.auth).stdout)["run_url"].startswith(server.ui_url)
    assert Engine(home).state() is None


def test_a_run_needs_no_web_framework_and_mends_its_certificate(server, shop, command):
    (Engine(Home.locate()).folder / "certificate.pem").write_bytes(b"\xff damaged")
    variables = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([command, "audit", "--format", "json"], cwd=shop.root, env=variables, capture_output=True)
    assert (done.returncode, b"prefect.flows" in done.stderr, b"fastapi" in done.stderr) == (0, True, False)
    run = server.call(f"/flow_runs/{json.loads(done.stdout)['run_url'].rpartition('/')[2]}")
    assert run["parameters"] == {"repository": str(shop.root)}


def test_a_server_that_does_not_answer_is_one_clear_line(shop, cli, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PREFECT_API_URL", f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/api")
        result = cli("ask", "Check if the orders are secure", "--repo", shop)
    assert result.status == 3
    assert "No Prefect server answers at http://127.0.0.1:" in result.err
    assert "hunter2" not in result.err
