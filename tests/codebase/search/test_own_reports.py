from datetime import UTC, datetime

import pytest

from hybridflow.agents.audit.baseline import write_baseline
from hybridflow.agents.audit.results import Audit, Coverage
from hybridflow.agents.core.brief import compose
from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.results import AgentRun
from hybridflow.codebase.files.own_reports import is_own_report
from hybridflow.codebase.search.matches import search
from hybridflow.reports.audit import audit_outline
from hybridflow.reports.brief import brief_outline
from hybridflow.reports.html import to_html
from hybridflow.reports.markdown import to_markdown
from hybridflow.reports.sarif import to_sarif
from hybridflow.routing.overrides import Overrides
from hybridflow.routing.router import choose_route
from hybridflow.routing.workspace import Workspace

PROMPT = "Where are invoices exported?"


def test_search_leaves_out_what_hybridflow_wrote(make_repo):
    repo = make_repo({"billing.py": "def export_invoices():\n    return 1\n"})
    workspace = Workspace.open(repo.root)
    route = choose_route(PROMPT, workspace, Overrides())
    brief = compose(PROMPT, route, find_focus(PROMPT, workspace.codebase), workspace.codebase, {})
    audit = Audit(
        repository="invoices",
        branch="main",
        commit=None,
        at=datetime.now(UTC),
        summary="Invoices are exported.",
        complete=True,
        agents=[AgentRun(name="security", status="ok", seconds=0)],
        findings=[],
        silenced=0,
        files=Coverage(analysed=1, reused=0, skipped=[], left_out={}),
    )
    written = [
        brief.model_dump_json(indent=2),
        to_markdown(brief_outline(brief)),
        to_markdown(brief_outline(brief, verbose=True)),
        audit.model_dump_json(),
        to_markdown(audit_outline(audit)),
        to_sarif(audit),
        to_html(audit),
    ]
    write_baseline(repo.root / "invoices.json", [])
    repo.commit("Export invoices", {f"invoices/export-{at}.txt": text for at, text in enumerate(written)})
    assert [match.path for match in search(repo.codebase(), PROMPT, 20)] == ["billing.py"]


@pytest.mark.parametrize(
    "text",
    [
        '{"schema": 1, "repository": "shop", "agents": []}',
        '{"$schema": "sarif", "runs": [{"tool": {"driver": {"name": "other"}}}]}',
        "<!doctype html><p>We run hybridflow audit of the shop.</p>",
        "**Notes**\n\n---\n\n```\nRead as: locate. Simple path, score 1.\n```\n",
        'KIND = {"schema": 1, "kind": "hybridflow-baseline"}',
    ],
)
def test_a_file_that_only_resembles_a_report_is_kept(text):
    assert not is_own_report(text)
