"""Files that a release wrote or read. A sample never changes: a new format gets a new folder."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from hybridflow.agents.advisor import history, ledger
from hybridflow.agents.audit.baseline import read_baseline
from hybridflow.agents.audit.results import Point
from hybridflow.config import servers
from hybridflow.config.errors import StorageError
from hybridflow.config.settings import Settings
from hybridflow.flows.engine import artifacts
from hybridflow.flows.engine.control import Engine
from hybridflow.flows.schedules import comparing, names
from hybridflow.routing.workspace import Workspace

SAMPLES = Path(__file__).with_name("format-1")


def sample(name):
    return json.loads((SAMPLES / name).read_text())


def put(name, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(SAMPLES / name, target)


def lost(stored, read, at=""):
    """The places where what was read lacks something that was stored. It may hold more."""
    if isinstance(stored, dict) and isinstance(read, dict):
        return [each for name in stored for each in lost(stored[name], read.get(name, ...), f"{at}.{name}")]
    if isinstance(stored, list) and isinstance(read, list) and len(stored) == len(read):
        return [each for pair in zip(stored, read, strict=True) for each in lost(*pair, f"{at}[]")]
    return [] if stored == read else [at]


def test_a_loss_is_noticed():
    assert lost({"a": [{"b": 1, "c": 2}], "d": None}, {"a": [{"b": 1, "e": 2}]}) == [".a[].c", ".d"]


def test_settings_rule_files_and_the_catalogue(home, shop):
    put("settings.toml", home.settings_file)
    stored, settings = tomllib.loads(home.settings_file.read_text()), Settings.load(home)
    read = settings.model_dump(mode="json") | {"schema": 1, "model_key": settings.model_key.get_secret_value()}
    assert lost(stored, read) == []
    for name in "complexity-rules.json", "agent-templates.json", "specialists.json":
        put(name, shop.root / ".claude/config" / name)
    workspace = Workspace.open(shop.root)
    (rule,) = (each for each in workspace.rules.rules if each.name == "ledger")
    assert lost(sample("complexity-rules.json")["rules"][0], rule.model_dump(mode="json")) == []
    assert workspace.rules.multipliers["regulated"] == 1.4
    assert workspace.templates.budget("security", "ledger_review") == 120
    profile = workspace.catalogue.specialists["payments"].model_dump(mode="json")
    assert lost(sample("specialists.json")["specialists"][0], profile) == []


def test_approvals(home):
    put("approvals.json", home.data / "approvals.json")
    definition = servers.ServerDefinition(command="serve-notes", args=("--read-only",))
    assert servers.is_approved(servers.ToolServer("notes", definition, Path("/srv/shop"), from_repository=True), home)


def test_a_baseline():
    read = [each.model_dump(mode="json") for each in read_baseline(SAMPLES / "baseline.json")]
    assert lost(sample("baseline.json")["findings"], read) == []


def test_the_advisors_history_and_ledger(home):
    folder, notes = history.folder_of(home, Path("/srv/shop")), []
    assert folder.name == "e7c7ea0ba435fd310e06a812a878b49a"
    put("history.jsonl", folder / history.FILE)
    put("ledger.json", folder / ledger.FILE)
    entries, unread = history.read(folder)
    rows = [json.loads(line) for line in (SAMPLES / "history.jsonl").read_text().splitlines()]
    read = [{"schema": 1, "at": e.at.isoformat(), "prompt": e.prompt, "session": e.session} for e in entries]
    assert (read, unread) == (rows, 0)
    with ledger.opened(folder, notes) as opened:
        assert (lost(sample("ledger.json"), opened.model_dump(mode="json")), notes) == ([], [])


def test_the_engines_state(home):
    put("engine.json", Engine(home).state_file)
    assert Engine(home).state().model_dump() == sample("engine.json") | {"revision": 1}


def test_a_waiting_record_becomes_a_run(server, _shared_engine, cli):
    put("waiting.json", _shared_engine.engine / "waiting/1-sample.json")
    stored = sample("waiting.json")
    (run,) = (
        e for e in cli("runs", "--limit", "999", "--format", "json").json()["runs"] if e["name"] == stored["name"]
    )
    assert lost(stored["brief"], cli("runs", "show", run["id"], "--format", "json").json()["brief"]) == []


def store(server, name, **fields):
    server.call("/artifacts/", {"type": "result", "data": json.dumps(name), **fields})


@pytest.mark.parametrize("kind", ["brief", "audit"])
def test_a_runs_result(server, cli, kind):
    flow = server.call("/flows/", {"name": "sample"})["id"]
    run = server.call("/flow_runs/", {"flow_id": flow, "state": {"type": "COMPLETED"}})["id"]
    store(server, stored := sample(f"outcome-{kind}.json"), flow_run_id=run)
    assert lost(stored[kind], cli("runs", "show", run, "--format", "json").json()[kind]) == []
    assert "shop/api.py" in cli("runs", "show", run).out


def test_a_schedules_record_and_a_point_of_the_chart(server):
    store(server, stored := sample("record.json"), key=names.record_key("sample", "/srv/shop"))
    (earlier,) = comparing.last_audit(server, "sample", "/srv/shop")
    assert lost(stored["findings"], [each.model_dump(mode="json") for each in earlier.known]) == []
    point = sample("point.json")["point"]
    assert lost(point, Point.model_validate(point).model_dump(mode="json")) == []
    store(server, stored | {"schema": 2}, key="later")
    with pytest.raises(StorageError, match="A newer hybridflow wrote it"):
        artifacts.latest(server, "later", comparing.Record)
