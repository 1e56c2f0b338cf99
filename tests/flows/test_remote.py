"""A server that is not the engine."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from hybridflow.flows.engine.control import Engine
from hybridflow.flows.engine.remote import Remote


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def guarded_server(tmp_path, needs):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
    openssl = needs(shutil.which("openssl"), "OpenSSL")
    subprocess.run([openssl, *request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    variables = os.environ | {
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    # Requests wait on this socket until the server is up.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = [sys.executable, Path(__file__).with_name("guarded_server.py"), str(listener.fileno())]
        process = subprocess.Popen([*program, certificate, key], env=variables, pass_fds=[listener.fileno()])
        url = f"https://127.0.0.1:{listener.getsockname()[1]}/api"
    yield url, certificate
    process.kill()
    process.wait()


def test_a_server_with_csrf_protection_a_private_certificate_a_header_and_a_rate_limit(
    guarded_server, home, shop, cli, command, monkeypatch
):
    url, certificate = guarded_server
    monkeypatch.setenv("PREFECT_API_URL", url)
    monkeypatch.setenv("PREFECT_API_REQUEST_TIMEOUT", "180")
    assert "Set PREFECT_API_SSL_CERT_FILE" in cli("runs").err
    monkeypatch.setenv("PREFECT_API_SSL_CERT_FILE", str(certificate))
    assert "answered 403" in cli("runs").err
    monkeypatch.setenv("PREFECT_CLIENT_CUSTOM_HEADERS", '{"X-Team": "blue"}')

    done = subprocess.run([command, "audit", "--format", "json"], cwd=shop.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr, json.loads(done.stdout)["notes"]) == (0, "", [])
    assert cli("ask", "Fix a typo in the orders", "--repo", shop).status == 0
    runs = cli("runs", "--format", "json").json()["runs"]
    assert sorted((run["flow"], run["state"]) for run in runs) == [("ask-simple", "Completed"), ("audit", "Completed")]
    assert cli("runs", "show", json.loads(done.stdout)["run_url"], "--format", "json").json()["audit"]["findings"]
    added = cli("schedule", "add", "n", "--cron", "0 0 29 2 *", "--timezone", "UTC", "--repo", shop)
    assert (added.status, "No worker is online" in added.out) == (0, True)
    assert cli("schedule", "run", "n").status == 3
    assert cli("schedule", "remove", "n").status == 0
    assert Engine(home).state() is None


@pytest.mark.parametrize(
    ("variables", "link"),
    [
        (
            {"PREFECT_API_URL": "https://api.prefect.cloud/api/accounts/A/workspaces/W"},
            "https://app.prefect.cloud/account/A/workspace/W/runs/flow-run/ID",
        ),
        ({"PREFECT_API_URL": "http://127.0.0.1:9/api"}, "http://127.0.0.1:9/v2/runs/flow-run/ID"),
        (
            {"PREFECT_API_URL": "http://127.0.0.1:9/api", "PREFECT_UI_URL": "https://ui.invalid/"},
            "https://ui.invalid/runs/flow-run/ID",
        ),
    ],
    ids=["Cloud", "beside the API", "elsewhere"],
)
def test_a_link_leads_to_the_ui(monkeypatch, variables, link):
    """Making a link sends no request."""
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Remote.from_environment().run_url("ID") == link


def test_a_server_elsewhere_is_reached_through_the_proxy(cli, monkeypatch):
    asked = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"true")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        monkeypatch.setenv("PREFECT_API_URL", "http://prefect.invalid/api")
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("NO_PROXY", "localhost,fd00::/8")
        status = cli("engine", "status", "--format", "json").json()
        proxy.shutdown()
    assert (status["running"], asked) == (True, ["http://prefect.invalid/api/health"])


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("SSL_CERT_FILE", "/missing.pem", "SSL_CERT_FILE names /missing.pem"),
        ("PREFECT_API_SSL_CERT_FILE", __file__[:-3], "PREFECT_API_SSL_CERT_FILE names"),
        ("PREFECT_CLIENT_CUSTOM_HEADERS", "X-Token: hunter2", "custom_headers"),
        ("PREFECT_CLIENT_MAX_RETRIES", "many", "max_retries"),
    ],
)
def test_a_bad_value_is_named(cli, monkeypatch, name, value, said):
    monkeypatch.setenv("PREFECT_API_URL", "https://127.0.0.1:9/api")
    monkeypatch.setenv(name, value)
    result = cli("runs")
    assert (result.status, result.err.count("\n"), said in result.err, "hunter2" in result.err) == (2, 1, True, False)
