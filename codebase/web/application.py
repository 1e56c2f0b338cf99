"""The way in to this folder's tables. Each is worked out when it is first asked for, and shared from then on."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial

from ..files.families import family_of
from ..search.corpus import Corpus
from .guards import Guards
from .handlers import Handlers
from .routes import RouteTable
from .trees import SyntaxTrees


class Application:
    """Source files of one language, seen as a program that answers requests."""

    def __init__(self, program: Corpus, paths: list[str]) -> None:
        self.program, self.paths = program, paths
        self.trees = SyntaxTrees(program)

    @cached_property
    def handlers(self) -> Handlers:
        self.program.prepare_facts(self.paths)
        return Handlers(self.program, self.paths)

    @cached_property
    def routes(self) -> RouteTable:
        return RouteTable(self.program, self.paths, self.handlers, self.trees)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.program, self.handlers, self.routes, self.trees)


def application(program: Corpus, paths: list[str]) -> Application:
    """The application that some files of one language make."""
    return program.remembered((Application, *paths), partial(Application, program, paths))


def applications(program: Corpus, paths: Iterable[str]) -> dict[str, Application]:
    """The application of each family of languages among some files."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        families[family_of(path)].append(path)
    return {family: application(program, own) for family, own in families.items() if family}
