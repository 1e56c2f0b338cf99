"""Findings with one cause are shown as one, and remembered one by one."""

import json
from dataclasses import replace

import pytest

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.reports.audit import audit_markdown
from hybridflow.reports.sarif import to_sarif
from hybridflow.routing.workspace import Workspace


def tally_of(repo):
    """All that Security finds is given one cause."""
    workspace = Workspace.open(repo.root)
    codebase, chosen = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, chosen, True)
    found = scan("security", codebase, scope.paths, chosen)
    alike = [finding.model_copy(update={"cause": "one"}) for finding in found.reported]
    return Tally(codebase, scope, [replace(found, reported=alike)])


def places(finding):
    return [place.path for place in (finding, *finding.other_places)]


@pytest.fixture
def repo(make_repo, injection):
    return make_repo({f"{name}.py": injection(name, name) for name in "ab"})


def test_one_finding_lists_the_other_places_in_every_format(repo):
    audit = tally_of(repo).audit(fail_on="high")
    assert (list(map(places, audit.findings)), audit.gate.failing) == ([["a.py", "b.py"]], 1)
    assert "The same cause shows at `b.py:2`." in audit_markdown(audit)
    (result,) = json.loads(to_sarif(audit))["runs"][0]["results"]
    assert [place["physicalLocation"]["artifactLocation"]["uri"] for place in result["relatedLocations"]] == ["b.py"]


def test_a_new_place_of_a_known_cause_is_new_and_a_mended_one_is_fixed(repo, injection):
    known = tally_of(repo).to_remember()
    repo.write({"a.py": "", "c.py": injection("c", "c")})
    audit = tally_of(repo).audit([Earlier(Comparison(kind="baseline", against="then"), known)])
    assert (list(map(places, audit.findings)), list(map(places, audit.remaining))) == ([["c.py"]], [["b.py"]])
    assert [fixed.path for fixed in audit.fixed] == ["a.py"]


def test_another_rule_is_another_finding(repo):
    repo.write({"c.py": "import os\ndef run(request):\n    os.system(request.GET['a'])\n"})
    assert sorted(map(places, tally_of(repo).audit().findings)) == [["a.py", "b.py"], ["c.py"]]
