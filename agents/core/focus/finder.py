"""Putting the reading of a task, search and the repository's structure together."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of
from ....codebase.search.graph import Graph
from ....codebase.search.lookup import definitions, rarity
from ....codebase.search.matches import File, Match, SymbolRef, explain, search
from ....codebase.search.query import parse_query
from ....codebase.search.ranking import rank
from ....codebase.syntax.facts import Symbol
from ....config.wording import code, counted
from ....routing.kinds import RequestKind
from ....routing.reading import kind_of
from ....routing.specialists.areas import Area
from ....routing.subject import read_subject
from .focus import Focus
from .guards import ModelGuards, scoped_endpoints
from .mechanisms import core_term, implementations
from .precedent import find_feature, find_new_field
from .related_tests import related_tests
from .steering import also_seen, steered
from .task import Task, read_task

MAX_FILES = 10
# A search result counts while it has at least this share of the best one's chance.
_RELEVANT_SHARE = 0.04
_CLOSE_SHARE = 0.4
# The best file is a guess when it lacks this share of the task's words, weighted by their rarity.
_MISSING_SHARE = 0.6
_MECHANISMS = 2
_USERS = 6
_SHOWN_FIRST = 4
_MAX_DEFINITIONS = 4
_SOLE_NAME = re.compile(r"(?i)(?:remove |delete |drop )?`?(?P<name>\w+)`?(?: to \S+)?")


def find_focus(prompt: str, codebase: Codebase, areas: Sequence[Area] = (), kind: RequestKind | None = None) -> Focus:
    subject, task = read_subject(prompt, codebase), read_task(prompt)
    focus = Focus(kind or kind_of(subject), subject, task, Graph(codebase))
    if task.intent == "review" and task.whole_repository:
        return focus
    focus.ranking = whole = rank(codebase, steered(prompt, areas))
    ranking = whole if task.subject == prompt else rank(codebase, steered(task.subject, areas))
    best = max(ranking.scores.values(), default=0.0)
    relevant = [path for path, score in ranking.scores.items() if score >= _RELEVANT_SHARE * best][: 2 * MAX_FILES]
    searched = [explain(codebase, ranking, path) for path in relevant] or search(codebase, task.model, MAX_FILES)
    if task.routes is not None:
        focus.endpoints = scoped_endpoints(focus.graph.endpoints, task.routes)
        guards = ModelGuards(codebase, focus.graph.applications, task.model or "auth")
        focus.guards = guards.precedents(focus.endpoints, task.routes)
        focus.unchecked = guards.unchecked(focus.endpoints, focus.guards)
    else:
        focus.feature = find_feature(codebase, task)
        focus.new_field = None if focus.feature else find_new_field(codebase, task)
    focus.named = [] if focus.feature else _named(task, codebase)
    if task.intent in ("rename", "remove") and (sole := _SOLE_NAME.fullmatch(task.subject)):
        name = sole["name"]
        is_undefined = name in parse_query(task.subject).names and not codebase.index.count("defined", (name,))
        focus.undefined = name if is_undefined and len(name) > 2 else ""
    if task.thing and not focus.feature and not focus.new_field and (term := core_term(codebase, task.thing)):
        focus.term = term
        focus.existing = implementations(codebase, term, task.routes or "")[:_MECHANISMS]
    merged: dict[str, Match] = {}
    for match in _chosen(focus, searched, codebase):
        merged.setdefault(match.path, match)
    chosen = list(merged.values())
    focus.besides = list(also_seen(task.subject, areas, chosen[:_SHOWN_FIRST], codebase))
    chosen = [match for match in chosen if match.path not in {extra.path for extra in focus.besides}]
    focus.matches = [*chosen[:_SHOWN_FIRST], *focus.besides, *chosen[_SHOWN_FIRST:]][:MAX_FILES]
    scores = whole.scores
    kept = [path for path in scores if path in merged and role_of(path) == "source"]
    focus.by_words = [path for path in kept if scores[path] >= _CLOSE_SHARE * scores[kept[0]]]
    focus.lacking, focus.missing = _unmatched(focus, codebase)
    focus.tests = related_tests(focus, codebase)
    return focus


def _named(task: Task, codebase: Codebase) -> list[tuple[str, Symbol]]:
    """The definitions of what the first line spells as code. In `Order.close`, the class only says which `close`."""
    headline = task.subject.partition("\n")[0]
    said, named = set(words.IDENTIFIER.findall(headline)), list[tuple[str, Symbol]]()
    # What follows "to" in a renaming is the new name.
    for name in parse_query(headline.partition(" to ")[0] if task.intent == "rename" else headline).names[:2]:
        defined = [(path, symbol) for path, symbol in definitions(codebase, name) if role_of(path) == "source"]
        members = [(path, symbol) for path, symbol in defined if symbol.parent in said]
        named += members or (defined if len(defined) <= _MAX_DEFINITIONS else [])
    owners = {symbol.parent for _, symbol in named}
    return [(path, symbol) for path, symbol in named if symbol.name not in owners]


def _unmatched(focus: Focus, codebase: Codebase) -> tuple[list[str], list[str]]:
    """Return `Focus.lacking` and `Focus.missing`."""
    # The words for something new are rightly absent, and structure is better evidence than words.
    if focus.task.intent == "add" or not focus.matches or not focus.matches[0].score:
        return [], []
    headline = parse_query(focus.task.subject.partition("\n")[0])
    terms = {term.label: term for term in headline.terms if len(term.own) == 1}
    path = focus.matches[0].path
    held = words.stems(f"{path} {codebase.text(path)}")
    absent = [label for label, term in terms.items() if not term.strength_in(held)]
    worth = {label: rarity(codebase, term) for label, term in terms.items()}
    is_guess = len(absent) > 1 and sum(worth[label] for label in absent) > _MISSING_SHARE * sum(worth.values())
    is_in_trace = focus.ranking is not None and path in focus.ranking.gathered.mentions.frames
    if not is_guess or headline.paths or focus.named or is_in_trace:
        return [], []
    unknown = [
        label for label in absent if not any(codebase.index.count("body", phrase) for phrase in terms[label].phrases)
    ]
    return absent, unknown if 2 * len(unknown) > len(terms) else []


def _chosen(focus: Focus, relevant: list[Match], codebase: Codebase) -> list[Match]:
    """Files that the task's routes, feature, field or named symbols point at come before what search found."""
    anchors = list(_anchors(focus, codebase))
    if focus.endpoints or focus.feature:
        return anchors
    if focus.new_field:
        path, owner = focus.new_field.path, focus.new_field.owner
        uses = Counter(user.path for user in codebase.uses.users(path, owner))
        using = [match for match in search(codebase, owner.name, 3 * MAX_FILES) if uses[match.path]]
        using.sort(key=lambda match: -uses[match.path])
        name = words.stems(owner.name)
        named = [match for match in (*using[:_USERS], *relevant) if words.contains(words.stems(match.path), name)]
        return anchors + [match for match in named if role_of(match.path) in ("source", "template")]
    reason = f'the model that the task names, "{focus.task.model}"'
    models = [
        replace(match, score=0.0, file=match.file.model_copy(update={"reason": reason}))
        for match in search(codebase, focus.task.model, 1)
    ]
    return [*anchors, *relevant, *models] if focus.named else relevant[:3] + anchors + models + relevant[3:]


def _anchors(focus: Focus, codebase: Codebase) -> Iterator[Match]:
    """Files that matter for their part in the task, whatever words they hold. They have no score."""

    def anchor(path: str, line: int, reason: str, *symbols: Symbol) -> Match:
        names = [SymbolRef(name=symbol.qualified, line=symbol.line) for symbol in symbols]
        file = File(path=path, reason=reason, symbols=names, evidence=codebase.evidence(path, line))
        around = codebase.facts(path).symbol_at(line)
        whole = list(symbols) if focus.feature else []
        if not whole and around and around.kind != "class":
            whole = [around]
        return Match(file, 0.0, symbols, tuple((symbol.line, symbol.end) for symbol in whole))

    for path in dict.fromkeys(path for path, _ in focus.named):
        named = [symbol for other, symbol in focus.named if other == path]
        yield anchor(path, named[0].line, f"defines {code(named[0].name)}", *named)
    for guard in focus.guards:
        symbols = [mechanism.symbol for mechanism in guard.mechanisms]
        yield anchor(guard.path, symbols[0].line, "holds the checks to model it on", *symbols)
        for path, count in Counter(user.path for user in guard.users).most_common(2):
            line = min(user.use.line for user in guard.users if user.path == path)
            yield anchor(path, line, f"applies {code(symbols[0].name)} in {counted(count, 'place')}")
    if focus.existing:
        mechanism = focus.existing[0]
        yield anchor(mechanism.path, mechanism.symbol.line, "already has code by that name", mechanism.symbol)
    for path, count in Counter(endpoint.path for endpoint in focus.endpoints).most_common(3):
        line = next(endpoint.route.line for endpoint in focus.endpoints if endpoint.path == path)
        yield anchor(path, line, f"registers {counted(count, 'route')} in scope")
    name = ""
    if feature := focus.feature:
        name = feature.name
        for path in [path for path in feature.copies if role_of(path) != "test"][:3]:
            top = [
                symbol
                for symbol in codebase.facts(path).symbols
                if symbol.kind in ("class", "function") and not symbol.parent
            ][:2]
            first_line = next(number for number, text in enumerate(codebase.lines(path), start=1) if text.strip())
            reason = f"part of {name}, the model to copy" if focus.task.intent == "add" else f"part of {name}"
            yield anchor(path, top[0].line if top else first_line, reason, *top)
        for path, symbol in feature.helpers:
            yield anchor(path, symbol.line, f"does part of the work for {name}", symbol)
    if new_field := focus.new_field:
        name = code(new_field.peer.name) if new_field.peer else ""
        yield anchor(new_field.path, new_field.owner.line, f"defines {code(new_field.owner.name)}", new_field.owner)
    for site, count in sorted(focus.sites, key=lambda pair: role_of(pair[0].path) != "source"):
        if role_of(site.path) in ("source", "template"):
            yield anchor(site.path, site.line, f"names {name} on {counted(count, 'line')}")
