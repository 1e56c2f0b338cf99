"""Steps for what goes with a change: linked code and pages, documentation, and files that history ties to it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.roles import is_changelog, role_of, stem_of
from ...codebase.search.graph import Link
from ...codebase.search.matches import Match, explain, search
from ...codebase.search.query import parse_query
from ...codebase.search.ranking import Ranking
from ...config.wording import code, listed
from ..core.request import Request
from ..core.results import Step
from .changes import places, targets
from .forecast import Forecast
from .history import habit

_PAGES_LOOKED_AT = 4
_NAMED = 3
_WORDED = {
    True: "Bring the documentation that speaks of it up to date.",
    False: "Read these if the steps above fall short. They have words of the task.",
}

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
    yield from usual([path for path in ties if ties[path] == "habit"], core, codebase)
    worded = [path for path in ties if ties[path] == "words"]
    for is_docs, action in _WORDED.items():
        if own := [path for path in worded if (role_of(path) == "docs") == is_docs]:
            evidence = [place for path in own for place in places(explain(codebase, ranking, path), codebase)[:1]]
            yield Step(action=action, paths=own, evidence=evidence)
    if guesses := [path for path in ties if ties[path] == "history"]:
        yield Step(action="Glance at what similar or recent commits changed.", paths=guesses)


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


def documentation(request: Request, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    """Name a page only when it is named for the task, as `api.md` is for a change to the API."""
    if any(role_of(path) == "docs" for path in planned) or request.focus.task.intent == "fix":
        return
    query = parse_query(request.prompt)
    said = {stem for term in query.terms for stem in term.own}
    for match in search(codebase, query, _PAGES_LOOKED_AT, roles=("docs",)):
        if said.issuperset(words.stems(stem_of(match.path))) and match.file.evidence:
            yield Step(action="Update the documentation.", paths=[match.path], evidence=[match.file.evidence])
            return
