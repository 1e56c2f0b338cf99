"""What an audit makes of all that Security returns. A stand-in finds whatever is marked in any file."""

import json

import pytest

from hybridflow.agents import security
from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Audit, Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.core.results import Guard, GuardedRoute, Observation
from hybridflow.agents.rules import RULES
from hybridflow.agents.security.agent import Examination
from hybridflow.cli.audit import render
from hybridflow.flows.audit_flow import for_storage
from hybridflow.routing.workspace import Workspace

ASKED = {".hybridflow.toml": "[audit]\nlow_confidence = true"}
ROUTES = "route('/open')\nroute('/orders/<id>', login)\n"


@pytest.fixture(autouse=True)
def _stand_in(monkeypatch):
    def examine(codebase, _):
        lines = [codebase.evidence(path, at + 1) for path in codebase.files for at in range(len(codebase.lines(path)))]
        sources = [each for each in lines if "source" in each.quote]
        return Examination(
            [
                RULES["sql-injection"].found(each, "", "Unsafe.", confidence, [*sources, each])
                for each in lines
                for mark, confidence in (("sure", 0.9), ("maybe", 0.3))
                if mark in each.quote and (sources or "fed" not in each.quote)
            ],
            [Observation(text="A call is dynamic.", evidence=[each]) for each in lines if "dynamic" in each.quote],
            [
                GuardedRoute(
                    method="POST" * ("login" in each.quote),
                    pattern=each.quote.split("'")[1],
                    handler="",
                    evidence=each,
                    guards=[Guard(name="login", evidence=each)] * ("login" in each.quote),
                )
                for each in lines
                if each.quote.startswith("route(")
            ],
        )

    monkeypatch.setattr(security.audit, "examine", examine)


def tally(repo):
    workspace = Workspace.open(repo.root)
    codebase, chosen = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, chosen, True)
    return Tally(codebase, scope, [scan("security", codebase, scope.paths, chosen)])


def audit(repo, known=None):
    return tally(repo).audit([] if known is None else [Earlier(Comparison(kind="baseline", against="then"), known)])


def paths(findings):
    return sorted(each.path for each in findings)


def test_low_confidence_is_counted_and_shown_only_on_request(make_repo):
    repo = make_repo({"a.py": "sure()", "b.py": "maybe()", "c.py": "maybe()  # nosec"})
    result = audit(repo)
    assert (paths(result.findings), result.low_confidence, result.silenced) == (["a.py"], 1, 1)
    assert "1 finding of low confidence (--low-confidence)" in " ".join(render(result, "text", False).split())
    asked = audit(repo.write(ASKED))
    assert (paths(asked.findings), asked.low_confidence) == (["a.py", "b.py"], 0)
    assert asked.point.counts == result.point.counts


def test_a_hidden_finding_is_not_fixed_and_stays_in_the_baseline(make_repo):
    repo = make_repo({"b.py": "maybe()"} | ASKED)
    known = tally(repo).to_remember()
    result = audit(repo.write({".hybridflow.toml": ""}), known)
    assert (result.findings, result.remaining, result.fixed) == ([], [], [])
    assert (tally(repo).to_remember(known), tally(repo).to_remember()) == (known, [])


@pytest.mark.parametrize("path", ["templates/a.html", "deploy/app.yml", "webpack.config.js", "run.sh"])
def test_a_finding_outside_the_code_is_fixed_when_mended_and_not_when_excluded(make_repo, path):
    repo = make_repo({path: "sure"})
    known = tally(repo).to_remember()
    excluded = audit(repo.write({".hybridflow.toml": f'[audit]\nexclude = ["{path}"]'}), known)
    assert (excluded.findings, excluded.remaining, excluded.fixed) == ([], [], [])
    assert paths(audit(repo.write({".hybridflow.toml": "", path: "safe"}), known).fixed) == [path]


def test_the_fork_point_has_templates_and_configuration_but_no_secret_files(make_repo):
    repo = make_repo({"templates/a.html": "sure", "gone.yml": "sure", ".env": "sure", "k.pem": "sure", "a.md": "sure"})
    repo.git("rm", "-q", "gone.yml", ".env")
    workspace = Workspace.open(repo.root)
    known = findings_at("HEAD", workspace.codebase, workspace.settings, ["security"], True, {"a.md"})
    result = audit(repo, known)
    assert (result.findings, paths(result.fixed)) == ([], ["gone.yml"])
    assert paths(result.remaining) == ["a.md", "templates/a.html"]


def test_a_finding_is_not_fixed_by_losing_its_trail(make_repo):
    repo = make_repo({"a.py": "source()", "b.py": "def f():\n    fed_sure()\n"})
    known = tally(repo).to_remember()
    assert audit(repo.write({"a.py": "def broken(:"}), known).fixed == []
    assert paths(audit(repo.write({"a.py": "pass"}), known).fixed) == ["b.py"]
    assert audit(repo.write({"b.py": "def f():\n    dynamic()\n"}), known).fixed == []


def test_every_format_says_where_the_analysis_gave_up_and_that_is_no_failure(make_repo):
    result = audit(make_repo({f"m{at}.py": "dynamic()" for at in range(6)}))
    assert result.complete
    assert (render(result, "text", False).count("dynamic()"), render(result, "text", True).count("dynamic()")) == (3, 6)
    assert all("m0.py:1" in render(result, form, False) for form in ("markdown", "html"))
    (invocation,) = json.loads(render(result, "sarif", False))["runs"][0]["invocations"]
    assert invocation["executionSuccessful"]
    assert [each["level"] for each in invocation["toolExecutionNotifications"]] == ["note"] * 6


def test_routes_are_listed_on_request(make_repo):
    result = audit(make_repo({"a.py": ROUTES, "old/b.py": ROUTES, ".hybridflow.toml": '[audit]\nexclude = ["old/"]'}))
    rows = ["ANY   /open         no guard  a.py:1", "POST  /orders/<id>  login     a.py:2"]
    for form in ("text", "markdown"):
        assert "/open" not in render(result, form, False)
        assert all(row in render(result, form, False, routes=True) for row in [*rows, "2 routes, 1 with no guard"])
    assert "<td>/orders/&lt;id&gt;</td>" in render(result, "html", False)


def test_every_format_gives_the_category_and_the_confidence(make_repo):
    result = audit(make_repo({"a.py": "sure()"}))
    for form in ("text", "markdown", "html"):
        assert "OWASP A05:2025 Injection, high confidence" in render(result, form, False)
    tags = json.loads(render(result, "sarif", False))["runs"][0]["results"][0]["properties"]["tags"]
    assert tags == ["OWASP-A05:2025 Injection", "confidence/high"]


def test_the_stored_copy_is_bounded_and_one_without_the_new_fields_opens(make_repo):
    result = audit(make_repo({"a.py": ROUTES + "sure()"}))
    assert for_storage(result) is result
    stored = for_storage(result.model_copy(update={"routes": result.routes * 600}))
    assert (len(stored.routes), "lacks the last 200 routes" in stored.notes[-1]) == (1000, True)
    new = {"routes": True, "gave_up": True, "imports": True, "low_confidence": True, "findings": {0: {"tools"}}}
    assert Audit.model_validate_json(result.model_dump_json(exclude=new)).findings == result.findings
