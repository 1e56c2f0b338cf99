"""The competing ways in which a repository handles common concerns, and where each is used."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.families import family_of
from ...codebase.files.roles import Role
from ...codebase.libraries.conventions import approaches, label_of
from ...codebase.libraries.queries import Queries
from ...codebase.semantic.calls import Reference
from ...codebase.syntax.facts import Use
from ...codebase.web import guard_names
from ...config.agents import AgentName
from .focus import Focus, is_within

DATA_ACCESS, RELATED_ROWS = "data access", "loading related rows"
SPLICED_SQL, BOUND_SQL = "SQL built from strings", "SQL with bound parameters"
PER_ITEM, BATCHED = "one query for each item", "one query for the whole list"
CAUTIONS = {
    SPLICED_SQL: "a value from a caller becomes part of the statement; bind it as a parameter",
    PER_ITEM: "the number of queries grows with the data; load the rows before the loop",
}

CONFIGURATION = re.compile(r"(?i)(^|[/_.-])(config\w*|conf|settings?|env\w*|options|bootstrap|[wa]sgi)[/_.-]")

Classifier = Callable[[Use, str], str | None]


@dataclass(frozen=True)
class Topic:
    name: str
    # Words by which a prompt raises it.
    keywords: str
    # Gives the approach that a use stands for, if any. The packs are asked first.
    classify: Classifier | None
    # The agent whose checked finding settles a disagreement.
    specialist: AgentName | None = None
    role: Role = "source"
    # Files that provide what the topic is about, and so do not show how to use it.
    aside: re.Pattern[str] | None = None
    # For a topic that names alone do not show: the approaches among a file's queries.
    among_queries: Callable[[Queries, str], Iterator[tuple[Use, str]]] | None = None


def _by_name(*entries: tuple[str, str, str]) -> Classifier:
    """Each entry is the kinds of use, a pattern for the name, and a label that may refer to the pattern's groups.

    So the labels come from the repository: nothing here needs to know what its guards or errors are called.
    """
    compiled = [(kinds.split(), re.compile(pattern), label) for kinds, pattern, label in entries]

    def classify(use: Use, _: str) -> str | None:
        for kinds, pattern, label in compiled:
            if use.kind in kinds and (match := pattern.search(use.name)):
                return match.expand(label)
        return None

    return classify


def data_access(queries: Queries, path: str) -> Iterator[tuple[Use, str]]:
    for use, query in queries.in_file(path):
        if use.sql:
            yield use, SPLICED_SQL if use.sql == "spliced" else BOUND_SQL
        elif query.way:
            yield use, query.way


def _related_rows(queries: Queries, path: str) -> Iterator[tuple[Use, str]]:
    repeated = [use for use, query in queries.in_file(path) if use.loop and query.kind == "read"]
    yield from ((use, PER_ITEM) for use in repeated)
    yield from ((use, BATCHED) for use in queries.batches(path) if use not in repeated)


def _guard(use: Use, _: str) -> str | None:
    if use.kind == "decorator" and guard_names.purposes_in_front(use.name):
        return f"`@{use.name}`"
    return f"`{use.last}()`" if use.kind == "call" and guard_names.is_check(use.name) else None


_LEVELS = r"(?i:debug|info|warn|warning|error|exception|critical|fatal|log|print(?:f|ln)?)"
TOPICS = (
    Topic(DATA_ACCESS, "query database sql db table column schema", None, "security", among_queries=data_access),
    Topic(RELATED_ROWS, "slow performance", None, "performance", among_queries=_related_rows),
    Topic(
        "authentication",
        "auth authentication authorization login permission access",
        _guard,
        "security",
    ),
    Topic(
        "validation",
        "validation validate input form invalid",
        _by_name(("call", r"^([vV]alidat\w+)\.[A-Za-z]\w*$", r"functions of `\1`")),
        "security",
    ),
    Topic(
        "error handling",
        "error exception fail failure retry reject crash",
        _by_name(("raise", r"(\w+)$", r"raising `\1`")),
    ),
    Topic(
        "logging",
        "log logging logger",
        _by_name(("call", rf"^(?:self\.|this\.)?(_?(?i:log|logger|logging)(?:\(\))?)\.{_LEVELS}$", r"`\1`")),
    ),
    Topic(
        "configuration",
        "config configuration configurable setting environment",
        _by_name(
            ("read", r"^(settings)\.[A-Z_]+$", "`settings.NAME`"),
            ("call", r"^(config|env|setting|Settings\.get)$", r"`\1()`"),
            ("call", r"^([cC]onfig\.[A-Z]\w*)\.\w+$", r"`\1`"),
        ),
        aside=CONFIGURATION,
    ),
    Topic(
        "tests",
        "",
        _by_name(("base", r"(\w*Test(?:Case)?)$", r"classes that extend `\1`")),
        role="test",
    ),
)
TOPIC_NAMED = {topic.name: topic for topic in TOPICS}

Tally = dict[str, list[Reference]]


def tally(codebase: Codebase, topic: Topic, paths: Iterable[str]) -> Tally:
    """Return each approach's uses, a line counting once, with the commonest approach first."""
    paths = tuple(paths)
    return codebase.remembered(("tally", topic.name, paths), lambda: _tally(codebase, topic, paths))


def in_file(codebase: Codebase, topic: Topic, path: str) -> Tally:
    def find() -> Tally:
        found: defaultdict[str, dict[int, Reference]] = defaultdict(dict)
        for use, approach in _classified(codebase, topic, path):
            found[approach].setdefault(use.line, Reference(path, use))
        return {approach: list(uses.values()) for approach, uses in found.items()}

    return codebase.remembered((topic.classify, topic.name, path), find)


def _classified(codebase: Codebase, topic: Topic, path: str) -> Iterator[tuple[Use, str]]:
    if topic.among_queries:
        yield from topic.among_queries(codebase.queries, path)
    if topic.classify and not (topic.aside and topic.aside.search(path)):
        family = family_of(path)
        described = approaches(codebase.packs, family, topic.name)
        # Most uses differ from an earlier one only in their place, so classify each kind once. With the approach
        # stands whether the name may be another for what a pack describes.
        known = codebase.remembered((topic.classify, family), dict[tuple[str, str], tuple[str | None, bool]])
        for use in codebase.facts(path).uses:
            if (key := (use.kind, use.name)) not in known:
                approach = label_of(described.of_chain(use.name), use.name, use) or topic.classify(use, family)
                known[key] = approach, not approach and bool(described.possible(use.name))
            approach, may_be_renamed = known[key]
            if may_be_renamed:
                approach = label_of(*described.of_meaning(path, use, codebase.resolver), use)
            if approach:
                yield use, approach


def _tally(codebase: Codebase, topic: Topic, paths: Iterable[str]) -> Tally:
    found: Tally = {}
    for path in dict.fromkeys(paths):
        for approach, uses in in_file(codebase, topic, path).items():
            found.setdefault(approach, []).extend(uses)
    return ranked(found)


def ranked(uses: Tally) -> Tally:
    return dict(
        sorted(((name, places) for name, places in uses.items() if places), key=lambda item: (-len(item[1]), item[0]))
    )


def narrowed(uses: Tally, keep: Callable[[Reference], bool]) -> Tally:
    return ranked({approach: list(filter(keep, places)) for approach, places in uses.items()})


def at_task(codebase: Codebase, topic: Topic, focus: Focus) -> Tally:
    """The uses within the very functions that the task is about."""
    if topic.role == "test":
        return tally(codebase, topic, [test.path for test in focus.tests])
    spans = {path: own for path, own in focus.spans().items() if family_of(path) == focus.family}

    def is_inside(reference: Reference) -> bool:
        # A decorator stands above the line on which its function begins.
        holder = codebase.facts(reference.path).holder(reference.use)
        line = holder.line if holder and reference.use.kind == "decorator" else reference.use.line
        return is_within(spans, reference.path, line)

    return narrowed(tally(codebase, topic, list(spans)), is_inside)


def raised_topics(prompt: str) -> list[Topic]:
    said = set(words.stems(prompt[:2000]))
    return [topic for topic in TOPICS if said.intersection(words.stems(topic.keywords))]


def touched_topics(codebase: Codebase, prompt: str, focus: Focus) -> list[Topic]:
    """The topics that the prompt raises come first, then those that the task's code has to deal with."""
    raised = raised_topics(prompt)
    return raised + [topic for topic in TOPICS if topic not in raised and is_telling(at_task(codebase, topic, focus))]


def is_telling(uses: Tally) -> bool:
    """Whether the uses show a habit. A single use does not, unless its approach has a caution."""
    return sum(map(len, uses.values())) > 1 or any(approach in CAUTIONS for approach in uses)


def is_contested(uses: Tally) -> bool:
    """Where there is one way and it is sound, there is nothing to decide."""
    return len(uses) > 1 or any(approach in CAUTIONS for approach in uses)


def is_contested_in(codebase: Codebase, topic: Topic, paths: Iterable[str]) -> bool:
    """It reads no more files than it takes to know."""
    seen: Tally = {}
    for path in paths:
        seen |= in_file(codebase, topic, path)
        if is_contested(seen):
            return True
    return False
