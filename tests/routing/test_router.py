import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.config.errors import InputError
from hybridflow.routing import route, speech
from hybridflow.routing.overrides import Overrides
from hybridflow.routing.router import choose_route
from hybridflow.routing.workspace import Workspace

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases.jsonl").read_text().splitlines()]
RULES, TEMPLATES = ".claude/config/complexity-rules.json", ".claude/config/agent-templates.json"


@pytest.fixture
def repo(make_repo):
    return make_repo({"app.py": "def main():\n    pass\n"})


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["prompt"])
def test_recorded_prompts(repo, case):
    chosen = route(case["prompt"], repo=repo.root)
    holds = {
        "path": lambda paths: chosen.path in paths,
        "base": lambda base: chosen.score.base == base,
        "verify": lambda verify: chosen.verify == verify,
        "agents": lambda agents: set(agents) <= set(chosen.agents),
        "primary": lambda name: name in chosen.leaders,
        "not_specialists": lambda names: not {each.name for each in chosen.specialists}.intersection(names),
        "kind": lambda kind: chosen.kind == kind,
        "name": lambda name: chosen.command.name == name,
        "arguments": lambda text: chosen.command.arguments == text,
        "parameters": lambda values: chosen.command.parameters == values,
    }
    assert [field for field, expected in case["expect"].items() if not holds[field](expected)] == []


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("We are reorganising the exporters", ["refactoring_task"]),
        ("Refactor it, restructure it and refactor it again", ["refactoring_task"]),
        ("Cached pages need authorisation", ["cross_cutting_concern"]),
        ("Paginate orders like the invoices", ["pattern_detection"]),
        ("Don't forget to refactor the parser", ["refactoring_task"]),
        ("No need to refactor, but add logging", ["cross_cutting_concern"]),
        ("The user's cart can't load; refactor the cart's loader", ["refactoring_task"]),
        ("It breaks on things like these, for people like me", []),
        ("The form has no validation", ["cross_cutting_concern"]),
        ("Is our login safe?", ["security_audit"]),
        ("Is it safe to delete this file?", []),
        ("Why does the dashboard take 8 secs to load", ["performance_investigation"]),
        ("My manager is slow to reply, so change the title", []),
        ("Move from SQLite to Postgres", ["migration"]),
        ("Change the port number to 80", []),
        ("Split the monolith into services", ["structural_change"]),
        ("Mark all as read doesnt work", []),
        ("The build fails on Windows", []),
        ("It does not load at all", []),
        ("Do this as soon as possible", []),
        ("Poll every 5 minutes", []),
        ("Users see a blank page after logging in", []),
        ("See https://example.com/architecture/all for the text", []),
        ("Rename `refactor all` and build_all()", []),
        ("Fix this:\n```\nrefactor all auth\n```", []),
        ("It crashed\n2026-01-02 10:00:00 ERROR: auth failed for every user\n    at validate all", []),
    ],
)
def test_triggers(repo, prompt, rules):
    assert [trigger.rule for trigger in route(prompt, repo=repo.root).score.triggers] == rules


def test_multipliers_apply_once_each_and_bands_compare_lower_bounds(repo):
    assert route("Add logging", repo=repo.root, risks=["external-dependency"]).path == "simple"
    almost = route("How should we do it, like the exporter?", repo=repo.root, risks=["security-critical"] * 2)
    assert (almost.score.total, almost.path) == (19.5, "complex")
    repo.write({".hybridflow.toml": 'risks = ["high_impact", "multi-team"]'})
    risks = ["security-critical", "external-dependency", "high-impact"]
    assert route("Refactor the exporter", repo=repo.root, risks=risks).score.total == 12.87
    with pytest.raises(InputError, match="Did you mean 'high-impact'"):
        route("x", repo=repo.root, risks=["high-impakt"])


@pytest.mark.parametrize(
    ("prompt", "verify", "agents"),
    [
        ("Refactor every exporter", False, ["explore", "plan", "pattern"]),
        ("Refactor every payment exporter", True, ["explore", "plan", "pattern", "security"]),
        ("How should we refactor every exporter?", True, ["explore", "plan", "pattern", "security"]),
        ("Why is the export so slow?", False, ["explore", "performance"]),
        ("Fix the payment label", False, []),
    ],
)
def test_agents_and_verification(repo, prompt, verify, agents):
    chosen = route(prompt, repo=repo.root)
    assert (chosen.verify, chosen.agents) == (verify, agents)


@pytest.mark.parametrize(
    ("prompt", "overrides", "path"),
    [
        ("Run a security audit", Overrides(manual=True), "simple"),
        ("Fix a typo", Overrides(agent=True), "complex"),
        ("How should we refactor logging across services?", Overrides(agent=True), "research"),
        ("Fix a typo", Overrides(path="research"), "research"),
    ],
)
def test_overrides(repo, prompt, overrides, path):
    assert choose_route(prompt, Workspace.open(repo.root), overrides).path == path


def test_signals(make_repo):
    users = {
        f"p{number % 8}/m{number}.py": "from core import load_user, Invoice, notify  # ledger" for number in range(80)
    }
    repo = make_repo(users | {"core.py": "def load_user(): pass\ndef notify(): pass\nclass Invoice: pass"})

    def signals(prompt):
        return {signal.name: signal.value for signal in route(prompt, repo=repo.root).score.signals}

    for prompt in ("Tweak load_user", "Rename notify", "Give Invoice a date"):
        assert (signals(prompt)["widely_used_symbol"], route(prompt, repo=repo.root).path != "simple") == (7, True)
    assert signals("We should notify people").get("widely_used_symbol") is None
    assert signals("The zeppelin is off by one at sky.py:12") == {"pinpointed": -2}
    assert signals('The zeppelin crashed\n  File "sky.py", line 12') == {}
    assert signals("Can we fix the typo in the ledger?") == {"small_edit": -3}
    assert signals("best approach? can we?") == {"no_subject": -4}
    assert signals("The zeppelin drifts. " * 200) == {}


def test_likely_files_in_many_folders_add_points(make_repo):
    def total(folders):
        files = {f"p{number % folders}/m{number}.py": "ledger = 1" for number in range(6)}
        return route("Close the ledger", repo=make_repo(files, f"r{folders}").root).score.total

    assert [total(folders) for folders in (1, 2, 3, 4, 6)] == [0, 0, 1, 1, 2]
    assert route("Close the ledger", repo=make_repo({"ledger.py": "x = 1\n" * 1000}).root).score.total == 1


def test_a_repository_overrides_rules_entry_by_entry(repo):
    rules = {
        "rules": [
            {"name": "ledger", "weight": 3, "triggers": ["ledger"]},
            {"name": "rewrite", "weight": 0, "triggers": []},
        ],
        "thresholds": {"simple": {"max": 4}, "complex": {"min": 8, "max": 19}},
    }
    templates = {
        "templates": {"speed": {"type": "Performance", "prompt": "x"}},
        "trigger_mappings": {"ledger": "speed"},
    }
    chosen = route("Rewrite and refactor the ledgers", repo=repo.write({RULES: rules, TEMPLATES: templates}).root)
    assert (chosen.score.base, chosen.path, chosen.templates["performance"]) == (8, "complex", "speed")


def test_the_other_dialect(repo):
    rules = {
        "rules": [{"id": "ledger", "name": "The Ledger", "weight": 6, "triggers": ["ledger"]}],
        "thresholds": {"research_narrow": {"min": 12}, "research_broad": {"min": 30}},
        "user_factors": {"enabled": True, "risk_multipliers": {"high_impact": {"multiplier": 2}}},
    }
    templates = {
        "templates": {"lead": {"agent": "LeadAgent", "prompt_template": "{scope}"}},
        "trigger_mappings": {"ledger": "lead"},
    }
    chosen = route("Tidy the ledger", repo=repo.write({RULES: rules, TEMPLATES: templates}).root, risks=["high-impact"])
    assert (chosen.score.total, chosen.path, chosen.templates["explore"]) == (12, "research", "lead")


def test_a_repositorys_twin_of_a_shipped_rule_does_not_count_twice_or_lose_its_path(repo):
    rules = [
        {"id": "cross_cutting_concerns", "weight": 4, "triggers": ["logging"]},
        {"id": "security_audit", "weight": 2, "triggers": ["threat model"]},
    ]
    repo.write({RULES: {"rules": rules}})
    assert route("Add logging", repo=repo.root).score.base == 4
    assert route("Make a threat model", repo=repo.root).path == "complex"


def test_a_dangling_mapping_is_rejected_only_where_it_is_used(repo):
    repo.write({TEMPLATES: {"trigger_mappings": {"refactoring_task": "missing", "no_such_rule": "missing"}}})
    assert route("How should we paginate, like the orders?", repo=repo.root).path == "complex"
    with pytest.raises(InputError, match="'missing', which does not exist"):
        route("Refactor the exporter", repo=repo.root)


def test_a_request_after_a_megabyte_of_log_is_heard(repo):
    log = "2026-01-02 10:00:00 auth failed for every user\n" * 22_000
    assert route(f"Look:\n```\n{log}```\nPlease refactor the client", repo=repo.root).score.base == 5


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters='"\n`\r'), max_size=60))
def test_nothing_inside_quotes_triggers(text):
    assert speech.Utterance(f'Change "{text} refactor {text}" now').asked.find(("refactor",)) is None


def test_asking_for_agents_brings_a_plan(make_repo):
    workspace = Workspace.open(make_repo({"a.py": ""}).root)
    assert choose_route("Fix a typo", workspace, Overrides(agent=True)).agents == ["explore", "plan"]
