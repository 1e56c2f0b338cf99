"""Other scanners' SARIF in an audit. The logs here have the shapes that those scanners write."""

import copy
import json
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.imported.importing import import_runs
from hybridflow.agents.audit.imported.sarif import read_runs
from hybridflow.agents.audit.imported.secrets import before_value
from hybridflow.agents.audit.imported.standing import standing_at
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.core.owasp import SUPPLY_CHAIN
from hybridflow.cli.audit import render
from hybridflow.config.errors import InputError
from hybridflow.routing.workspace import Workspace

FORMS = ("text", "json", "markdown", "sarif", "html")
CODE = "import os\nrun(a)\n\nrun(b)\n"
LOCK = """
    {"packages": {
      "": {"dependencies": {
        "lodash": "^4.17.20"}},
      "node_modules/@types/lodash": {
        "version": "4.17.20"},
      "node_modules/lodash": {
        "version": "4.17.20"}}}
"""


def result(uri="a.py", line=2, rule="R1", text="Unsafe", *, base=None, snippet=None, **more):
    region = {"startLine": line, "snippet": {"text": snippet}} if line else None
    place = {"artifactLocation": {"uri": uri, "uriBaseId": base}, "region": region}
    return {"ruleId": rule, "message": {"text": text}, "locations": [{"physicalLocation": place}], **more}


def run(*results, tool="Scan", rules=(), **more):
    return {"tool": {"driver": {"name": tool, "rules": list(rules)}}, "results": list(results), **more}


def rule(*tags, id="R1", **more):
    return {"id": id, "properties": {"tags": list(tags)}, **more}


def osv(path="package-lock.json", package="lodash@4.17.20", advisory="CVE-2021-23337"):
    table = f"### Fixed Versions\n\n| {advisory} | {package.rpartition('@')[0]} | 4.17.21 |"
    about = {"id": advisory, "shortDescription": {"text": f"{advisory}: Command injection"}, "help": {"text": table}}
    found = result(
        f"file:///github/workspace/{path}", None, advisory, f"Package '{package}' is vulnerable to '{advisory}'."
    )
    return run(found, tool="osv-scanner", rules=[about | {"properties": {"security-severity": "7.2"}}])


@pytest.fixture
def audit(tmp_path):
    def call(repo, *runs, known=None, since=False, folder="", report=tmp_path / "scan.sarif"):
        report.write_text(json.dumps({"version": "2.1.0", "runs": runs}))
        workspace = Workspace.open(repo.root / folder)
        codebase, chosen = workspace.codebase, workspace.settings.audit
        scope = read_scope(codebase, chosen, True)
        imports = import_runs(read_runs(report) if runs else [], codebase, workspace.settings)
        tally = Tally(codebase, scope, [scan("security", codebase, scope.paths, chosen)], imports)
        known = standing_at("HEAD", imports, codebase) if since else known
        made = tally.audit(
            [] if known is None else [Earlier(Comparison(kind="baseline", against="then"), known)], "high"
        )
        return SimpleNamespace(
            **dict(made),
            known=tally.to_remember(known or ()),
            render=lambda form: render(
                made, form, True, lambda path: [] if path in tally.secretive else codebase.lines(path)
            ),
            places=[f"{each.path}:{each.line}" for each in made.findings],
        )

    return call


@pytest.mark.parametrize("folder", ["", "api"])
@pytest.mark.parametrize(
    ("uri", "base"),
    [
        ("api/my%20app.py", None),
        ("./api/my app.py", "%SRCROOT%"),
        ("api\\my app.py", None),
        ("file://ROOT/api/my%20app.py", None),
        ("ROOT/api/my app.py", None),
        ("/api/my app.py", None),
        ("file:///home/runner/work/shop/shop/api/my%20app.py", None),
        ("file:///C:/agent/api/my%20app.py", None),
        ("my%20app.py", "API"),
    ],
)
def test_a_file_is_found_however_it_is_named(make_repo, audit, folder, uri, base):
    repo = make_repo({"api/my app.py": CODE, "my app.py": "x\ny\n"})
    bases = {"API": {"uri": "api/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///build/"}}
    log = run(result(uri.replace("ROOT", quote(str(repo.root))), base=base), originalUriBaseIds=bases)
    (found,) = audit(repo, log, folder=folder).findings
    assert (found.path, found.quote, found.tools) == ("my app.py" if folder else "api/my app.py", "run(a)", ["Scan"])


def test_relative_paths_start_where_the_scanner_ran(make_repo, audit):
    repo = make_repo({"api/a.py": CODE, "web/a.py": CODE, "a.py": CODE})
    assert audit(repo, run(result()), folder="api").places == ["a.py:2"]
    assert audit(repo, run(result()), report=repo.root / "web/out.sarif").places == ["web/a.py:2"]
    for start in ("", "/ci/"):
        log = run(result(f"{start}a.py"), result(f"{start}web/a.py"), result(f"{start}api/a.py", 4))
        assert audit(repo, log, folder="api").places == ["a.py:4"]


@pytest.mark.parametrize(
    ("missing", "why"),
    [
        (result("b.py"), "in no file"),
        (result("../outside.py"), "in no file"),
        (result("/usr/lib/python3/site-packages/x/a.py"), "in no file"),
        (result("https://example.invalid/a.py"), "in no file"),
        ({"message": {"text": "Nowhere"}}, "in no file"),
        (result("link.py"), "not read"),
        (result(".env", 1), "not read"),
        (result(line=3), "blank or missing"),
        (result(line=99), "blank or missing"),
        (result(line=-2), "blank or missing"),
        (result(snippet="run(c)\n"), "changed since the scan"),
    ],
)
def test_what_the_files_do_not_bear_out_is_counted_in_a_note(make_repo, audit, tmp_path, missing, why):
    repo = make_repo({"a.py": CODE, ".env": "A=1"})
    (tmp_path / "outside.py").write_text(CODE)
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    made = audit(repo, run(missing))
    assert (made.findings, made.imports[0].unplaced, made.complete) == ([], 1, True)
    assert made.notes[0].startswith("Not shown: 1 result of `Scan` (medium)")
    assert why in made.notes[0]


@pytest.mark.parametrize(
    ("own", "about", "expected"),
    [
        ({}, {}, ("medium", None)),
        ({"level": "error"}, rule("external/cwe/cwe-078"), ("high", 78)),
        ({}, rule("CWE-79: Cross-site Scripting", defaultConfiguration={"level": "note"}), ("low", 79)),
        ({"level": "note"}, {"properties": {"security-severity": "9.8"}}, ("critical", None)),
        ({"properties": {"security-severity": 4}}, {"properties": {"security-severity": "9.8"}}, ("medium", None)),
        ({"level": "note"}, {"properties": {"security-severity": "0.0"}}, ("low", None)),
        ({}, {"properties": {"security-severity": "High"}}, ("high", None)),
        ({"kind": "review", "taxa": [{"id": "22", "toolComponent": {"name": "CWE"}}]}, {}, ("info", 22)),
        ({}, {"relationships": [{"target": {"id": "918", "toolComponent": {"name": "CWE"}}}]}, ("medium", 918)),
    ],
)
def test_severity_and_weakness(make_repo, audit, own, about, expected):
    (found,) = audit(make_repo({"a.py": CODE}), run(result(**own), rules=[about | {"id": "R1"}])).findings
    assert (found.severity, found.cwe) == expected


def test_ruff_calls_everything_an_error_so_its_rule_decides(make_repo, audit):
    log = run(result(rule="F401", level="error"), result(rule="S608", level="error"), tool="ruff")
    found = [(each.rule, each.agent, each.severity) for each in audit(make_repo({"a.py": CODE}), log).findings]
    assert found == [("ruff/S608", "security", "medium"), ("ruff/F401", "pattern", "low")]


def test_codeql_has_rules_in_extensions_files_by_index_and_traces(make_repo, audit):
    def at(line):
        return {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": line}}}

    found = {
        "rule": {"index": 0, "toolComponent": {"index": 0}},
        "message": {"text": "This depends on a [user-provided value](1)."},
        "locations": [at(4)],
        "codeFlows": [{"threadFlows": [{"locations": [{"location": at(line)} for line in (1, 99, 4)]}]}],
    }
    tool = {"driver": {"name": "CodeQL"}, "extensions": [{"rules": [rule("external/cwe/cwe-089", id="py/sql")]}]}
    log = {"tool": tool, "artifacts": [{"location": {"uri": "a.py"}}], "results": [found]}
    (found,) = audit(make_repo({"a.py": CODE}), log).findings
    assert (found.rule, found.owasp) == ("codeql/py/sql", "A05:2025 Injection")
    assert (found.message, [step.line for step in found.trace]) == ("This depends on a user-provided value.", [1, 4])


def test_three_scanners_report_of_one_advisory_is_one_finding_on_the_packages_line(make_repo, audit):
    form = "Package: lodash\nInstalled Version: 4.17.20\nFixed Version: 4.17.21\nLink: x"
    trivy = run(result("package-lock.json", 1, "CVE-2021-23337", form), tool="Trivy")
    prose = "A high vulnerability in npm package: lodash, version 4.17.20 was found at: /package-lock.json"
    grype = run(result("/package-lock.json", 1, "CVE-2021-23337-lodash", prose), tool="Grype")
    made = audit(make_repo({"package-lock.json": LOCK}), osv(), trivy, grype, osv(advisory="CVE-2020-28500"))
    first = made.findings[0]
    assert (made.places, made.gate.failing) == (["package-lock.json:6"] * 2, 2)
    assert (first.tools, first.owasp) == (["osv-scanner", "Trivy", "Grype"], SUPPLY_CHAIN)
    assert first.message == "`lodash` 4.17.20 has CVE-2021-23337: Command injection."
    assert first.fix == "Upgrade it. Fixed in 4.17.21."


@pytest.mark.parametrize(
    ("path", "text", "package"),
    [
        ("requirements.txt", "# django\ndjango-stubs==4.2\nDjango[argon2]==4.2", "django@4.2"),
        ("requirements.txt", "a\nb\nTyping_Extensions>=1", "typing-extensions@4.2"),
        (
            "go.mod",
            "module a\nrequire golang.org/x/net/http2 v0.1.0\nrequire golang.org/x/net v0.1.0",
            "golang.org/x/net@0.1.0",
        ),
        ("go.mod", "module a\n\ngo 1.21", "stdlib@1.21.0"),
        ("pom.xml", "<dependency>\n<groupId>org.a</groupId>\n<artifactId>core</artifactId>", "org.a:core@2"),
        ("uv.lock", 'name = "a"\nversion = "1.0"\nname = "a"\nversion = "2.0"', "a@2.0"),
        ("yarn.lock", '"@a/b@^1.0.0":\n  version "1.0.5"\n"@a/b@^2.0.0":\n  version "2.0.5"', "@a/b@2.0.5"),
        ("large.lock", "x" * 2_000_001 + "\n\na 1.0", "a@1.0"),
    ],
    ids=lambda value: value[:20],
)
def test_the_line_that_names_a_package(make_repo, audit, path, text, package):
    repo = make_repo({path: text})
    assert audit(repo, osv(path, package)).places == [f"{path}:3"]
    assert audit(repo, osv(path, package), since=True).places == []


def trivy(uri, package="libssl3", version="3.0.11-1"):
    form = f"Package: {package}\nInstalled Version: {version}\nFixed Version: 9\nLink: x"
    found = result(uri, 1, "CVE-2024-0727", form, level="error", base="ROOTPATH")
    return run(found, tool="Trivy")


@pytest.mark.parametrize(
    ("uri", "place", "why"),
    [
        ("requirements.txt", "requirements.txt:2", "does not name it"),
        ("library/shop", "library/shop:1", "as in an image"),
        ("/var/lib/dpkg/status", "var/lib/dpkg/status:1", "as in an image"),
        ("../../../lib/a.jar", "lib/a.jar:1", "as in an image"),
        ("ignored.lock", "ignored.lock:1", "as in an image"),
    ],
)
def test_a_dependency_that_no_line_names_fails_the_gate(make_repo, audit, uri, place, why):
    repo = make_repo({"requirements.txt": b"\nrequests==2.25.0\n", ".gitignore": "*.lock", "ignored.lock": "libssl3"})
    made = audit(repo, trivy(uri))
    assert (made.places, made.gate.failing, made.notes) == ([place], 1, [])
    assert all("libssl3" in text and why in " ".join(text.split()) for text in map(made.render, FORMS))
    assert audit(repo, trivy(uri, version="3.0.12"), known=made.known).gate.failing == 0
    assert audit(repo, trivy(uri, "zlib"), known=made.known).gate.failing == 1
    assert audit(repo, run(tool="Trivy"), known=made.known).fixed == made.known


def test_an_advisory_in_an_unknown_wording_counts_too_but_not_another_projects(make_repo, audit):
    repo = make_repo({"api/a.py": CODE, "web/package-lock.json": LOCK})
    assert audit(repo, run(result("/usr/lib/x.so", 1, "CVE-2024-0727", level="error"))).gate.failing == 1
    assert audit(repo, osv("web/package-lock.json"), folder="api").findings == []


def test_since_takes_an_unnamed_package_for_old_only_under_an_unchanged_manifest(make_repo, audit):
    repo, logs = make_repo({"requirements.txt": "flask==3.0\n"}), (trivy("requirements.txt"), trivy("library/shop"))
    assert audit(repo, *logs, since=True).places == ["library/shop:1"]
    repo.write({"requirements.txt": "flask==3.0\nrequests==2.25.0\n"})
    assert audit(repo, *logs, since=True).places == ["library/shop:1", "requirements.txt:1"]


def test_suppressed_absent_passing_and_excluded_results_are_left_out(make_repo, audit):
    settings = '[audit]\nexclude = ["old/"]\n[[audit.overrides]]\nrules = ["scan/X*"]\nseverity = "off"'
    log = run(
        result(rule="A", suppressions=[{"kind": "inSource"}]),
        result(rule="B", baselineState="absent"),
        result(rule="C", kind="pass"),
        result(rule="D", suppressions=[{"kind": "external", "status": "rejected"}]),
        result(rule="E", suppressions=[]),
        result(rule="X1"),
        result("old/a.py"),
    )
    made = audit(make_repo({"a.py": CODE, "old/a.py": CODE, ".hybridflow.toml": settings}), log)
    assert ([each.rule for each in made.findings], made.silenced, made.notes) == (["scan/D", "scan/E"], 2, [])


def test_one_that_we_found_too_merges_into_ours(make_repo, audit, injection):
    repo = make_repo({"a.py": injection()})
    (ours,) = audit(repo).findings
    made = audit(repo, run(result(), rules=[rule("CWE-89")]))
    assert made.findings == [ours.model_copy(update={"tools": ["Scan"]})]
    assert "also found by Scan" in made.render("text")


def test_only_an_import_of_the_same_tool_calls_its_finding_fixed(make_repo, audit):
    repo = make_repo({"a.py": CODE})
    known = audit(repo, run(result())).known
    moved = audit(repo.write({"a.py": f"x = 1\n{CODE}"}), run(result(line=3)), known=known)
    assert (moved.findings, len(moved.remaining)) == ([], 1)
    notice = {"level": "error", "message": {"text": "syntax error"}, "locations": result()["locations"]}
    for runs in (
        [],
        [run(tool="Other")],
        [run(result(line=99))],
        [run(invocations=[{"executionSuccessful": False}])],
        [run(invocations=[{"executionSuccessful": True, "toolConfigurationNotifications": [notice]}])],
    ):
        made = audit(repo, *runs, known=known)
        assert (made.fixed, made.findings) == ([], [])
        assert made.known == known or not made.complete
    assert audit(repo, run(), known=known).fixed == known


def test_since_takes_an_unchanged_line_or_package_for_old(make_repo, audit):
    repo = make_repo({"api/a.py": CODE, "api/package-lock.json": LOCK})
    repo.git("mv", "api/a.py", "api/b.py")
    repo.write({"api/b.py": f"run(b)\n{CODE}run(c)\n", "api/new.py": CODE})
    log = run(*(result("b.py", line) for line in (1, 3, 5, 6)), result("new.py"))
    made = audit(repo, log, osv(), since=True, folder="api")
    assert (made.places, len(made.remaining), made.fixed) == (["b.py:1", "b.py:6", "new.py:2"], 3, [])
    repo.write({"api/package-lock.json": LOCK.replace("4.17.20", "4.17.2")})
    assert audit(repo, osv(package="lodash@4.17.2"), since=True, folder="api").places == ["package-lock.json:6"]


@pytest.mark.parametrize("failure", [{"invocations": [{"executionSuccessful": False}]}, {"results": None}])
def test_a_scanner_that_failed_does_not_look_clean(make_repo, audit, failure):
    made = audit(make_repo({"a.py": CODE}), run() | failure)
    text = made.render("text")
    assert (made.complete, "Incomplete: Scan failed" in text, "gate passes" in text) == (False, True, False)
    assert "results" not in json.loads(made.render("sarif"))["runs"][-1]


@pytest.mark.parametrize(
    ("tool", "about"),
    [
        ("Bandit", rule("external/cwe/cwe-259", id="B105", name="hardcoded_password_string")),
        ("gitleaks", rule(id="generic-api-key", shortDescription={"text": "Detected a key"})),
        ("Trivy", rule("secret", id="pat", fullDescription={"text": "hunter2"}, help={"text": "Match: hunter2"})),
        ("ruff", rule(id="S105")),
    ],
)
def test_a_secrets_value_reaches_no_report(make_repo, audit, tool, about):
    repo = make_repo({"a.py": "import os\nPASSWORD = 'hunter2'\nrun(a)\n"})
    secret = run(result(rule=about["id"], text="Possible hardcoded password: 'hunter2'"), tool=tool, rules=[about])
    made = audit(repo, secret, run(result(), result(line=3)))
    assert sorted(each.quote for each in made.findings) == ["PASSWORD =", "PASSWORD =", "run(a)"]
    assert "hunter2" not in "".join(map(made.render, FORMS)) + str(made.known)


VALUE = "Hn4Tq9Wz2Lm7Xc5Vb8Rk"
CALL = f'get(url, verify=False, headers={{"api_key": "{VALUE}"}})'


@pytest.mark.parametrize(
    ("tool", "found"),
    [
        ("Bandit", result(rule="B501", snippet=f"{CALL}\n")),
        ("Semgrep OSS", result(snippet=CALL, text=f"Sends {VALUE}", fixes=[{"description": {"text": VALUE[:14]}}])),
        ("gitleaks", result(snippet=VALUE)),
        ("gitleaks", result(snippet="REDACTED")),
        ("gitleaks", result(".env", 1, snippet=VALUE)),
    ],
)
def test_a_result_on_a_line_with_a_secret_is_kept_without_the_secret(make_repo, audit, tool, found):
    repo = make_repo({"a.py": f"import os\n{CALL}\n", ".env": f"UNTELLING={VALUE}\n"})
    notice = {"level": "error", "message": {"text": f"Stopped at {VALUE}"}, "locations": result()["locations"]}
    log = run(found, tool=tool, invocations=[{"toolExecutionNotifications": [notice]}])
    made = audit(repo, log)
    (imported,) = (finding for finding in made.findings if finding.tools)
    assert imported.quote in (repo.root / imported.path).read_text()
    assert VALUE[:6] not in "".join(map(made.render, FORMS)) + str(made.known)
    assert [finding for finding in audit(repo, log, since=True).findings if not finding.sources] == []


def test_a_secret_that_was_replaced_since_the_scan_is_a_changed_line(make_repo, audit):
    repo = make_repo({"a.py": f"import os\n{CALL.replace(VALUE, VALUE[::-1])}\n"})
    made = audit(repo, run(result(snippet=CALL, text=f"Sends {VALUE}")))
    assert (made.imports[0].unplaced, VALUE in made.render("json")) == (1, False)


@given(
    st.sampled_from(
        ["{}", "{}==", "KEY={}", "key: {}", '"key": "{}",', "'{}',", "ENV KEY {}", "<key>{}</key>", "// was {}",
         "log_in(user, password='{}')", "machine a password {} # b: c", "curl -u a:{} x", "https://{}@a", "a['k'] = b'{}'"]
    ),
    st.text("abcXYZ019-_", min_size=6, max_size=40).map("Q7".__add__),
)  # fmt: skip
def test_a_cut_quote_stands_on_its_line_and_lacks_the_value(template, value):
    cut = before_value(template.format(value), "")
    assert (bool(cut), template.format(value).startswith(cut), "Q7" in cut) == (True, True, False)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([], {"a.py": ("", "9.5"), "b.py": ("", "9.5")}),
        (["*.py"], {"a.py": ("", "2.0"), "b.py": ("", "2.0")}),
        (["a.py"], {"a.py": ("/low", "2.0"), "b.py": ("", "9.5")}),
    ],
)
def test_sarif_scores_each_result_by_its_own_severity(make_repo, audit, injection, paths, expected):
    settings = f'[[audit.overrides]]\npaths = {json.dumps(paths)}\nseverity = "low"' if paths else ""
    repo = make_repo({"a.py": injection(), "b.py": injection(), ".hybridflow.toml": settings})
    log = run(result("a.py", 1), result("b.py", 1), rules=[{"id": "R1", "properties": {"security-severity": "9.8"}}])
    runs = json.loads(audit(repo, log).render("sarif"))["runs"]
    for written, rule_id in zip(runs, ("sql-injection", "scan/R1"), strict=True):
        scores = {}
        for found in written["results"]:
            described = written["tool"]["driver"]["rules"][found["ruleIndex"]]
            assert (described["id"], described["defaultConfiguration"]["level"]) == (found["ruleId"], found["level"])
            path = found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            scores[path] = (found["ruleId"].removeprefix(rule_id), described["properties"]["security-severity"])
        assert scores == expected


def test_their_words_stay_text(make_repo, audit):
    words = "<img src=x> [a](http://b) \x1b[2J \ud800"
    made = audit(make_repo({"a.py": CODE}), run(result(rule=words, text=words), result(words), tool=words))
    assert ("<img" in made.render("html"), "\x1b" in made.render("text") + made.render("markdown")) == (False, False)
    assert all(made.render(form).encode() for form in FORMS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no file"),
        (b"", "is empty"),
        (b"\x00\x01\x02\x03", "not text"),
        (b'{"runs": [', "not valid JSON"),
        (b"[]", "is not SARIF"),
        (b'{"results": []}', "is not SARIF"),
        (b'{"version": "1.0.0", "runs": []}', "version as '1.0.0'"),
        (b'{"version": "2.1.0", "runs": []}', "holds no run"),
        (b'{"version": "2.1.0", "runs": [{}]}', r"runs\[0\].tool.driver.name is missing"),
    ],
)
def test_a_bad_file_is_bad_input(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "x.sarif").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_runs(tmp_path / "x.sarif")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_any_usual_encoding_reads_alike(tmp_path, encoding):
    text = json.dumps({"version": "2.1.0", "runs": [run(result(text="Café"))]}, indent=1, ensure_ascii=False)
    (tmp_path / "x.sarif").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_runs(tmp_path / "x.sarif")[0].results[0].message == "Café"


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


ODD = st.sampled_from(
    ["", "/", "..", "%00", "%ff", "file://", "x" * 5000, "{9}", "nan", "1e999", "A", "\ud800", 10**30]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | st.text(max_size=8) | ODD,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "uri", "id"]), inner),
    max_leaves=3,
)


def test_a_damaged_log_is_bad_input_or_gives_only_true_quotes(make_repo, audit):
    repo = make_repo({"a.py": CODE, "package-lock.json": LOCK})
    found = result(base="A", snippet="run(a)", level="error", ruleIndex=0, suppressions=[{"status": "rejected"}])
    bases = {"A": {"uri": "file:///ci/", "uriBaseId": "A"}}
    whole = [osv(), run(found, rules=[rule("CWE-798")], originalUriBaseIds=bases), run(result())]

    @settings(max_examples=150)
    @given(st.lists(st.tuples(st.integers(0, 999), JSON), min_size=1, max_size=4))
    def check(changes):
        runs = copy.deepcopy(whole)
        for at, value in changes:
            holder, key = (every := list(slots(runs)))[at % len(every)]
            holder[key] = copy.deepcopy(value)
        try:
            made = audit(repo, *runs)
        except InputError:
            return
        for each in made.findings:
            assert each.quote.strip()
            if "outside the audited files" not in each.message:
                assert each.quote in (repo.root / each.path).read_text().split("\n")[each.line - 1]
        assert all(made.render(form).encode() for form in FORMS[:4])

    check()
