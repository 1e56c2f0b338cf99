"""Steps for what goes with a change: linked code and pages, documentation, and files that history ties to it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from ...codebase.codebase import Codebase
from ...codebase.files.roles import is_changelog, role_of
from ...codebase.search.graph import Link
from ...codebase.search.matches import Match, explain
from ...codebase.search.ranking import Ranking
from ...codebase.search.signals.scale import PRODUCT
from ...config.wording import code, listed
from ..core.results import Step
from .changes import places, targets
from .forecast import Forecast
from .history import habit

_NAMED = 3

# A link to or from a file that is changed, commits in common with one, words of the task, or only history at large.
Tie = Link | Literal["habit", "words", "history"]


def tie_of(path: str, changed: list[Match], found: Forecast, ranking: Ranking, codebase: Codebase) -> Tie:
    """The strongest tie between a file and those that are changed."""
    core, symbols = [match.path for match in changed], [symbol for match in changed for symbol in targets(match)]
    for link in found.links.get(path, ()):
        is_used = link.source in core and (link.symbol is None or link.symbol.kind not in ("constant", "field"))
        if is_used or (link.target in core and link.symbol in (None, *symbols)):
            return link
    if habit(codebase.history, path, core):
        return "habit"
    # A changelog's old entries have the words, but are not what gets changed.
    is_worded = any(path in signal for signal in ranking.gathered.words.signals.values()) and not is_changelog(path)
    return "words" if is_worded else "history"


def following(ties: dict[str, Tie], core: list[str], ranking: Ranking, codebase: Codebase) -> Iterator[Step]:
    linked: dict[str, dict[str, Link]] = {"used": {}, "users": {}, "pages": {}}
    for path, tie in ties.items():
        if isinstance(tie, Link):
            kind = "pages" if tie.is_to_page else "users" if tie.source == path else "used"
            linked[kind][path] = tie
    yield from (_along(kind, links, codebase) for kind, links in linked.items() if links)
    worded = [path for path in ties if ties[path] == "words"]
    yield from _worded([path for path in worded if role_of(path) in PRODUCT], ranking, codebase)
    habits = sorted((path for path in ties if ties[path] == "habit"), key=lambda path: role_of(path) not in PRODUCT)
    yield from usual(habits, core, codebase)
    yield from _worded([path for path in worded if role_of(path) not in PRODUCT], ranking, codebase)
    if guesses := [path for path in ties if ties[path] == "history"]:
        yield Step(action="Glance at what similar or recent commits changed.", paths=guesses)


def _worded(paths: list[str], ranking: Ranking, codebase: Codebase) -> Iterator[Step]:
    if matches := [explain(codebase, ranking, path) for path in paths]:
        names = listed((code(symbol.qualified) for match in matches for symbol in targets(match)[:2]), 2 * len(paths))
        evidence = [place for match in matches for place in places(match, codebase)[:2]]
        what = "what else" if role_of(paths[0]) in PRODUCT else "the text that"
        yield Step(
            action=f"Read {what} has words of the request{': ' if names else ''}{names}.",
            paths=paths,
            evidence=evidence,
        )


def usual(paths: list[str], core: list[str], codebase: Codebase) -> Iterator[Step]:
    """Those of `paths` that often change with a file in `core`."""
    by_partner: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if often := habit(codebase.history, path, core):
            by_partner[often[0]][path] = often[1]
    for partner, counts in by_partner.items():
        shown = listed((f"{code(path)} ({count})" for path, count in counts.items()), len(counts))
        yield Step(action=f"Check what has often changed with {code(partner)}: {shown}.", paths=list(counts))


def _along(kind: str, links: dict[str, Link], codebase: Codebase) -> Step:
    names = listed((code(link.symbol.qualified) for link in links.values() if link.symbol), _NAMED)
    detail = f": {names}" if names else ""
    actions = {
        "used": f"See whether what it relies on has to change{detail}.",
        "users": f"Check the code that uses {names or 'it'}.",
        "pages": "Check the pages and scripts that go with it.",
    }
    lines = {
        path: link.line if link.source == path else link.symbol and link.symbol.line for path, link in links.items()
    }
    evidence = [codebase.evidence(path, line) for path, line in lines.items() if line]
    return Step(action=actions[kind], paths=list(links), evidence=evidence)
