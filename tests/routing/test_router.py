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
    assert route("Check the logging", repo=repo.root, risks=["external-dependency"]).score.total == 4.4
    assert route("Check the logging", repo=repo.root, risks=["external-dependency"]).path == "simple"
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
        ("Fix a typo", Overrides(names_model=True), "complex"),
    ],
)
def test_overrides(repo, prompt, overrides, path):
    assert choose_route(prompt, Workspace.open(repo.root), overrides).path == path


def signals(prompt, repo):
    return {signal.name: signal.value for signal in route(prompt, repo=repo.root).score.signals}


def test_signals_from_the_prompts_shape(repo):
    assert signals("The zeppelin is off by one at sky.py:12", repo) == {"pinpointed": -2}
    assert signals('The zeppelin crashed\n  File "sky.py", line 12', repo) == {}
    assert signals("Can we fix the typo in the ledger?", repo) == {"small_edit": -3}
    assert signals("best approach? can we?", repo) == {"no_subject": -4}
    assert signals("The zeppelin drifts. " * 200, repo) == {}


@pytest.mark.parametrize(
    ("prompt", "agents"),
    [
        ("How does the ledger get closed?", ["explore"]),
        ("What breaks if I change close_ledger?", ["explore"]),
        ("Closing the ledger crashes on Mondays", ["explore"]),
        ("Add two-factor sign-on", ["explore", "plan"]),
        ("How does the zeppelin dock?", []),
        ("Where is close_ledger defined?", []),
        ("Add a minor check to the ledger", []),
        ("Fix the typo in close_ledger", []),
        ("Good morning!", []),
        ("thanks, that helped", []),
    ],
)
def test_a_request_that_needs_research_runs_agents_if_its_subject_is_there_or_new(make_repo, prompt, agents):
    repo = make_repo({"ledger.py": "def close_ledger():\n    pass\n"})
    assert route(prompt, repo=repo.root).agents == agents
    assert signals(prompt, repo).get("kind") == (5 if agents else None)


def test_reach_grows_with_the_files_and_the_layers(make_repo):
    def reach(*users):
        files = dict.fromkeys(users, "load_user()") | {"core.py": "def load_user(): pass"}
        return signals("What breaks if I change load_user?", make_repo(files, f"r{len(users)}")).get("reach", 0)

    assert reach() == 0
    assert reach("a.py") == 1
    assert reach("models/a.py", "api/a.py", "templates/a.html") == 2 + 3
    assert reach(*(f"m{number}.py" for number in range(40))) == 5


def test_reach_learns_from_the_size_of_similar_commits(make_repo):
    repo = make_repo({"ledger.py": "def close_ledger(): pass"})
    alone = signals("Add a currency to the ledger", repo).get("reach", 0)
    for currency in ("euro", "yen", "peso"):
        repo.commit("Add a currency", {f"rates{number}.py": f"{currency} = 1" for number in range(8)})
    assert (alone, signals("Add a currency to the ledger", repo)["reach"] >= 2) == (0, True)


@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("Wie wird eine Rechnung exportiert, wenn der Kunde gelöscht ist?", "moderate"),
        ("导出发票的时候如果客户已经被删除会发生什么事情", "moderate"),
        ("Почему экспорт счетов падает, когда клиент уже удалён?", "moderate"),
        ("Guten Morgen, wie geht es?", "simple"),
        ('Change the label to "Wie wird eine Rechnung exportiert und von wem"', "simple"),
        ("José says the zeppelin in the café of Zürich is off by one", "simple"),
    ],
)
def test_a_longer_prompt_in_another_language_takes_the_moderate_path(repo, prompt, path):
    assert route(prompt, repo=repo.root).path == path


@pytest.mark.parametrize("prompt", ["What does the security audit do?", "How does the XSS filter work?"])
def test_a_question_about_a_check_does_not_start_it(make_repo, prompt):
    repo = make_repo({"audit.py": "def security_audit(): ...\ndef xss_filter(): ..."})
    assert not {"security", "performance"} & set(route(prompt, repo=repo.root).agents)


def test_a_brief_that_is_pasted_back_triggers_nothing(server, shop, cli, rate_limiting):
    released = (Path(__file__).parent / "released-brief.txt").read_text()
    for brief in (cli("ask", rate_limiting, "--repo", shop).out, released):
        assert route(f"What does this mean?\n\n{brief}", repo=shop.root).path == "simple"
        assert route(f"{brief}\n\nNow refactor the customer search", repo=shop.root).score.base == 5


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
    chosen = route(
        "Where is the ledger?", repo=repo.write({RULES: rules, TEMPLATES: templates}).root, risks=["high-impact"]
    )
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
