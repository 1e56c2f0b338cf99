"""One file's entry points and routers, read once from its sketch."""

from collections.abc import Iterable
from functools import partial

from ..files.families import family_of
from ..program import Program
from ..syntax.reading import is_parsed
from .endpoints import Endpoint, Route
from .file_routes import url_of
from .frameworks import frameworks
from .registrations import RegistrationReader
from .routers import Wiring
from .signatures import Receiver
from .sketch import SKETCH, has_directive
from .trees import shared_trees

_NONE = Wiring()


def wiring_of(program: Program, path: str) -> Wiring:
    return program.remembered((Wiring, path), partial(_read, program, path))


def endpoints(program: Program, paths: Iterable[str]) -> list[Endpoint]:
    """The routes that some files register."""
    return [found for path in paths for found in wiring_of(program, path).endpoints if found.route.kind == "route"]


def routes_in(program: Program, path: str) -> list[Route]:
    return program.remembered((Route, path), lambda: [endpoint.route for endpoint in endpoints(program, [path])])


def receivers_in(program: Program, path: str) -> tuple[Receiver, ...]:
    return program.result(SKETCH, path).receivers if path in program.files and is_parsed(path) else ()


def _read(program: Program, path: str) -> Wiring:
    if path not in program.files or not is_parsed(path):
        return _NONE
    known = frameworks(program.packs, family_of(path))
    root, entries = program.result(SKETCH, path).root, known.files
    placed = [(entry, url) for entry in entries if (url := url_of(path, entry)) is not None]
    if root is None and any("default" in entry.exports for entry, _ in placed):
        # Most files have a default export, so it is no reason for a sketch.
        root = shared_trees(program).root(path)
    if root is None and not known.service_folders.isdisjoint(path.split("/")):
        root = shared_trees(program).root(path)
    if root is None:
        return _NONE
    reader = RegistrationReader(program, path)
    reader.read(root)
    for entry, url in [*placed, *((entry, "") for entry in entries if has_directive(root, [entry]))][:1]:
        reader.export(root, entry, url)
    wiring = reader.wiring
    kept = ((found, router) for found, router in wiring.endpoints.items())
    wiring.endpoints = {one: router for one, router in kept if not one.view or router.has_action(one.route.action)}
    return wiring
