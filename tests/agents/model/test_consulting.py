"""One agent and its model, through each provider's real client."""

import pytest

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.model.agents import consult
from hybridflow.agents.model.consultant import Consultant
from hybridflow.agents.runner import run_agent
from hybridflow.config.models import choose_model
from hybridflow.routing.workspace import Workspace

TASK = "Review the API for injection"
TRUE = {"path": "shop/api.py", "line": 11, "quote": 'request.args["name"]'}


def claim(text="The name is not checked.", **changes):
    return {"text": text, "evidence": [TRUE | changes]}


def fault(**changes):
    return {"at": TRUE | changes, "severity": "low", "cwe": 20, "message": "No limit on its length.", "fix": "Cut it."}


def consulted(repo, provider="openai:local", agent="security", task=TASK):
    workspace = Workspace.open(repo.root)
    codebase, templates = workspace.codebase, workspace.templates
    template, request = templates.templates[templates.defaults[agent]], Request(task, find_focus(task, codebase))
    analysed = run_agent(agent, template, request, codebase, True)
    consultant = Consultant(choose_model(workspace.settings, provider), workspace.settings, codebase, True)
    return analysed, consult(agent, template, request, analysed, consultant)


def reporting(reply):
    return lambda call: reply if call.form else None


FAULTS = {
    "rate limit": (lambda call: (429, "rate_limit_error", "Slow down", {"retry-after": "0"}), "rate limit", 3),
    "long wait": (lambda call: (429, "rate_limit_error", "Slow down", {"retry-after": "9000"}), "rate limit", 1),
    "overload": (lambda call: (529, "overloaded_error", "Overloaded", {"retry-after": "0"}), "overloaded", 3),
    "wrong key": (lambda call: (401, "authentication_error", f"Bad key {call.headers}", {}), "refused the key", 1),
    "overflow": (lambda call: (400, "context_length_exceeded", "prompt is too long: 9 tokens > 8 maximum", {}), "context", 1),
    "no such model": (lambda call: (404, "not_found_error", "model: x", {}), "has no model called", 1),
    "echo": (lambda call: (400, "odd", f"{call.headers.get('x-api-key') or call.headers['authorization']}", {}), "[key]", 1),
    "redirect": (lambda call: (307, "moved", "Moved", {"location": "/elsewhere"}), "model's", 1),
    "nonsense": (lambda call: "banana", "no sense", 3),
    "invention": (reporting({"findings": [fault(path="shop/ghost.py")]}), "matched the files", 2),
    "endless tools": (lambda call: [("search", {"query": f"orders {call.turn}"})], "still calling tools", 7),
}  # fmt: skip


@pytest.mark.parametrize(("script", "reason", "requests"), FAULTS.values(), ids=FAULTS)
def test_after_a_fault_the_analysis_stands_and_nothing_is_cached(shop, model, provider, script, reason, requests):
    model.script = script
    analysed, outcome = consulted(shop, provider)
    assert (outcome.run.status, outcome.report, len(model.calls)) == ("degraded", analysed.report, requests)
    assert analysed.report.findings and reason in outcome.run.error and model.key not in outcome.run.error
    model.script = lambda call: None
    assert consulted(shop, provider)[1].run.status == "ok" and len(model.calls) == requests + 2


def test_a_server_that_never_answers_meets_the_deadline(shop, model, provider, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_MODEL_SECONDS", "0.5")
    model.script = lambda call: model.release.wait() and None
    analysed, outcome = consulted(shop, provider)
    assert (outcome.run.status, outcome.report) == ("degraded", analysed.report) and "0.5 s" in outcome.run.error


def test_a_server_that_is_not_there_is_named(shop, model, provider):
    model.shutdown()
    model.server_close()
    assert "cannot be reached" in consulted(shop, provider)[1].run.error


def test_one_refusal_is_tried_again(shop, model, provider):
    model.script = lambda call: (429, "rate_limit_error", "", {"retry-after": "0"}) if len(model.calls) == 1 else None
    assert consulted(shop, provider)[1].run.status == "ok"


@pytest.mark.parametrize(("cap", "value"), [("requests", "1"), ("tokens", "1500"), ("dollars", "0.0001")])
def test_each_cap_stops_the_next_request(shop, model, monkeypatch, cap, value):
    monkeypatch.setenv(f"HYBRIDFLOW_MODEL_{cap.upper()}", value)
    run = consulted(shop, "anthropic")[1].run
    assert len(model.calls) == 1 and f"`model_{cap}`" in run.error and run.usage.dollars > 0


@pytest.mark.parametrize(
    "wrong",
    [{"path": "shop/ghost.py"}, {"line": 12}, {"line": 0}, {"line": 9999}, {"quote": "request.form"}, {"quote": "a"},
     {"quote": " "}, {"path": "../shop/shop/api.py"}, {"path": ".env", "line": 1, "quote": "DEBUG"}],
)  # fmt: skip
def test_a_claim_that_the_files_do_not_bear_out_is_dropped_and_counted(shop, model, wrong):
    shop.write({".env": "DEBUG=1"})
    verdicts = [{"finding": 1, "stands": False, "why": claim(**wrong)}, {"finding": 2, "stands": True, "why": claim()}]
    model.script = reporting({"verdicts": verdicts, "findings": [fault(**wrong)]})
    analysed, outcome = consulted(shop)
    assert (outcome.run.status, outcome.run.dropped) == ("ok", 2)
    assert [each.id for each in outcome.report.findings] == [each.id for each in analysed.report.findings]
    assert [bool(each.review) for each in outcome.report.findings[:2]] == [False, True]


def test_so_is_one_that_names_a_false_place_or_a_missing_finding_or_cites_nothing(shop, model):
    whys = [
        (1, claim("See shop/ghost.py:3.")),
        (99, claim()),
        (1, {"text": "Trust me.", "evidence": []}),
        (1, claim("See shop/api.py:3.")),
    ]
    model.script = reporting({"verdicts": [{"finding": number, "stands": True, "why": why} for number, why in whys]})
    assert consulted(shop)[1].run.dropped == 3


def test_tools_see_only_indexed_files_with_their_secrets_masked(shop, model, provider, tmp_path):
    secret = "Zq8vN2kXw7Lp4Rt9Bc6Hy3Md"
    (tmp_path / "outside.txt").write_text("far away")
    (shop.root / "link.py").symlink_to(tmp_path / "outside.txt")
    (shop.root / "door").symlink_to(tmp_path)
    shop.write(
        {
            ".env": "NOTE=far away",
            ".gitignore": "ignored.py",
            "ignored.py": "far away",
            "shop/keys.py": f'API_KEY = "{secret}"',
        }
    )
    refused = [
        "../outside.txt",
        str(tmp_path / "outside.txt"),
        "link.py",
        "door/outside.txt",
        ".env",
        "ignored.py",
        ".git/config",
    ]
    calls = [
        *(("read", {"path": each}) for each in (*refused, "shop/keys.py")),
        ("references", {"name": "connect"}),
        ("search", {"query": "auth"}),
    ]
    model.script = lambda call: calls if not call.form and not call.turn else None
    assert consulted(shop, provider)[1].run.status == "ok"
    seen = model.calls[1].text
    assert seen.count("Refused") == len(refused) and "API_KEY" in seen and "shop/db.py:" in seen
    assert not any(secret in each.text or "far away" in each.text for each in model.calls)


def test_only_a_change_to_what_the_model_saw_asks_it_again(shop, model):
    model.script = lambda call: [("read", {"path": "notes.md"})] if not call.form and not call.turn else None

    def requests_after(files):
        model.calls.clear()
        assert consulted(shop.write(files))[1].run.status == "ok"
        return len(model.calls)

    assert requests_after({"notes.md": "One", "tools/colours.py": "RED = 1"}) == 3
    assert requests_after({}) == requests_after({"tools/colours.py": "RED = 2\nBLUE = 3"}) == 0
    assert requests_after({"notes.md": "Two"}) == 3
    assert requests_after({"shop/api.py": (shop.root / "shop/api.py").read_text().replace("products", "goods")}) == 3


def test_the_analysis_is_cut_to_its_budget(shop, model, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_MODEL_CONTEXT", "500")
    consulted(shop, task=TASK + " and more" * 9000)
    assert "Finding 1" in model.calls[0].text and len(model.calls[0].text) < 2200


def test_no_header_from_the_environment_reaches_the_server(shop, model, provider, monkeypatch):
    monkeypatch.delenv("HYBRIDFLOW_MODEL_KEY")
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "hosted-secret")
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Token: hosted-secret")
    assert consulted(shop, provider)[1].run.status == "ok"
    assert not any("hosted-secret" in str(each.headers) for each in model.calls)


def test_plan_weighs_options_and_adds_a_step(shop, model, rate_limiting):
    shop.write({"shop/hooks.py": "@app.before_request\ndef trace():\n    pass\n"})
    why = claim("All routes need it.")
    choices = [{"step": 1, "option": 2, "why": why}, {"step": 2, "option": 1, "why": why}]
    model.script = reporting({"choices": choices, "steps": [{"after": 0, "action": why}]})
    analysed, outcome = consulted(shop, agent="plan", task=rate_limiting)
    added, weighed, *rest = outcome.report.plan
    assert (added.model, rest, outcome.run.dropped) == ("local", analysed.report.plan[1:], 1)
    assert (weighed.advised, weighed.advice.text) == (1, "All routes need it.")
