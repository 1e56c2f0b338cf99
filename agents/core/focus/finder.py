"""Putting the reading of a task, search and the repository's structure together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of
from ....codebase.search.forecast import forecast
from ....codebase.search.graph import Graph
from ....codebase.search.lookup import definitions, rarity
from ....codebase.search.matches import File, Match, SymbolRef, explain, search
from ....codebase.search.query import parse_query
from ....codebase.search.ranking import Ranking, rank
from ....codebase.syntax.facts import Symbol
from ....config.wording import code, counted
from ....routing.kinds import RequestKind
from ....routing.reading import kind_of
from ....routing.specialists.areas import Area
from ....routing.subject import Subject, read_subject
from .candidates import Candidates
from .focus import Focus
from .guards import ModelGuards, described_endpoints, scoped_endpoints
from .mechanisms import core_term, implementations
from .new_things import feature_to_remove, first_line
from .phrasing import without_exclusions, without_sorts
from .related_tests import related_tests
from .sibling import find_way
from .spelled import spelled_names, telling_word
from .steering import also_seen, steered
from .task import Task, read_task

MAX_FILES = 10
# A search result counts while it has at least this share of the best one's chance.
_RELEVANT_SHARE = 0.04
_CLOSE_SHARE = 0.4
# The best file is a guess when it lacks this share of the task's words, weighted by their rarity.
_MISSING_SHARE = 0.6
_MECHANISMS, _MOST_NAMESAKES = 2, 8
_SHOWN_FIRST = 4
_MAX_DEFINITIONS = 4
# The chance of being changed from which a file is listed, and from which it is beside a sibling's way.
_LEAST_CHANCE, _LEAST_BESIDE_A_WAY = 0.006, 0.04
# In a renaming of so few words, only the old name is in the code.
_BARE_RENAMING = 4


def find_focus(prompt: str, codebase: Codebase, areas: Sequence[Area] = (), kind: RequestKind | None = None) -> Focus:
    subject = read_subject(prompt, codebase)
    kind = kind or kind_of(subject)
    task = read_task(without_exclusions(subject.prose), is_change=True) if kind == "change" else read_task(prompt)
    focus = Focus(kind, subject, task, Graph(codebase))
    if kind == "change":
        prompt = without_exclusions(prompt)
        prompt = (
            task.thing if task.intent == "rename" and task.thing and len(subject.terms) <= _BARE_RENAMING else prompt
        )
    if task.intent == "review" and task.whole_repository:
        return focus
    focus.ranking = whole = rank(codebase, steered(without_sorts(prompt) if task.sorts else prompt, areas))
    is_whole = task.subject == prompt or (kind == "change" and task.routes is None)
    ranking = whole if is_whole else rank(codebase, steered(task.subject, areas))
    focus.named = _named(task, subject, kind, codebase)
    if kind == "change" and task.routes and not task.model:
        focus.endpoints = described_endpoints(focus.graph.endpoints, task.routes, codebase)
    if task.routes is not None and not focus.endpoints:
        focus.endpoints = scoped_endpoints(focus.graph.endpoints, task.routes)
        guards = ModelGuards(codebase, focus.graph.applications, task.model or "auth")
        focus.guards = guards.precedents(focus.endpoints, task.routes)
        focus.unchecked = guards.unchecked(focus.endpoints, focus.guards)
    elif kind == "change" and not focus.endpoints:
        _read_change(focus, whole, codebase)
    term = core_term(codebase, task.thing) if task.intent == "add" and not focus.way else None
    # Much is named for a word such as "id" or "table", and none of it is the thing.
    if term and (len(term.own) > 1 or codebase.index.count("names", term.own) <= _MOST_NAMESAKES):
        focus.term = term
        focus.existing = implementations(codebase, term, task.routes or "")[:_MECHANISMS]
    searched = _searched(focus, ranking, codebase)
    merged: dict[str, Match] = {}
    for match in _chosen(focus, searched or search(codebase, task.model, MAX_FILES), codebase):
        merged.setdefault(match.path, match)
    chosen = list(merged.values())
    focus.besides = list(also_seen(task.subject, areas, chosen[:_SHOWN_FIRST], codebase))
    if kind == "change":
        focus.besides = [
            extra for extra in focus.besides if extra.path not in merged and not codebase.is_migration(extra.path)
        ]
    chosen = [match for match in chosen if match.path not in {extra.path for extra in focus.besides}]
    first = MAX_FILES if kind == "change" else _SHOWN_FIRST
    focus.matches = [*chosen[:first], *focus.besides, *chosen[first:]][:MAX_FILES]
    scores = whole.scores
    kept = [path for path in scores if path in merged and role_of(path) == "source"]
    focus.by_words = [path for path in kept if scores[path] >= _CLOSE_SHARE * scores[kept[0]]]
    focus.lacking, focus.missing = _unmatched(focus, codebase)
    focus.tests = related_tests(focus, codebase)
    return focus


def _searched(focus: Focus, ranking: Ranking, codebase: Codebase) -> list[Match]:
    scores, best = ranking.scores, max(ranking.scores.values(), default=0.0)
    relevant = [path for path in scores if scores[path] >= _RELEVANT_SHARE * best][: 2 * MAX_FILES]
    # A request about tests or docs is left to search.
    if focus.forecast and relevant and role_of(relevant[0]) not in ranking.gathered.query.roles:
        candidates = Candidates(focus, ranking, focus.forecast, codebase)
        least, chances = _LEAST_BESIDE_A_WAY if focus.way else _LEAST_CHANCE, candidates.chances()
        if likely := {path: chances[path] for path in list(chances)[:MAX_FILES] if chances[path] >= least}:
            return candidates.matches(likely)
    return [explain(codebase, ranking, path) for path in relevant]


def _read_change(focus: Focus, ranking: Ranking, codebase: Codebase) -> None:
    task, subject = focus.task, focus.subject
    if task.intent == "remove":
        focus.way = feature_to_remove(task, codebase)
    elif task.intent in ("add", "change"):
        focus.way = find_way(task, subject, ranking, codebase)
    if task.intent == "remove" and focus.way:
        focus.named = []
        return
    focus.forecast = forecast(ranking, focus.graph, codebase)
    focus.spelled = spelled_names(task, subject, codebase)
    if task.intent == "remove" and not (focus.named or focus.spelled):
        focus.spelled = telling_word(task, codebase)
    if task.intent in ("rename", "remove") and not (focus.named or focus.spelled):
        focus.undefined = next((name.text for name in subject.names[:1] if not name.holders), "")


def _named(task: Task, subject: Subject, kind: RequestKind, codebase: Codebase) -> list[tuple[str, Symbol]]:
    """The definitions of what the task spells as code. In `Order.close`, the class only says which `close`."""
    headline = task.subject.partition("\n")[0]
    said, named = set(words.IDENTIFIER.findall(headline)), list[tuple[str, Symbol]]()
    names = parse_query(headline).names
    if kind == "change":
        names = [name.word for name in subject.names if not name.word.istitle() or task.intent == "rename"]
        names = [name for name in names if name in task.subject]
        if task.intent in ("rename", "remove") and task.thing:
            names = [name for name in names if name in task.thing]
    # The second name of a renaming is the new one.
    for name in names[: 1 if task.intent == "rename" else 2]:
        defined = [(path, symbol) for path, symbol in definitions(codebase, name) if role_of(path) == "source"]
        members = [(path, symbol) for path, symbol in defined if symbol.parent in said]
        if not members and len(defined) > _MAX_DEFINITIONS:
            classes = [found for found in defined if found[1].kind == "class" and task.intent == "rename"]
            defined = sorted(classes, key=lambda found: -len(codebase.uses.users(*found)))[:1]
        named += members or defined
    if task.intent == "rename":
        named.sort(key=lambda found: -len(codebase.uses.users(*found)))
    owners = {symbol.parent for _, symbol in named}
    return [(path, symbol) for path, symbol in named if symbol.name not in owners]


def _unmatched(focus: Focus, codebase: Codebase) -> tuple[list[str], list[str]]:
    """Return `Focus.lacking` and `Focus.missing`."""
    # The words for something new are rightly absent, and structure is better evidence than words.
    if focus.task.intent == "add" or focus.way or focus.spelled or not focus.matches or not focus.matches[0].score:
        return [], []
    headline = parse_query(focus.task.subject.partition("\n")[0])
    terms = {term.label: term for term in headline.terms if len(term.own) == 1 and not words.has_cjk(term.label)}
    path = focus.matches[0].path
    held = words.stems(f"{path} {codebase.text(path)}")
    absent = [label for label, term in terms.items() if not term.strength_in(held)]
    worth = {label: rarity(codebase, term) for label, term in terms.items()}
    is_guess = len(absent) > 1 and sum(worth[label] for label in absent) > _MISSING_SHARE * sum(worth.values())
    is_in_trace = focus.ranking is not None and path in focus.ranking.gathered.mentions.frames
    if not is_guess or headline.paths or focus.named or is_in_trace:
        return [], []
    unknown = [label for label in absent if label in focus.subject.unknown_words]
    return absent, unknown if 2 * len(unknown) > len(terms) else []


def _chosen(focus: Focus, relevant: list[Match], codebase: Codebase) -> list[Match]:
    """Files that the task's routes, sibling or named symbols point at come before what search found."""
    anchors = list(_anchors(focus, codebase))
    if focus.endpoints or (focus.way and focus.task.intent == "remove"):
        return anchors
    if focus.kind == "change":
        if focus.way and not focus.named:
            return [*(anchor for anchor in anchors if anchor.path in focus.way.own), *relevant, *anchors]
        return [*anchors, *relevant] if focus.named else [*relevant[:3], *anchors, *relevant[3:]]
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
        whole = list(symbols) if focus.way and path in focus.way.own else []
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
    if way := focus.way:
        for path in [path for path in way.own if role_of(path) == "source" and first_line(path, codebase)][:2]:
            top = [s for s in codebase.outline(path).symbols if s.kind in ("class", "function") and not s.parent]
            yield anchor(path, first_line(path, codebase), f"part of {way.name}", *top[:2])
        yield anchor(way.path, way.line, f"declares {code(way.name)}" if way.name else "defines the class")
        # Search's files follow. A site that it misses is examined in a later round, once the plan names it.
        for site in way.sites if focus.task.intent == "remove" else []:
            yield anchor(site.path, site.lines[0], f"names {code(way.name)} on {counted(len(site.lines), 'line')}")
