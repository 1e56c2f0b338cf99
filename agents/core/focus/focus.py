"""What is known about a task before any agent runs."""

from dataclasses import dataclass, field

from ....codebase.codebase import Codebase
from ....codebase.files.evidence import Evidence
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.search.forecast import Forecast
from ....codebase.search.graph import Graph
from ....codebase.search.matches import Match
from ....codebase.search.query import Term
from ....codebase.search.ranking import Ranking
from ....codebase.semantic.calls import Reference
from ....codebase.syntax.facts import Symbol
from ....codebase.web.endpoints import Endpoint
from ....routing.kinds import RequestKind
from ....routing.subject import Subject
from .guards import GuardPrecedent
from .mechanisms import Mechanism
from .task import Task
from .way import Site, Way

Span = tuple[int, int]


@dataclass
class Focus:
    kind: RequestKind
    subject: Subject
    task: Task
    graph: Graph
    # What search makes of the whole prompt. None for a review of the whole repository.
    ranking: Ranking | None = None
    # For a change: what history and links say of the files that it will touch.
    forecast: Forecast | None = None
    # The files that matter, best first.
    matches: list[Match] = field(default_factory=list[Match])
    # Those of them that search alone would put first.
    by_words: list[str] = field(default_factory=list[str])
    # Those of them that are there because a leading specialist looks at such files.
    besides: list[Match] = field(default_factory=list[Match])
    # The definitions of symbols that the task spells out.
    named: list[tuple[str, Symbol]] = field(default_factory=list[tuple[str, Symbol]])
    # The symbol to rename or remove, when it has no definition.
    undefined: str = ""
    # What the task adds, and the code that already goes by that name.
    term: Term | None = None
    existing: list[Mechanism] = field(default_factory=list[Mechanism])
    # The routes that the task covers, and the checks on them that it is modelled on.
    endpoints: list[Endpoint] = field(default_factory=list[Endpoint])
    guards: list[GuardPrecedent] = field(default_factory=list[GuardPrecedent])
    # Those of the routes for which no such check was found.
    unchecked: list[Endpoint] = field(default_factory=list[Endpoint])
    # For a change: the way of the sibling that it follows, or of the feature that it removes.
    way: Way | None = None
    # For a change: the lines with each name that it spells, outside its model, and that few files have.
    spelled: dict[str, list[Site]] = field(default_factory=dict[str, list[Site]])
    # The task's words that the best file lacks, when that is most of them and so the match is a guess.
    lacking: list[str] = field(default_factory=list[str])
    # The task's words that no file has, when that is most of them and so the task is about something else.
    missing: list[str] = field(default_factory=list[str])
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
        files = [(match.file, match.spans) for match in self.matches]
        structure = (self.existing, self.guards, self.unchecked, self.way, self.spelled)
        return repr((self.kind, files, self.by_words, self.lacking, self.missing, structure, self.tests))

    def registered_with(self, mechanism: Mechanism) -> Reference | None:
        """Return the place where a mechanism stands in the same central list as the model's check, if it does."""
        lists = {user.path for guard in self.guards if guard.is_central for user in guard.users}
        return next((user for user in mechanism.users if user.path in lists), None)

    def touched(self, codebase: Codebase) -> list[str]:
        """The source files in which to look for faults."""
        if self.task.intent == "review" and not self.matches:
            paths = codebase.paths("source")
        else:
            paths = [match.path for match in self.sources] + [endpoint.handler_path for endpoint in self.endpoints]
        return [path for path in dict.fromkeys(paths) if family_of(path)]

    def spans(self) -> dict[str, list[Span]]:
        """The very functions that the task is about."""
        spans: dict[str, list[Span]] = {}
        for match in self.sources:
            functions = [(symbol.line, symbol.end) for symbol in match.symbols if symbol.kind in ("function", "method")]
            spans[match.path] = [*match.spans, *functions]
        for endpoint in self.endpoints:
            spans.setdefault(endpoint.handler_path, []).append(endpoint.span)
        return spans


def is_within(spans: dict[str, list[Span]], path: str, line: int) -> bool:
    return any(first <= line <= last for first, last in spans.get(path, ()))
