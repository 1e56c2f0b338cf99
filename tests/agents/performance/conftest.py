import pytest

from hybridflow.agents.core.results import CONFIDENT
from hybridflow.agents.performance import examine


@pytest.fixture
def found(make_repo):
    """The findings that are shown by default, each checked against the files."""

    def run(files, *, doubtful=False):
        codebase = make_repo(files, git=False).codebase()
        findings = examine(codebase, codebase.paths("source")).findings
        assert all(codebase.confirms(step) for each in findings for step in (each.evidence, *each.trace))
        return [each for each in findings if doubtful or each.confidence >= CONFIDENT]

    return run
