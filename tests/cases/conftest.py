"""A test marked `@pytest.mark.cases("folder")` runs once for each case in that folder, or file, given as `case`."""

from pathlib import Path

import pytest

from .casefile import read_cases

CASES = Path(__file__).parent


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("cases"):
        cases = [case for name in marker.args for source in _sources(CASES / name) for case in read_cases(source)]
        metafunc.parametrize("case", cases, ids=_case_id)


def _sources(place):
    sources = [place] if place.is_file() else sorted(place.rglob("*.md"))
    if not sources:
        raise pytest.UsageError(f"{place} holds no Markdown")
    return sources


def _case_id(case):
    return f"{case.source.relative_to(CASES).as_posix()}::{' / '.join(case.titles)}"


@pytest.fixture
def codebase_of(make_repo):
    """Writes the files of a case, all of which must parse."""

    def write(case):
        # As bytes, which `Repo.write` neither dedents nor strips of leading blank lines.
        codebase = make_repo({path: text.encode() for path, text in case.files.items()}, git=False).codebase()
        paths = [*codebase.paths("source"), *codebase.paths("test")]
        codebase.prepare_facts(paths)
        for path in paths:
            assert codebase.facts(path).parsed, f"{case.where(path, 1)}: {path} does not parse"
        return codebase

    return write
