"""Tests run on real temporary git repositories and a real Prefect server, far from the user's own files."""

import base64
import gc
import json
import os
import shutil
import subprocess
import sys
import textwrap
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from cyclopts import Parameter
from hypothesis import HealthCheck, settings

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.registry import REGISTRY
from hybridflow.cli.main import run, whole_app
from hybridflow.config.home import Home
from hybridflow.config.limits import OBJECTS_PER_COLLECTION
from hybridflow.flows.engine.control import Engine
from hybridflow.routing.workspace import Workspace

PROJECT = Path(__file__).parent.parent
FOREIGN = ("PREFECT_", "HYBRIDFLOW_", "ANTHROPIC_", "OPENAI_", "CLAUDE", "XDG_", "GIT_")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(OBJECTS_PER_COLLECTION)


def pytest_collection_modifyitems(items):
    """The tests that wait are the longest, and begun last would leave the other cores idle.

    An engine is never quite idle, so the tests that share one stand together, and it runs only for them.
    """

    def turn(item):
        waits = "eventually" in item.fixturenames
        return (1 if waits else 2) if "server" in item.fixturenames else (0 if waits else 3)

    items.sort(key=turn)


def pytest_runtest_teardown(item, nextitem):
    if "server" in item.funcargs and nextitem and "server" not in nextitem.fixturenames:
        stop_engine(item.funcargs["_shared_engine"])


def stop_engine(home):
    if "prefect" in sys.modules:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        EventsWorker.drain_all()
        APILogWorker.drain_all()
    Engine(home).stop()


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(FOREIGN)]:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        patch.setenv("DO_NOT_TRACK", "1")
        # A runner would not see what a test has patched. Its own tests turn it on.
        patch.setenv("HYBRIDFLOW_RUNNER_MEGABYTES", "0")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    own = Home.locate()
    yield own
    Engine(own).stop()


@pytest.fixture(scope="session")
def _shared_engine(tmp_path_factory, _isolated_session):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYBRIDFLOW_HOME", str(tmp_path_factory.mktemp("shared-home")))
        shared = Home.locate()
    yield shared
    stop_engine(shared)


@pytest.fixture
def server(_shared_engine, home, monkeypatch):
    """One running engine for all tests that need one, with an empty cache."""
    monkeypatch.setenv("HYBRIDFLOW_HOME", str(_shared_engine.config))
    shutil.rmtree(_shared_engine.cache, ignore_errors=True)
    return Engine(_shared_engine).start()


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def __fspath__(self):
        return str(self.root)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return self

    def git(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always")
        return subprocess.run(
            ["git", *identity, *map(str, arguments)], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, message="Change", files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-qm", message)
        return self

    def codebase(self):
        return Workspace.open(self.root).codebase

    def analyse(self, agent, prompt, kind=None):
        codebase = self.codebase()
        return REGISTRY[agent].analyse(Request(prompt, find_focus(prompt, codebase, kind=kind)), codebase)


@pytest.fixture
def make_repo(tmp_path):
    def make(files=None, name="repo", *, git=True, commit=True):
        repo = Repo(tmp_path / name).write(files or {})
        if git:
            repo.git("init", "-qb", "main")
        return repo.commit("Start") if git and commit else repo

    return make


@pytest.fixture
def shop(make_repo, tmp_path):
    """The demo's repository, whose commonest way to query is unsafe."""
    shutil.copytree(PROJECT / "examples/shop", tmp_path / "shop")
    return make_repo(name="shop")


@pytest.fixture
def rate_limiting():
    return "How should we add rate limiting across all API endpoints, similar to the auth checks?"


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = run([os.fspath(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return call


@pytest.fixture(scope="session")
def commands():
    """Every command, such as `cache clear`, with its flags."""

    def walk(app, path):
        if app.default_command:
            arguments = app.assemble_argument_collection(default_parameter=Parameter(negative=()))
            yield " ".join(path), sorted(name for each in arguments for name in each.names)
        for name in (name for name in app if not name.startswith("-")):
            yield from walk(app[name], [*path, name])

    return dict(walk(whole_app(), []))


@pytest.fixture
def command():
    """The installed command, for tests that need a process of its own."""
    return str(Path(sys.executable).with_name("hybridflow"))


@pytest.fixture
def eventually():
    def wait(produce, seconds=180):
        started = time.monotonic()
        while not (value := produce()):
            waited = time.monotonic() - started
            assert waited < seconds, "it never happened"
            # Asking often would take the cores from what is waited for.
            time.sleep(min(0.1 + waited / 5, 2))
        return value

    return wait


class GitServer(BaseHTTPRequestHandler):
    """git's own HTTP backend behind a password."""

    def do_GET(self):
        host = self.server
        if self.headers.get("Authorization") != "Basic " + base64.b64encode(b"reader:s3cret/t0ken").decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        if path.split("/")[1] in host.to_hold:
            host.to_hold.remove(path.split("/")[1])
            host.holding.set()
            host.release.wait()
            return
        variables = {
            "GIT_PROJECT_ROOT": str(host.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=given, env=os.environ | variables, capture_output=True)
        self.send_response(404 if reply.stdout.startswith(b"Status: 404") else 200)
        self.flush_headers()
        self.wfile.write(reply.stdout)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def git_server(tmp_path):
    """Serves the test's repositories. The next fetch of one named in `to_hold` hangs, which keeps its run running."""
    host = ThreadingHTTPServer(("127.0.0.1", 0), GitServer)
    host.folder, host.to_hold, host.holding, host.release = tmp_path, set(), threading.Event(), threading.Event()
    host.url = lambda name: f"http://reader:s3cret%2Ft0ken@127.0.0.1:{host.server_port}/{name}"
    threading.Thread(target=host.serve_forever, daemon=True).start()
    yield host
    host.release.set()
    host.shutdown()


@pytest.fixture
def injection():
    def source(name="find", table="users"):
        return (
            f"def {name}(request):\n"
            f"    return cursor.execute(\"SELECT * FROM {table} WHERE a = \" + request.GET['a'])\n"
        )

    return source


@pytest.fixture
def needs():
    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
        return found

    return check


@pytest.fixture
def logged_in(server, cli, page):
    """A page that has logged in to the UI."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    login = cli("ui", "--format", "json").json()
    page.goto(login["url"])
    page.locator("input[type=password]").fill(login["password"])
    page.keyboard.press("Enter")
    expect(page.locator("input[type=password]")).to_have_count(0)
    return page


@pytest.fixture
def page(needs):
    """A page in real Chromium."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    needs(program, "Chromium")
    from playwright.sync_api import sync_playwright

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[offline, "--disable-quic"])
        opened = browser.new_page(viewport={"width": 1400, "height": 1400})
        opened.set_default_timeout(60_000)
        yield opened
        browser.close()
