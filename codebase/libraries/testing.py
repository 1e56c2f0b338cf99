"""How tests are declared and written with a language's libraries."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..syntax.text_forms import NEVER, text_forms
from .format.testing import Style
from .format.texts import expanded, expression
from .loading import Packs

# By a style's label, its regular expressions. Each is looked for alone, which is many times quicker than all at once.
Styles = dict[str, list[str]]


class TestIdioms(NamedTuple):
    assertions: Styles
    forms: Styles
    # Matches the start of a chain that declares a test.
    case: re.Pattern[str]
    # Finds a line that does.
    case_line: re.Pattern[str]
    # Overrides the hook that prepares each test, with its body, and calls the base's version. The group is its name.
    set_up: str
    base_set_up: str


@lru_cache(maxsize=50)
def idioms_of(packs: Packs, family: str) -> TestIdioms:
    sections, language = [pack.testing for pack in packs.of(family)], text_forms(family)
    cases = _one_of(expanded(name for own in sections for name in own.cases))
    set_up = _one_of(expanded(name for own in sections for name in own.set_up))
    return TestIdioms(
        _styles([style for own in sections for style in own.assertions], language.assert_statement, r"\s"),
        {label: [pattern] for label, pattern in language.test_forms}
        | _styles([style for own in sections for style in own.forms], NEVER, ""),
        re.compile(rf"{cases}\b"),
        re.compile(rf"\b(?:def|func|function|fn|void) test|\b{cases}\(|@{cases}"),
        language.method.replace("NAME", set_up),
        language.base_call.replace("NAME", set_up),
    )


def _one_of(names: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, names))})" if names else NEVER


def _styles(styles: list[Style], statement: str, after: str) -> Styles:
    found: Styles = {}
    for style in styles:
        before = r"\s\s" if style.starts_line else after
        patterns = found.setdefault(style.label, [])
        patterns += [expression(marker, before) for marker in expanded(style.text)]
        patterns += [statement] if style.statement else []
    return found
