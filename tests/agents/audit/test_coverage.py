"""An audit says what it was blind to."""

import json

from hybridflow.agents.audit.composing import Tally
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.registry import AUDITORS
from hybridflow.agents.security.knowledge import knowledge
from hybridflow.codebase.files.families import SUFFIXES, unchecked_language
from hybridflow.codebase.libraries.loading import Packs
from hybridflow.reports.audit import audit_outline
from hybridflow.reports.sarif import to_sarif
from hybridflow.reports.terminal import to_text
from hybridflow.routing.workspace import Workspace

PYTHON = {f"app/part{number}.py": "x = 1\n" for number in range(9)}


def audit(repo, agents=AUDITORS):
    workspace = Workspace.open(repo.root)
    codebase, chosen = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, chosen, True)
    scans = [scan(agent, codebase, scope.paths, chosen) for agent in agents]
    return Tally(codebase, scope, scans).audit(fail_on="high")


def text(result):
    return " ".join(to_text(audit_outline(result)).split())


def unread(result):
    return {gap.language: gap.files for gap in result.coverage.unread}


def test_a_large_gap_is_in_the_first_line_and_qualifies_the_gate(make_repo):
    result = audit(make_repo({"app/a.rb": "1", "app/b.rb": "1", "app/c.js": "1", "spec/a_spec.rb": "1"}))
    assert result.summary == "No findings in 1 file. 2 Ruby files were not analysed."
    assert "The gate passes: no finding at high or above in what was analysed." in text(result)
    notices = json.loads(to_sarif(result))["runs"][0]["invocations"][0]["toolExecutionNotifications"]
    assert [notice["message"]["text"] for notice in notices] == ["2 Ruby files were not analysed."]
    assert result.complete


def test_a_small_gap_is_in_the_footer(make_repo):
    result = audit(make_repo(PYTHON | {"deploy.sh": "true\n"}))
    assert result.summary == "No findings in 9 files."
    assert "1 shell file was not analysed." in text(result)


def test_notebooks_are_counted_however_large(make_repo):
    files = {"app.py": "x = 1\n", "small.ipynb": "{}", "plots.ipynb": json.dumps({"png": "a" * 3_000_000})}
    assert unread(audit(make_repo(files))) == {"notebook": 2}


def test_what_the_settings_exclude_is_no_gap(make_repo):
    files = {"app.py": "x = 1\n", "ios/App.swift": "1", ".hybridflow.toml": '[audit]\nexclude = ["ios/"]'}
    assert unread(audit(make_repo(files))) == {}


def test_a_parsed_language_without_rules_is_a_gap_only_when_faults_are_looked_for(make_repo):
    repo = make_repo({"src/main.rs": "fn main() {}\n"})
    assert (unread(audit(repo)), unread(audit(repo, ["pattern"]))) == ({"Rust": 1}, {})


def test_the_languages_that_count_as_checked_are_those_with_rules():
    traced = {family for family in SUFFIXES if knowledge(Packs(), family).is_traced}
    assert {family for family, own in SUFFIXES.items() if not unchecked_language(own[0])} == traced


def test_an_unknown_framework_is_named_and_leads_when_no_route_was_found(make_repo):
    repo = make_repo(PYTHON | {"requirements.txt": "pyramid==2.0\npeewee==3.17\nflask==3.1\n"})
    result = audit(repo)
    assert result.coverage.unknown_frameworks == ["Pyramid", "Peewee"]
    assert "does not know Pyramid and Peewee" in result.summary
    result = audit(repo.write({"app/views.py": '@app.get("/a")\ndef a():\n    pass\n'}))
    assert ("Pyramid" in result.summary, "Pyramid" in text(result)) == (False, True)
    repo.write({".hybridflow/libraries/ours.toml": 'language = "python"\npackages = ["peewee"]'})
    assert audit(repo).coverage.unknown_frameworks == ["Pyramid"]


def test_routes_without_a_handler_are_counted(make_repo):
    routes = 'app.get("/a", (req, res) => res.end());\napp.get("/b", elsewhere.handler);\n'
    result = audit(make_repo({"server.js": routes}))
    assert (result.coverage.entry_points, result.coverage.unresolved_entry_points) == (2, 1)
    assert "No handler was found for 1 of 2 routes." in text(result)
