"""Each agent gives the findings that its folder of cases expects, and no others."""

import pytest

from .findings import mismatches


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
