"""Steps for what goes with a change: linked code and pages, documentation, and files that history ties to it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.graph import Link
from ...codebase.query import parse_query
from ...codebase.ranking import Ranking
from ...codebase.roles import role_of
from ...codebase.search import Match, explain, search
from ..request import Request
from ..results import Step
from ..wording import code, listed
from .changes import places, targets
from .forecast import Forecast
from .history import habit

_PAGES_LOOKED_AT = 4
_NAMED = 3


def following(
    paths: list[str], changed: list[Match], found: Forecast, ranking: Ranking, codebase: Codebase
) -> list[Step]:
    """Put each of `paths` into the step for its strongest tie to the files that are `changed`."""
    core, symbols = [match.path for match in changed], [each for match in changed for each in targets(match)]
    linked: defaultdict[str, dict[str, Link]] = defaultdict(dict)
    habitual: list[str] = []
    worded: list[str] = []
    guesses: list[str] = []
    for path in paths:
        link = found.links.get(path)
        if link and (link.source in core or (link.target in core and link.symbol in (None, *symbols))):
            kind = "pages" if link.kind in ("renders", "loads") else "users" if link.source == path else "used"
            linked[kind][path] = link
        elif habit(codebase.history, path, core):
            habitual.append(path)
        elif any(path in signal for signal in ranking.gathered.words.signals.values()):
            worded.append(path)
        else:
            guesses.append(path)
    steps = [_along(kind, linked[kind], codebase) for kind in ("used", "users", "pages") if kind in linked]
    steps += usual(habitual, core, codebase)
    docs = [path for path in worded if role_of(path) == "docs"]
    for action, own in (
        ("Bring the documentation that speaks of it up to date.", docs),
        ("Read these if the steps above fall short. They only share words with the task.", _without(worded, docs)),
    ):
        if own:
            evidence = [place for path in own for place in places(explain(codebase, ranking, path), codebase)[:1]]
            steps.append(Step(action=action, paths=own, evidence=evidence))
    if guesses:
        steps.append(Step(action="Glance at what similar or recent commits changed.", paths=guesses))
    return steps


def usual(paths: list[str], core: list[str], codebase: Codebase) -> Iterator[Step]:
    """Those of `paths` that often change with a file in `core`."""
    by_partner: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if often := habit(codebase.history, path, core):
            by_partner[often[0]][path] = often[1]
    for partner, counts in by_partner.items():
        shown = listed((f"{code(path)} ({count})" for path, count in counts.items()), len(counts))
        yield Step(action=f"Check what has often changed with {code(partner)}: {shown}.", paths=list(counts))


def _without(paths: list[str], others: list[str]) -> list[str]:
    return [path for path in paths if path not in others]


def _along(kind: str, links: dict[str, Link], codebase: Codebase) -> Step:
    names = listed((code(link.symbol.qualified) for link in links.values() if link.symbol), _NAMED)
    actions = {
        "used": f"See whether what it relies on has to change: {names or 'the handlers'}.",
        "users": f"Check the code that uses {names or 'it'}.",
        "pages": "Check the pages and scripts that go with it.",
    }
    lines = {p: link.line if link.source == p else link.symbol and link.symbol.line for p, link in links.items()}
    evidence = [codebase.evidence(path, line) for path, line in lines.items() if line]
    return Step(action=actions[kind], paths=list(links), evidence=evidence)


def documentation(request: Request, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    """Name a page only when it is named for the task, as `api.md` is for a change to the API."""
    if any(role_of(path) == "docs" for path in planned) or request.focus.task.intent == "fix":
        return
    query = parse_query(request.prompt)
    said = {stem for term in query.terms for stem in term.own}
    for match in search(codebase, query, _PAGES_LOOKED_AT, roles=("docs",)):
        if said.issuperset(words.stems(posixpath.basename(match.path).partition(".")[0])) and match.file.evidence:
            yield Step(action="Update the documentation.", paths=[match.path], evidence=[match.file.evidence])
            return
