"""Putting the reading of a task, search and the repository's structure together."""

import posixpath
from collections import Counter
from dataclasses import dataclass, field

from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.evidence import Evidence
from ...codebase.facts import Symbol
from ...codebase.languages import family_of
from ...codebase.query import Term, parse_query
from ...codebase.references import Endpoint, References
from ...codebase.roles import role_of
from ...codebase.search import File, Match, SymbolRef, search
from ..wording import code, counted
from .mechanisms import Mechanism, applied_to, core_term, implementations, scoped_endpoints
from .precedent import Feature, NewField, find_feature, find_new_field
from .task import Task, read_task

MAX_FILES = 10
# A search result counts while it scores at least this share of the best.
_RELEVANT_SHARE = 0.5
_SEARCHED = 20
_TESTS = 4
_MECHANISMS = 3


@dataclass
class Focus:
    task: Task
    references: References
    # Search alone, for the task's subject.
    searched: list[Match]
    # The files that matter, best first.
    matches: list[Match] = field(default_factory=list[Match])
    # What the task adds, and the code that already goes by that name.
    term: Term | None = None
    existing: list[Mechanism] = field(default_factory=list[Mechanism])
    # The routes that the task covers, and the code on them that it is modelled on.
    endpoints: list[Endpoint] = field(default_factory=list[Endpoint])
    applied: list[Mechanism] = field(default_factory=list[Mechanism])
    feature: Feature | None = None
    new_field: NewField | None = None
    tests: list[Evidence] = field(default_factory=list[Evidence])

    @property
    def sources(self) -> list[Match]:
        return [match for match in self.matches if role_of(match.path) == "source"]

    @property
    def family(self) -> str:
        """The language family of the best source file."""
        return next((family for match in self.sources if (family := family_of(match.path))), "")

    def identity(self) -> str:
        """All that an agent can learn from the focus, less the scores, which move with every edit anywhere."""
        kept = {match.path for match in self.matches}
        order = [(match.path, match.file.reason) for match in self.searched if match.path in kept]
        files = [(match.file, match.spans) for match in self.matches]
        return repr((order, files, self.existing, self.applied, self.feature, self.new_field, self.tests))

    def touched(self, codebase: Codebase) -> list[str]:
        """The source files in which to look for faults."""
        if self.task.intent == "review" and (self.task.whole_repository or not self.matches):
            paths = codebase.paths("source")
        else:
            paths = [match.path for match in self.sources] + [each.handler_path for each in self.endpoints]
        return [path for path in dict.fromkeys(paths) if family_of(path)]


def find_focus(prompt: str, codebase: Codebase) -> Focus:
    task = read_task(prompt)
    references = References(codebase)
    is_general = task.intent == "review" and task.whole_repository
    searched = (
        [] if is_general else search(codebase, task.subject, _SEARCHED) or search(codebase, task.model, _SEARCHED)
    )
    focus = Focus(task, references, searched)
    focus.feature = find_feature(codebase, task)
    focus.new_field = None if focus.feature else find_new_field(codebase, task, searched)
    if task.routes is not None:
        focus.endpoints = scoped_endpoints(codebase, references, task.routes)
        focus.applied = applied_to(codebase, references, task.model or "auth", task.routes, focus.endpoints)[
            :_MECHANISMS
        ]
    if task.thing and not focus.feature and not focus.new_field:
        focus.term = core_term(codebase, task.thing)
        focus.existing = implementations(codebase, references, focus.term)[:_MECHANISMS] if focus.term else []
    anchors = _anchors(focus, codebase)
    relevant = [match for match in searched if match.score >= _RELEVANT_SHARE * searched[0].score]
    if focus.endpoints or focus.feature or focus.new_field:
        # Structure has said where the task is. Words alone add a file only when it is tied to one of those.
        relevant = [match for match in relevant[:MAX_FILES] if _is_tied(match.path, anchors, focus)]
    elif task.model and parse_query(task.model).terms:
        anchors += [
            _with_reason(match, f'the model that the task names, "{task.model}"')
            for match in search(codebase, task.model, 1)
        ]
        anchors, relevant = relevant[:3] + anchors, relevant[3:]
    merged: dict[str, Match] = {}
    for match in anchors + relevant:
        merged.setdefault(match.path, match)
    focus.matches = list(merged.values())[:MAX_FILES]
    focus.tests = _related_tests(focus, codebase, prompt)
    return focus


def _anchors(focus: Focus, codebase: Codebase) -> list[Match]:
    """Files that matter because of what they are to the task, whichever words they hold."""
    found: list[Match] = []

    def anchor(path: str, line: int, reason: str, *symbols: Symbol) -> None:
        names = [SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols]
        file = File(path=path, reason=reason, symbols=names, evidence=codebase.evidence(path, line))
        around = codebase.facts(path).symbol_at(line)
        spans = [(symbol.line, symbol.end) for symbol in symbols or ([around] if around else [])]
        found.append(Match(file, 0.0, symbols, tuple(spans)))

    if focus.applied:
        first = focus.applied[0]
        anchor(
            first.path,
            first.symbol.line,
            "holds what the routes already go through",
            *(m.symbol for m in focus.applied),
        )
    for mechanism in focus.existing[:1]:
        anchor(mechanism.path, mechanism.symbol.line, "already has code by that name", mechanism.symbol)
    for path, count in Counter(user.path for each in focus.applied for user in each.users).most_common(2):
        users = [user.use for each in focus.applied for user in each.users if user.path == path]
        holders = {holder: None for use in users if (holder := codebase.facts(path).holder(use))}
        anchor(path, users[0].line, f"applies it in {counted(count, 'place')}", *list(holders)[:3])
    for path, count in Counter(each.path for each in focus.endpoints).most_common(3):
        first_line = next(each.route.line for each in focus.endpoints if each.path == path)
        anchor(path, first_line, f"registers {counted(count, 'route')} in scope")
    if feature := focus.feature:
        own = sorted(feature.copies, key=lambda path: (role_of(path) != "source", -len(codebase.lines(path))))
        for path in [path for path in own if role_of(path) != "test"][:3]:
            top = [s for s in codebase.facts(path).symbols if s.kind in ("class", "function") and not s.parent][:2]
            first_line = next(n for n, text in enumerate(codebase.lines(path), start=1) if text.strip())
            anchor(path, top[0].line if top else first_line, f"part of {feature.name}, the model to copy", *top)
    if new_field := focus.new_field:
        anchor(new_field.path, new_field.owner.line, f"defines {code(new_field.owner.name)}", new_field.owner)
    peer = focus.new_field and focus.new_field.peer
    name = focus.feature.name if focus.feature else code(peer.name) if peer else ""
    sites = focus.feature.sites if focus.feature else focus.new_field.sites if focus.new_field else []
    for site, count in sorted(sites, key=lambda each: (role_of(each[0].path) != "source", -each[1])):
        if role_of(site.path) in ("source", "template"):
            anchor(site.path, site.line, f"names {name} on {counted(count, 'line')}")
    return found


def _with_reason(match: Match, reason: str) -> Match:
    return Match(match.file.model_copy(update={"reason": reason}), match.score, match.symbols, match.spans)


def _is_tied(path: str, anchors: list[Match], focus: Focus) -> bool:
    if focus.endpoints:
        return any(user.path == path for each in focus.existing[:1] for user in each.users) and any(
            posixpath.dirname(path) == posixpath.dirname(anchor.path) for anchor in anchors
        )
    stems = set(words.stems(path))
    target = set(words.stems(focus.new_field.owner.name)) if focus.new_field else set[str]()
    return role_of(path) in ("source", "template") and (bool(target) and target <= stems)


def _related_tests(focus: Focus, codebase: Codebase, prompt: str) -> list[Evidence]:
    """Rank tests by using the task's symbols, by being named after its files, and by sharing its words."""
    scores: Counter[str] = Counter()
    places: dict[str, Evidence] = {}
    tests = [path for path in codebase.paths("test") if family_of(path) == focus.family]
    if focus.feature:
        own = [path for path in focus.feature.copies if path in tests]
        scores.update(dict.fromkeys(own, 10))
    for rank, match in enumerate(focus.sources[:4]):
        weight = 4 - rank
        stems = words.stems(posixpath.basename(match.path).partition(".")[0])
        for test in tests:
            name = tuple(
                s for s in words.stems(posixpath.basename(test).partition(".")[0]) if s not in ("test", "spec")
            )
            is_close = posixpath.dirname(test).startswith(posixpath.dirname(match.path)) or len(stems) > 1
            scores[test] += weight * (name == stems and (is_close or focus.references.sees(test, match.path)))
        for symbol in match.symbols[:2]:
            users = {
                user.path: user for user in reversed(focus.references.users(match.path, symbol)) if user.path in tests
            }
            # A symbol that every test uses singles none out.
            for test, user in users.items() if len(users) <= 2 * _TESTS else ():
                scores[test] += weight
                places.setdefault(test, codebase.evidence(test, user.use.line))
    worded = [match for match in search(codebase, prompt, 2 * _TESTS, roles=("test",)) if match.path in tests]
    for rank, match in enumerate(worded[:_TESTS]):
        # Words in a test's body may be incidental. In its path or its names they are not.
        if match.file.evidence and (scores[match.path] or match.score >= 0.7 * worded[0].score) and match.fields:
            scores[match.path] += _TESTS + 1 - rank
            places[match.path] = match.file.evidence
    ranked = sorted(
        (test for test in scores if scores[test] > 1 and codebase.facts(test).uses), key=lambda t: (-scores[t], t)
    )
    return [places.get(test) or codebase.evidence(test, codebase.facts(test).uses[0].line) for test in ranked[:_TESTS]]
