"""Settings that production does not use."""

import re

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of

_PATH = re.compile(
    r"(?i)(^|[/_.-])(dev|development|local|ci|(quick|run)?test(s|ing)?|debug|demo(?!gra|cra)[a-z]*|sample)([/_.-]|$)"
)
_CLASS = re.compile(r"^(Test(ing)?|Dev(elopment)?|Local|Debug)(Config(uration)?|Settings)?$")


def is_for_development(codebase: Codebase, path: str, line: int) -> bool:
    """By the name of its file, its folder or its class."""
    symbols = codebase.facts(path).symbols if family_of(path) else ()
    return bool(_PATH.search(path)) or any(
        _CLASS.match(symbol.name) and symbol.line <= line <= symbol.end for symbol in symbols
    )
