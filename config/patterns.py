"""Patterns of paths, as in `.gitignore`."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These cannot be wrong, so they need not be compiled to find out.
_PLAIN = re.compile(r"!?[.*?/-]*\w(?:[\w.*?/-]|\[[A-Za-z]+\])*|[.*?/-]*\[[A-Za-z]+\][\w.*?/-]*")


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _spec(patterns).match_file(path)


def among(patterns: tuple[str, ...], paths: list[str]) -> list[str]:
    return list(_spec(patterns).match_files(paths)) if patterns else []


def checked(pattern: str) -> str:
    if _PLAIN.fullmatch(pattern):
        return pattern
    try:
        _spec((pattern,))
    except (re.error, ValueError) as error:
        raise ValueError("this is not a pattern that .gitignore would take") from error
    return pattern


@cache
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Most runs have no patterns, and need not wait for it.

    return GitIgnoreSpec.from_lines(patterns)
