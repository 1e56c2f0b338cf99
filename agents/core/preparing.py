"""Working out ahead what any question about a repository will need, for a resident process to hold."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.roles import Role
from ...codebase.libraries.loading import Packs
from ...codebase.processes import collect_garbage
from ...codebase.search.faults.bodies import bodies_in
from ...codebase.search.graph import Graph
from ...codebase.search.members import members_of
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.extract import OUTLINE
from ...codebase.syntax.held import HELD, Wanted
from ...codebase.syntax.reading import is_parsed
from ...codebase.web.application import Applications
from ...config.errors import InputError
from . import approaches


def hold(wanted: Wanted) -> Iterator[None]:
    """It pauses often, so that its caller can serve requests meanwhile. A part of a model serves as well as a whole."""
    yield from HELD.load(wanted)
    if wanted.snapshot is None:
        return
    codebase = Codebase(wanted.snapshot, wanted.caches)
    try:
        codebase.packs = Packs.of_repository(wanted.root)
    except InputError:
        # The next request says what is wrong with it.
        return
    if codebase.held_model:
        return
    parsed = filter(is_parsed, codebase.paths("source", "test"))
    files = {path: (codebase.files[path], {OUTLINE, *map(codebase.filled, codebase.ALWAYS)}) for path in parsed}
    yield from HELD.load(wanted._replace(files=files))
    held = codebase.held
    held.model, had_model = codebase, held.model is not None
    if had_model:
        collect_garbage()
    for _ in _steps(codebase):
        yield
        if held.model is not codebase or not HELD.make_room(held):
            return


def _steps(codebase: Codebase) -> Iterator[object]:
    """Those that most questions need come first."""
    sources, graph = codebase.paths("source"), Graph(codebase)
    yield from _names(codebase, "source")
    for path in sources:
        classes = (Definition(path, one) for one in codebase.outline(path).symbols if one.kind == "class")
        yield list(map(codebase.resolver.hierarchy.ancestors, classes)), members_of(path, codebase)
    yield from (application.routes for application in Applications(codebase, sources).values())
    yield from _names(codebase, "test")
    yield from (bodies_in(graph.hops.units[path], codebase) for path in filter(is_parsed, sources))
    yield from map(graph.prepare, codebase.paths("source", "test"))


def _names(codebase: Codebase, role: Role) -> Iterator[object]:
    for path in codebase.paths(role):
        codebase.imports.imported_by(path)
        codebase.resolver.resolve_file(path)
        yield [approaches.in_file(codebase, topic, path) for topic in approaches.TOPICS if topic.role == role]
