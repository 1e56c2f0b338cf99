"""Pattern's check of a plan. Plan names a new file after one sibling, and this holds the name against them all."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...config.wording import code
from ..core.agent import Objection
from ..core.file_groups import file_ending
from ..core.request import Request
from ..core.results import Report, Step
from .advice import USUAL_SHARE, USUAL_SUPPORT
from .letter_case import case_of, respelled

# A migration's number or date comes before the words that have a case.
_NAME = re.compile(r"(?P<number>[\d_-]*)(?P<words>[^.]*)(?P<suffixes>.*)", re.DOTALL)
_EXAMPLES = 3


class _Habit(NamedTuple):
    way: str
    following: list[str]
    total: int


def check_new_files(step: Step, report: Report, request: Request, codebase: Codebase) -> Objection | None:
    renamed: dict[str, str] = {}
    habits: list[_Habit] = []
    for path in step.new_paths:
        better, broken = _as_its_siblings(path, codebase)
        if broken and better not in codebase.files:
            renamed[path] = better
            habits += broken
    if not habits:
        return None
    way, following, total = habits[0]
    firsts = ((path, codebase.outline(path).symbols[:1]) for path in following[:_EXAMPLES])
    examples = [codebase.evidence(path, symbol.line) for path, first in firsts for symbol in first]
    old, new = next(iter(renamed.items()))
    return Objection(
        outcome=f"name it {code(new)}",
        reason=f"{len(following)} of the {total} files beside {code(old)} are named {code(way)}, so it is {code(new)}.",
        evidence=examples,
        replacement=step.model_copy(update={"new_paths": [renamed.get(path, path) for path in step.new_paths]}),
    )


def _as_its_siblings(path: str, codebase: Codebase) -> tuple[str, list[_Habit]]:
    """The path as the folder's habits would have it, and the habits that it broke."""
    folder, suffix = posixpath.dirname(path), posixpath.splitext(path)[1]
    siblings = [
        other
        for other in codebase.paths(role_of(path))
        if posixpath.dirname(other) == folder and other.endswith(suffix) and codebase.text(other).strip()
    ]
    broken: list[_Habit] = []
    ending = _habit(siblings, file_ending, len(siblings))
    if ending and not path.lower().endswith(ending.way.lstrip("*_.-").lower()):
        path = path.removesuffix(suffix) + ending.way.lstrip("*")
        broken.append(ending)
    case = _habit(siblings, _case, sum(bool(_case(other)) for other in siblings))
    if case and _case(path) not in ("", case.way):
        number, name, suffixes = _parts(path)
        path = posixpath.join(folder, number + respelled(name, case.way) + suffixes)
        broken.append(case)
    return path, broken


def _habit(paths: list[str], way_of: Callable[[str], str], total: int) -> _Habit | None:
    ways = [way for way in map(way_of, paths) if way]
    for way, count in Counter(ways).most_common(1):
        if count >= max(USUAL_SUPPORT, USUAL_SHARE * total):
            return _Habit(way, [path for path in paths if way_of(path) == way], total)
    return None


def _case(path: str) -> str:
    return case_of(_parts(path)[1])


def _parts(path: str) -> tuple[str, ...]:
    match = _NAME.match(posixpath.basename(path))
    return match.groups() if match else ("", path, "")
