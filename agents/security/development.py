"""Code that production does not use, and code that is not the repository's own."""

import re

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of

_PATH = re.compile(
    r"(?i)(^|[/_.-])(dev|development|local(host)?|ci|travis|(quick|run)?test(s|ing|er)?|debug|demo(?!gra|cra)[a-z]*|sample"
    r"|fake|dummy|seed(s|ers?)?)([/_.-]|$)"
)
_CLASS = re.compile(r"^(Test(ing)?|Dev(elopment)?|Local|Debug)(Config(uration)?|Settings)?$")
_FOR_TESTS = re.compile(r"(?i)(^|/)(testing|e2e|mocks?|fixtures?)[/.]")
_PATCHED = re.compile(r"^(overrides|patches)/")
_ASSET = re.compile(r"(^|/)(static|public|assets)/.*\.[cm]?js$")
_LINES_OF_A_BUNDLE = 5000


def is_for_tests(path: str) -> bool:
    """Whether source code is there to support tests, as a route that resets the database is."""
    return _FOR_TESTS.search(path) is not None


def is_copied_library(codebase: Codebase, path: str) -> bool:
    """A library's file that was patched, or a bundle that stands among the assets."""
    return bool(_PATCHED.match(path) or (_ASSET.search(path) and len(codebase.lines(path)) > _LINES_OF_A_BUNDLE))


def is_for_development(codebase: Codebase, path: str, line: int) -> bool:
    """By the name of its file, its folder or its class."""
    symbols = codebase.facts(path).symbols if family_of(path) else ()
    return bool(_PATH.search(path)) or any(
        _CLASS.match(symbol.name) and symbol.line <= line <= symbol.end for symbol in symbols
    )
