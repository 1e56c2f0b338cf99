import pytest

from hybridflow.agents.core.checking import check
from hybridflow.agents.core.consensus import reach_consensus
from hybridflow.agents.core.findings import merged
from hybridflow.agents.core.results import Position, Report, Stance, Step
from hybridflow.codebase.files.evidence import Evidence

HERE = Evidence(path="shop/db.py", line=1, quote="import sqlite3")


def voice(agent, *choices, topic="data access", basis=None, findings=()):
    positions = [Position(agent=agent, choice=choice, evidence=[HERE], reason="") for choice in choices]
    return agent, Report(stances=[Stance(topic=topic, basis=basis or agent, positions=positions, findings=findings)])


@pytest.mark.parametrize(
    ("voices", "expected"),
    [
        ([voice("explore", "a"), voice("pattern", "a")], [("agreed", "a")]),
        ([voice("explore", "b", "a"), voice("pattern", "a")], [("agreed", "a")]),
        ([voice("explore", "a"), voice("pattern", "b")], [("unresolved", None)]),
        ([voice("explore", "a"), voice("pattern", "a"), voice("plan", "b")], [("resolved", "a")]),
        ([voice("explore", "a"), voice("pattern", "a"), voice("security", "b", findings=["1"])], [("resolved", "b")]),
        ([voice("explore", "a"), voice("performance", "b", findings=["1"])], [("unresolved", None)]),
        ([voice("explore", "a"), voice("pattern")], []),
        ([voice("explore", "a", basis="search"), voice("plan", "a", basis="search")], []),
    ],
)
def test_decisions(voices, expected):
    decisions = reach_consensus(5, dict(voices)).decisions
    assert [(each.status, each.recommendation) for each in decisions] == expected
    assert all(len(each.positions) == len(voices) for each in decisions)


@pytest.mark.parametrize(
    "forgery", [{"path": "shop/invented.py"}, {"line": 1}, {"line": 999}, {"quote": "drop table"}, {"quote": ""}]
)
def test_a_claim_that_the_files_do_not_bear_out_is_dropped_and_has_no_vote(shop, forgery):
    report = shop.analyse("security", "Paginate the customer search")
    assert check(report, shop.codebase()) == (report, 0)
    report.findings = [finding.model_copy(update=forgery) for finding in report.findings]
    checked, dropped = check(report, shop.codebase())
    assert (checked.findings, checked.stances, dropped) == ([], [], 4)


def test_a_step_may_name_neither_a_missing_file_nor_an_existing_one_as_new(shop):
    plan = [Step(action="", paths=["nowhere.py"]), Step(action="", paths=[], new_paths=["shop/db.py"])]
    assert check(Report(plan=plan), shop.codebase()) == (Report(), 2)


def test_duplicate_findings_merge_and_keep_their_sources(shop):
    first = shop.analyse("security", "Paginate the customer search").findings[0]
    echo = first.model_copy(update={"agent": "pattern", "sources": ["pattern"], "severity": "low"})
    assert [(each.severity, each.sources) for each in merged([echo, first])] == [("critical", ["security", "pattern"])]
