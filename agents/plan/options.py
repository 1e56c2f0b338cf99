"""Choices that the repository really offers, each with what it would cost here."""

import re
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.lines import is_comment
from ...codebase.files.roles import role_of
from ...codebase.libraries.conventions import middleware_lists
from ...codebase.search.graph import Link
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.focus.guards import GuardPrecedent
from ..core.results import Option, Step

_FILES_READ = 60
_DOCUMENT_COLUMN = re.compile(r"(?i)(?<![a-z])(jsonb?|hstore)(field)?\b(?!:\")")
_LEAST_OTHER_CALLERS = 2


def each_route_or_once(focus: Focus, guard: GuardPrecedent, codebase: Codebase) -> Iterator[Step]:
    """The model's check is put on route after route, and there is also a place that all requests pass."""
    places = {(user.path, user.use.line) for user in guard.users}
    central = _middleware_list(codebase, family_of(guard.path)) if len(places) > 1 and not guard.is_central else None
    if central is None:
        return
    missed, outside = len(focus.endpoints) - len(guard.covers), len(focus.graph.endpoints) - len(focus.endpoints)
    more = f", {missed} more for the other routes," if missed else ""
    skip = f", and a test of the path to spare the {counted(outside, 'route')} outside the task" if outside else ""
    options = [
        Option(
            choice=f"On each route, as {code(guard.mechanisms[0].symbol.name)} is. The steps below do this.",
            cost=f"It takes {counted(len(places), 'edit')}{more} and one for every new route.",
            evidence=[codebase.evidence(*min(places))],
        ),
        Option(
            choice="Once, as middleware.",
            cost=f"It takes one edit{skip}. It would run before the routes' own checks, and not know the caller.",
            evidence=[central],
        ),
    ]
    yield Step(action="Choose where it is applied.", paths=[], options=options)


def column_or_document(path: str, owner: Symbol, codebase: Codebase) -> list[Option]:
    """The class has a JSON column already, which could hold the value."""
    members = [s for s in codebase.outline(path).symbols if s.kind == "field" and s.parent == owner.name]
    declarations = ((member, codebase.evidence(path, member.line)) for member in members)
    for member, place in declarations:
        if _DOCUMENT_COLUMN.search(place.quote.partition(member.name)[2]):
            return [
                Option(choice="A column of its own.", cost="It takes this migration."),
                Option(
                    choice=f"A key in {code(member.name)}, which holds JSON.",
                    cost="It takes no migration, but gets no default, constraint or plain index.",
                    evidence=[place],
                ),
            ]
    return []


def callee_or_caller(call: Link, focus: Focus, codebase: Codebase) -> list[Option]:
    """The task's words fit both a shared function and one of its callers."""
    function, holder = call.symbol, codebase.facts(call.source).symbol_at(call.line)
    users = codebase.uses.users(call.target, function) if function else []
    others = [user for user in users if user.path not in (call.source, call.target) and role_of(user.path) == "source"]
    files = list(dict.fromkeys(user.path for user in others))
    if len(files) < _LEAST_OTHER_CALLERS or holder is None or function is None:
        return []
    holders = (codebase.facts(user.path).holder(user.use) for user in others)
    examples = listed((code(holder.qualified) for holder in holders if holder), 2) or code(files[0])
    reach = f"{counted(len(others), 'call')} in {counted(len(files), 'other file')}"
    return [
        Option(
            choice=f"In {code(function.qualified)}.",
            cost=f"It also changes at least {reach}, as in {examples}.",
            evidence=[codebase.evidence(user.path, user.use.line) for user in others[:2]],
        ),
        Option(
            choice=f"In {code(holder.qualified)}, around its call.",
            cost="The other callers keep today's behaviour.",
            evidence=[codebase.evidence(call.source, call.line)],
        ),
    ]


def _middleware_list(codebase: Codebase, family: str) -> Evidence | None:
    """A line at which a framework is given what runs before every request."""
    lists = middleware_lists(codebase.packs, family)
    hits = codebase.index.find("identifiers", [{(word,): 1.0} for word in lists.words], _FILES_READ, ("source",))
    paths = [hit.path for hit in hits if family_of(hit.path) == family]
    for path in paths:
        for number, text in enumerate(codebase.lines(path), start=1):
            if lists.line.search(text[:200]) and not is_comment(text, path):
                return codebase.evidence(path, number)
    return None
