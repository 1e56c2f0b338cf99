import json
import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from hybridflow.agents import security
from hybridflow.agents.core.results import GuardedRoute
from hybridflow.agents.registry import AUDITORS
from hybridflow.flows import audit
from hybridflow.flows.engine.control import Engine

DOCS = Path(__file__).parents[2] / "docs"
MARKUP = "<img src=x onerror=alert(1)>"
LOOP = "def load(ids):\n    for i in ids:\n        User.objects.get(id=i)\n"


@pytest.fixture
def repo(make_repo, injection, monkeypatch):
    made = make_repo({"a.py": injection(), "b.py": LOOP})
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def security_fails(monkeypatch):
    return lambda: monkeypatch.setitem(AUDITORS, "security", replace(AUDITORS["security"], scan=lambda *_: 1 / 0))


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        (["--since", "mian"], {}, "Did you mean 'main'"),
        (["--since=--output=x"], {}, "git knows no commit"),
        (["--only", "plan"], {}, "No agent called 'plan' audits"),
        (["--fail-on", "hgih"], {}, "Did you mean 'high'"),
        (["--baseline", "none.json"], {}, "none.json does not exist"),
        (["--baseline", "k"], {"k": "{"}, "k is not valid JSON"),
        (
            ["--baseline", "k"],
            {"k": {"kind": "hybridflow-baseline", "findings": [{}]}},
            "findings[0].id: this entry is missing",
        ),
        (["--baseline", "k"], {"k": {"kind": "hybridflow-baseline", "schema": 2}}, "Upgrade hybridflow"),
        (["--write-baseline", "package.json"], {"package.json": {"name": "a"}}, "package.json is not a baseline"),
        (["--write-baseline", "k", "--output", "k"], {}, "would overwrite the baseline"),
        (["--import", "none.sarif"], {}, "There is no file none.sarif to import"),
        (["--import", "k"], {"k": {"results": []}}, "k is not SARIF"),
        (["--import", "k", "--output", "k"], {"k": "{}"}, "would overwrite the imported file"),
        (["--output", "a.py"], {}, "would overwrite the source file"),
        (["--output", "no/where.html"], {}, "its folder does not exist"),
        ([], {".hybridflow.toml": "[audit]\nexlude = []"}, "Did you mean 'exclude'"),
        ([], {".hybridflow.toml": '[[audit.overrides]]\nrules = ["sql"]\nseverity = "off"'}, "'sql', which is no rule"),
        ([], {".hybridflow.toml": '[[audit.overrides]]\nseverity = "none"'}, "audit.overrides[0].severity"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_and_changes_nothing(repo, cli, home, arguments, files, cause):
    repo.commit(files=files)
    result = cli("audit", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert (repo.git("status", "--porcelain"), Engine(home).state()) == ("", None)


def test_the_gate_fails_only_on_a_finding_that_is_grave_enough(server, repo, cli):
    assert cli("audit").status == 0
    assert cli("audit", "--fail-on", "critical").status == 1
    lesser = cli("audit", "--only", "performance", "--fail-on", "high", "--format", "json")
    assert (lesser.status, [each["name"] for each in lesser.json()["agents"]]) == (0, ["performance"])
    assert (lesser.json()["files"]["analysed"], lesser.json()["files"]["reused"]) == (2, 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_hides_what_it_holds_however_it_was_saved(server, repo, cli, injection, encoding):
    assert cli("audit", "--write-baseline", "known.json").status == 0
    baseline = repo.root / "known.json"
    baseline.write_bytes(baseline.read_text().replace("\n", "\r\n").encode(encoding))
    assert cli("audit", "--baseline", baseline, "--fail-on", "info").status == 0
    repo.write({"c.py": injection(), "b.py": ""})
    result = cli("audit", "--baseline", baseline, "--fail-on", "high")
    assert (result.status, result.out.partition("\n")[0]) == (
        1,
        "1 new finding (1 critical) since the baseline; 1 fixed, 1 remaining.",
    )


def test_a_baseline_of_format_1_still_matches(server, shop):
    result = audit(repo=shop.root, baseline=Path(__file__).parents[1] / "releases/format-1/baseline.json")
    assert (result.findings, result.fixed, len(result.remaining)) == ([], [], 4)


def test_since_compares_with_the_fork_point_and_counts_uncommitted_work(server, repo, cli, injection, make_repo):
    repo.git("submodule", "add", "-q", make_repo({"lib.py": injection("lib")}, "library").root, "library")
    repo.commit().git("checkout", "-qb", "feature")
    repo.git("checkout", "-q", "main")
    repo.commit("Mend it on main", {"a.py": ""}).git("checkout", "-q", "feature")
    repo.git("mv", "a.py", "moved.py")
    repo.commit(files={"b.py": ""}).write({"draft.py": injection(table="drafts")})
    result = cli("audit", "--since", "main", "--format", "json").json()
    paths = {name: [each["path"] for each in result[name]] for name in ("findings", "fixed", "remaining")}
    assert paths == {"findings": ["draft.py"], "fixed": ["b.py"], "remaining": ["library/lib.py", "moved.py"]}


def test_imports_join_the_gate_and_since_and_a_failed_scanner_exits_3(server, repo, cli, tmp_path):
    def log(tool, path, line, **more):
        place = {"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}}
        found = {"ruleId": "R1", "level": "error", "message": {"text": "Unsafe"}, "locations": [place]}
        run = {"tool": {"driver": {"name": tool}}, "results": [found], **more}
        (tmp_path / tool).write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
        return tmp_path / tool

    repo.write({"c.py": "run()"})
    files = ("--import", log("Old", "b.py", 1), "--import", log("New", "c.py", 1))
    result = cli("audit", *files, "--since", "main", "--fail-on", "high", "--format", "json")
    assert (result.status, [each["rule"] for each in result.json()["findings"]]) == (1, ["new/R1"])
    failed = log("Old", "b.py", 1, invocations=[{"executionSuccessful": False}])
    assert cli("audit", "--import", failed, "--only", "security").status == 3
    assert audit(repo=repo.root, only="performance", imports=tmp_path / "New").findings[0].tools == ["New"]


def test_low_confidence_and_routes_show_on_request(server, repo, cli, monkeypatch):
    examine = security.examine

    def unsure(codebase, paths):
        found = [each.model_copy(update={"confidence": 0.2}) for each in examine(codebase, paths).findings]
        route = GuardedRoute(method="GET", pattern="/users", handler="", evidence=found[0].evidence, guards=[])
        return found, [], [route]

    monkeypatch.setattr(security.audit, "examine", unsure)
    asked = cli("audit", "--only", "security", "--low-confidence", "--routes").out
    assert ("low confidence" in asked, "GET  /users  no guard  a.py:2" in asked) == (True, True)
    repo.write({".hybridflow.toml": "[audit]\nlow_confidence = true"})
    result = audit(repo=repo.root, only="security", low_confidence=False)
    assert (result.findings, result.low_confidence) == ([], 1)
    assert "GET  /users" in cli("runs", "show", result.run_url, "--routes").out


def test_since_in_a_shallow_clone_says_what_to_fetch(repo, cli, tmp_path):
    repo.commit().git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert "git fetch --unshallow" in cli("audit", "--since", "HEAD~1", "--repo", tmp_path / "shallow").err


def test_an_unfinished_audit_exits_3_calls_nothing_fixed_and_keeps_the_baseline(server, repo, cli, security_fails):
    cli("audit", "--write-baseline", "known.json")
    written = (repo.root / "known.json").read_bytes()
    repo.write({"b.py": ""})
    security_fails()
    result = cli("audit", "--baseline", "known.json", "--write-baseline", "known.json", "--format", "json")
    assert (result.status, result.json()["fixed"], result.json()["agents"][0]["status"]) == (3, [], "failed")
    assert (repo.root / "known.json").read_bytes() == written
    assert len(result.json()["trend"]) == 1
    assert "Incomplete: Security failed: ZeroDivisionError" in cli("audit", "--fail-on", "low").out
    security, performance, _ = cli("audit", "--format", "sarif").json()["runs"]
    assert ("results" in security, performance["invocations"][0]["executionSuccessful"]) == (False, False)
    assert cli("runs", "--limit", "1", "--format", "json").json()["runs"][0]["state"] == "Incomplete"


def test_sarif_has_what_github_reads(server, make_repo, cli, injection):
    source = "def f(request):\n    q = request.GET['q']\n    cursor.execute('SELECT a FROM ' + q)\n"
    repo = make_repo({"api/my views.py": source, "api/ok.py": injection().rstrip() + "  # nosec"})
    runs = cli("audit", "--repo", repo.root / "api", "--format", "sarif").json()["runs"]
    assert [run["automationDetails"]["id"] for run in runs] == [
        f"hybridflow/{name}/" for name in ("security", "performance", "pattern")
    ]
    (result,) = runs[0]["results"]
    rule = runs[0]["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (rule["id"], rule["properties"]["security-severity"], result["level"]) == (result["ruleId"], "9.5", "error")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "api/my%20views.py"
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [step["location"]["physicalLocation"]["region"]["startLine"] for step in steps] == [2, 3]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == audit(repo=repo.root).findings[0].id


def test_the_page_filters_charts_and_keeps_markup_as_text(server, repo, cli, page, injection, tmp_path):
    cli("audit", "--write-baseline", tmp_path / "known.json")
    hostile = f"# </pre></script><script>alert(1)</script>\n{injection('new', MARKUP)}"
    repo.write({f'"{MARKUP}.py': hostile, "b.py": ""})
    cli("audit", "--baseline", tmp_path / "known.json", "--output", tmp_path / "report.html")
    seen = []
    page.on("request", lambda request: seen.append(request.url))
    page.on("console", lambda message: seen.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())

    assert (seen, page.locator("img").count(), page.locator("script").count()) == ([page.url], 0, 1)
    new = page.locator(".finding[data-status=new]").inner_text()
    assert all(text in new for text in (f'"{MARKUP}.py:3', f"FROM {MARKUP}", "</pre></script><script>", "def new("))
    bars = [text.partition(": ")[2] for text in page.locator(".bar title").all_text_contents()]
    assert bars == ["1 critical, 1 medium", "2 critical"]

    def shown():
        return [row.get_attribute("data-status") for row in page.locator(".finding:visible").all()]

    assert shown() == ["new", "remaining", "fixed"]
    page.get_by_label("medium").uncheck()
    assert shown() == ["new", "remaining"]
    page.get_by_label("Search").fill("A.py users")
    assert (shown(), page.locator("#shown").inner_text()) == (["remaining"], "1 of 3 shown")


def test_markup_and_escapes_stay_text_in_the_terminal(server, make_repo, cli, injection, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    repo = make_repo({"[red]a\x1b]0;x\x07.py": injection(table="[b]\x1b[2J")})
    out = re.sub(r"\x1b\[[\d;]*m", "", cli("audit", "--repo", repo).out)
    assert "\x1b" not in out
    assert r"[red]a\x1b]0;x\x07.py:2" in out
    assert r"[b]\x1b[2J" in out


def test_history_shows_an_audit_as_it_was(server, repo, cli):
    result = audit(repo=repo.root)
    repo.write({"a.py": ""})
    run = cli("runs", "--format", "json").json()["runs"][0]
    assert (run["flow"], run["name"], run["state"], run["url"]) == ("audit", "repo", "Completed", result.run_url)
    assert cli("runs", "show", run["id"][:8], "--format", "json").json()["audit"] == json.loads(
        result.model_dump_json()
    )
    assert "a.py:2" in cli("runs", "show", run["url"]).out
    assert "a.py:2" in cli("runs", "show", run["id"], "--format", "html").out
    assert cli("runs", "show", "nope").status == 2


def test_the_documented_github_workflow_gates_a_pull_request(server, repo, command, injection, tmp_path):
    workflow = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (DOCS / "audit.md").read_text(), re.DOTALL)[1])
    steps = {step["name"]: step for step in workflow["jobs"]["audit"]["steps"] if "name" in step}
    assert workflow["permissions"] == {"actions": "read", "contents": "read", "security-events": "write"}
    repo.git("clone", "-q", ".", tmp_path / "checkout")

    def run(name):
        variables = f"BASE=main GITHUB_STEP_SUMMARY={shlex.quote(str(tmp_path / 'summary'))} PATH={shlex.quote(str(Path(command).parent))}:$PATH"
        return subprocess.run(
            ["bash", "-ec", f"{variables}\n{steps[name]['run']}"], cwd=tmp_path / "checkout"
        ).returncode

    assert (run("Audit"), run("Gate")) == (0, 0)
    assert json.loads((tmp_path / "checkout" / steps["Upload"]["with"]["sarif_file"]).read_text())["runs"][0]["results"]
    (tmp_path / "checkout/new.py").write_text(injection("new"))
    assert run("Gate") == 1
    assert "`new.py:2`" in (tmp_path / "summary").read_text()
