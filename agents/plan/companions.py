"""Steps for what goes with a change: more code, the files that history ties to it, texts, and tests."""

from collections import defaultdict
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.roles import Role, role_of
from ...codebase.search.forecast import Forecast
from ...codebase.search.matches import Match
from ...codebase.search.signals.scale import PRODUCT
from ...config.wording import code, listed
from ..core.focus import Focus
from ..core.results import Step, paths_of
from . import testing
from .changes import places, targets
from .history import habit

_PATHS, _CORE_FILES, _TESTS, _NAMES_EACH = 10, 4, 4, 2
# Chances of being changed, by the forecast.
_PROBABLE, _LIKELY, _PLAUSIBLE, _POSSIBLE = 0.4, 0.2, 0.08, 0.02
_TEXTS: tuple[Role, ...] = ("docs", "config", "translation")


def companions(planned: list[Step], focus: Focus, forecast: Forecast, codebase: Codebase) -> list[Step]:
    """The forecast's other files. Beside a sibling's way, only a habit or a test is worth a step."""
    paths, matches = paths_of(planned), {match.path: match for match in focus.matches}
    core, is_code = paths[:_CORE_FILES], any(role_of(path) in PRODUCT for path in paths[:1])
    further, habits, texts = list[Match](), list[str](), list[str]()
    tests = [path for path in paths if role_of(path) == "test"]
    for path, chance in forecast.chances().items():
        role, size = role_of(path), len({*paths, *tests}) + len(further) + len(habits) + len(texts)
        if chance < (_PROBABLE if size >= _PATHS else _POSSIBLE):
            break
        if path in paths:
            continue
        if role == "test":
            tests += [path] if (len(tests) < _TESTS and is_code) or chance >= _LIKELY else []
        elif role in PRODUCT and path in matches:
            # The brief offers the others as reading.
            is_close = chance >= _PLAUSIBLE or matches[path].score >= _PLAUSIBLE / 2
            further += [matches[path]] if is_close and not focus.way else []
        elif chance >= _least(role, focus) and habit(codebase.history, path, core):
            habits.append(path)
        elif chance >= _PLAUSIBLE and role in _TEXTS and not focus.way:
            texts.append(path)
    steps = [*_further(further, codebase), *_usual(habits, core, codebase)]
    if texts:
        steps.append(Step(action="See whether the documentation or the configuration has to follow.", paths=texts))
    ties = {path: next((link for link in forecast.links.get(path, ()) if link.source == path), None) for path in tests}
    likely = {path: codebase.evidence(path, link.line) if link else None for path, link in ties.items()}
    if likely or is_code:
        steps += testing.tests(focus, [*planned, *steps], {} if focus.way and focus.tests else likely, codebase)
    return steps


def _least(role: Role, focus: Focus) -> float:
    """Lock files change with everything now and then."""
    return _PROBABLE if role in ("generated", "other") else _LIKELY if focus.way else _PLAUSIBLE


def _further(matches: list[Match], codebase: Codebase) -> Iterator[Step]:
    if matches:
        named = ([symbol.qualified for symbol in targets(match)[:_NAMES_EACH]] or [match.path] for match in matches)
        names = [code(name) for own in named for name in own]
        yield Step(
            action=f"See whether the change also reaches {listed(names, len(names))}.",
            paths=[match.path for match in matches],
            evidence=[place for match in matches for place in places(match, codebase)[:_NAMES_EACH]],
        )


def _usual(paths: list[str], core: list[str], codebase: Codebase) -> Iterator[Step]:
    by_partner: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if often := habit(codebase.history, path, core):
            by_partner[often[0]][path] = often[1]
    for partner, counts in by_partner.items():
        shown = listed((f"{code(path)} ({count})" for path, count in counts.items()), len(counts))
        yield Step(action=f"Check what has often changed with {code(partner)}: {shown}.", paths=list(counts))
