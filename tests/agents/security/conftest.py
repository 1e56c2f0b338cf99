import pytest

from hybridflow.agents.core.results import CONFIDENT
from hybridflow.agents.security import examine


@pytest.fixture
def examined(make_repo):
    count = iter(range(1000))

    def run(files):
        codebase = make_repo(files, name=f"repo{next(count)}", git=False).codebase()
        paths = codebase.paths("source")
        assert all(codebase.facts(path).parsed for path in paths)
        result = examine(codebase, paths)
        assert all(codebase.confirms(place) for each in result.findings for place in (each.evidence, *each.trace))
        return result

    return run


@pytest.fixture
def found(examined):
    """The findings that are shown without being asked for."""
    return lambda files: [each for each in examined(files).findings if each.confidence >= CONFIDENT]
