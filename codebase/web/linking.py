"""Joining the routers of different files: each `Link` becomes a mount of the routers that it names."""

import posixpath
from collections import defaultdict
from pathlib import PurePosixPath

from ..program import Program
from ..semantic.sources import Definition
from .mounts import OWN_FIELD, Link, Mount, Router, Wiring

# Where a Django module keeps its routes.
_URL_LIST = "urlpatterns"


def link_routers(program: Program, wirings: dict[str, Wiring]) -> None:
    """`wirings` are by file. All links are looked up before any is made, since a mount changes what a file offers."""
    finder = _RouterFinder(program, wirings)
    links = [(link, finder.linked(path, link)) for path, wiring in wirings.items() for link in wiring.links]
    borrowed: list[tuple[Router, Mount]] = []
    for path, wiring in wirings.items():
        for name, line in wiring.borrowed.items():
            own = wiring.routers["", name]
            if lender := next((router for router in finder.named(path, line, name) if router is not own), None):
                borrowed.append((own, Mount(lender, path, 0)))
    mounting = defaultdict[Router, set[tuple[str, str, int]]](set)
    for link, routers in links:
        parent = link.mount.parent
        for router in routers:
            if router is not parent:
                router.mounts.append(link.mount)
                mounting[parent].add((link.name, link.mount.path, link.mount.line))
    for parent, mounted in mounting.items():
        # `app.use("/auth", authRoutes)` mounts a router, which is no middleware.
        parent.layers = [layer for layer in parent.layers if (layer.name, layer.path, layer.since) not in mounted]
    for router, mount in borrowed:
        router.mounts.append(mount)


class _RouterFinder:
    def __init__(self, program: Program, wirings: dict[str, Wiring]) -> None:
        self._program, self._wirings = program, wirings

    def linked(self, path: str, link: Link) -> list[Router]:
        match link.kind:
            case "controllers":
                return [router for wiring in self._wirings.values() for router in wiring.controllers]
            case "module":
                return self._of_files(self._program.modules.files(path, link.name) or self._files(path, link.name))
            case "file":
                return self._of_files(self._files(path, link.name))
            case "call":
                return self._of_definitions(self._resolved(path, link.line, link.name), variables=False)
            case "name":
                return self.named(path, link.line, link.name) or self.named(path, link.line, f"{link.name}.{_URL_LIST}")

    def named(self, path: str, line: int, name: str) -> list[Router]:
        """The router that a variable or an object's field holds, or those that a function makes."""
        owner, _, field = name.rpartition(".")
        for holder in self._program.resolver.classes(path, line, owner):
            if (wiring := self._wirings.get(holder.path)) and (held := wiring.routers.get(("", OWN_FIELD + field))):
                return [held]
        return self._of_definitions(self._resolved(path, line, name), variables=True)

    def _resolved(self, path: str, line: int, name: str) -> list[Definition]:
        likely = self._program.resolver.resolve(path, line, name).likely
        # A variable that holds an import comes before what it imports.
        return [definition for definition in reversed(likely) if definition.path in self._wirings]

    def _of_definitions(self, definitions: list[Definition], *, variables: bool) -> list[Router]:
        for path, symbol in definitions:
            routers = self._wirings[path].routers
            if variables and symbol.name and (held := routers.get(("", symbol.name))):
                return [held]
            inside = [router for (function, _), router in routers.items() if function and function == symbol.name]
            if outermost := _outermost(path, inside):
                return outermost
        return []

    def _of_files(self, paths: list[str]) -> list[Router]:
        for path in filter(self._wirings.__contains__, paths):
            routers = self._wirings[path].routers
            offered = [routers["", _URL_LIST]] if ("", _URL_LIST) in routers else list(routers.values())
            if outermost := _outermost(path, offered):
                return outermost
        return []

    def _files(self, path: str, written: str) -> list[str]:
        """The file that a path in the code means, from its own folder or from the nearest above that has it."""
        name = written.lstrip("/").removesuffix(suffix := PurePosixPath(path).suffix) + suffix
        candidates = (posixpath.normpath(folder / name) for folder in PurePosixPath(path).parents)
        return [candidate for candidate in candidates if candidate in self._wirings][:1]


def _outermost(path: str, routers: list[Router]) -> list[Router]:
    """Those that their own file does not mount."""
    return [router for router in dict.fromkeys(routers) if all(mount.path != path for mount in router.mounts)]
