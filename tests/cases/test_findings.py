"""Each agent gives the findings that its folder of cases expects, and no others."""

from dataclasses import replace
from pathlib import Path

import pytest

from hybridflow.agents import performance
from hybridflow.agents.pattern import departures
from hybridflow.agents.security import access, rules

from .casefile import read_cases
from .findings import expected_findings, mismatches


@pytest.fixture
def check(codebase_of):
    def run(agent, case):
        if problems := mismatches(agent, case, codebase_of(case)):
            pytest.fail("\n".join(problems), pytrace=False)

    return run


@pytest.mark.cases("security")
def test_security(check, case):
    check("security", case)


@pytest.mark.cases("performance")
def test_performance(check, case):
    check("performance", case)


@pytest.mark.cases("pattern")
def test_pattern(check, case):
    check("pattern", case)


@pytest.mark.cases("performance/django-templates.md")
def test_templates_with_windows_line_endings(check, case):
    pages = {path: text.replace("\n", "\r\n") for path, text in case.files.items() if path.endswith(".html")}
    check("performance", replace(case, files=case.files | pages))


@pytest.mark.parametrize(
    ("agent", "own_rules"),
    [("security", (*rules.RULES, *access.RULES)), ("performance", performance.RULES), ("pattern", departures.RULES)],
    ids=["security", "performance", "pattern"],
)
def test_every_rule_has_a_case(agent, own_rules):
    cases = [case for source in Path(__file__).with_name(agent).rglob("*.md") for case in read_cases(source)]
    tested = {expectation.text for case in cases for expectation in expected_findings(case)}
    assert {rule.id for rule in own_rules} - tested == set()
