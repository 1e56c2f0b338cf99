"""Joining the routers of different files: each `Link` becomes a mount of the routers that it names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from ..files.roles import stem_of
from ..program import Program
from ..semantic.sources import Definition
from .frameworks import Frameworks
from .layers import Layer
from .meanings import resolved
from .routers import DEFAULT_EXPORTS, LATEST, OWN_FIELD, TOP, Link, Mount, Router, Wiring
from .sketch import SKETCH


class Links:
    """What the files add to one another's routers. The routers are left as they are, since tables share them."""

    def __init__(self, program: Program, known: Frameworks, wirings: dict[str, Wiring]) -> None:
        self._program, self._known, self._wirings = program, known, wirings
        self._mounts, self._layers = defaultdict[Router, list[Mount]](list), defaultdict[Router, list[Layer]](list)
        # In `app.use("/auth", authRoutes)` a router is mounted, and is no middleware.
        self._mounted: set[tuple[str, str, int]] = set()
        # The routes that turned out to be mounts.
        self.superseded: set[Router] = set()
        # By file, the line that imports its folder last. That replaces earlier imports of the same routes.
        self._importers = {
            file: (link.mount.path, link.line)
            for wiring in wirings.values()
            for link in wiring.links
            if link.kind == "folder"
            for file, held in wirings.items()
            if f"{file}/".startswith(f"{link.name}/".lstrip("/")) and not held.is_placed
        }
        self._version = next((one.version for one in wirings.values() if one.version is not None), None)
        before = [layer for wiring in wirings.values() for layer in wiring.before_controllers]
        for controller in (router for wiring in wirings.values() for router in wiring.controllers):
            self._layers[controller] += before
        for path, wiring in wirings.items():
            for link in wiring.links:
                if link.kind == "plugins":
                    self._join_folder(path, link)
                else:
                    self._join(path, link)
            for name, line in wiring.borrowed.items():
                own = wiring.routers[TOP][name]
                for lender in [router for router in self._named(path, line, name) if router is not own][:1]:
                    self._mounts[own].append(Mount(lender, path, LATEST))

    def mounts(self, router: Router) -> list[Mount]:
        return [*router.mounts, *self._mounts.get(router, ())]

    def version(self, router: Router) -> str:
        """What a controller's version adds to its URLs."""
        if router.version is None or self._version is None:
            return ""
        return f"v{version}" if (version := router.version or self._version) else ""

    def layers(self, router: Router, pattern: str) -> list[Layer]:
        own = (
            layer for layer in router.layers_at(pattern) if (layer.name, layer.path, layer.since) not in self._mounted
        )
        return [*own, *self._layers.get(router, ())]

    def _join(self, path: str, link: Link) -> None:
        parent = link.mount.parent
        for router in (router for router in self._linked(path, link) if router is not parent):
            self._mounts[router].append(link.mount)
            self._mounted.add((link.name, path, link.mount.line))
            self.superseded.update([link.instead_of] if link.instead_of else [])
            if router.role == "parameter" and link.kind == "call":
                # What a function puts on its parameter holds for the caller's later routes too.
                added = (layer for layer in router.layers if not layer.under)
                self._layers[parent] += [layer._replace(since=link.line + 1, since_path=path) for layer in added]
            else:
                self._layers[parent] += filter(self._is_unscoped, router.layers)

    def _join_folder(self, path: str, link: Link) -> None:
        top = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.name))
        folders = {"": Router(mounts=[link.mount])}
        for file in (file for file in self._wirings if file.startswith(f"{top}/")):
            folder = ""
            for name in PurePosixPath(file).relative_to(top).parts[:-1]:
                prefix = "" if link.is_flat else f":{name[1:]}" if name.startswith("_") else name
                outer, folder = folders[folder], f"{folder}/{name}"
                folders.setdefault(folder, Router(prefix, mounts=[Mount(outer, path, link.line)]))
            for router in self._of_files([file]):
                self._mounts[router].append(Mount(folders[folder], path, link.line))
                if stem_of(file) in link.hooks:
                    self._layers[folders[folder]] += router.layers
                else:
                    self._layers[link.mount.parent] += filter(self._is_unscoped, router.layers)

    def _is_unscoped(self, layer: Layer) -> bool:
        imports = self._program.facts(layer.path).imports if self._known.unscoped else ()
        return any(entry.module in self._known.unscoped for entry in imports)

    def _linked(self, path: str, link: Link) -> list[Router]:
        match link.kind:
            case "controllers":
                return [router for wiring in self._wirings.values() for router in wiring.controllers]
            case "module":
                for name in sorted(self._known.lists):
                    listed = self._program.resolver.imported(path, link.name, (name,)).known
                    if routers := self._of_definitions(listed, variables=True):
                        return routers
                return self._of_files(self._program.modules.files(path, link.name) or self._files(path, link.name))
            case "file" | "plugins":
                return self._of_files([link.name] if link.name in self._wirings else self._files(path, link.name))
            case "folder":
                held = (self._wirings[file] for file, place in self._importers.items() if place == (path, link.line))
                return [router for wiring in held for router in (*wiring.controllers, wiring.routers[TOP][""])]
            case "call":
                called = resolved(self._program, path, link.line, link.name).likely
                # A method of an interface has several implementations.
                return [router for function in called for router in self._given(function, *link.rank)]
            case "name":
                return self._named(path, link.line, link.name)

    def _given(self, function: Definition, rank: int, count: int) -> list[Router]:
        routers = self._of_definitions([function], variables=False)
        parameters = sorted((one for one in routers if one.role == "parameter"), key=lambda one: one.position)
        return [parameters[rank]] if len(parameters) == count > 1 else routers

    def _named(self, path: str, line: int, name: str) -> list[Router]:
        """The router that a variable, a module or an object's field holds, or those that a function makes."""
        owner, _, field = name.rpartition(".")
        for holder in self._program.resolver.classes(path, line, owner):
            if held := self._at_top(holder.path).get(OWN_FIELD + field):
                return [held]
        for chain in (name, *(f"{name}.{listed}" for listed in sorted(self._known.lists))):
            if routers := self._of_definitions(resolved(self._program, path, line, chain).likely, variables=True):
                return routers
        if owner and field in self._known.same_router:
            return self._named(path, line, owner)
        return [] if owner else self._default_export(path, name)

    def _default_export(self, path: str, name: str) -> list[Router]:
        """An expression that is exported as it stands has no definition."""
        module = self._program.result(SKETCH, path).modules.get(name)
        if module:
            for file in self._program.modules.files(path, module):
                exported = [router for own, router in self._at_top(file).items() if own in DEFAULT_EXPORTS]
                # A plugin may be wrapped as it is exported.
                return exported or [router for router in self._of_files([file]) if router.role == "parameter"]
        return []

    def _of_definitions(self, definitions: list[Definition], *, variables: bool) -> list[Router]:
        # A variable that holds an import comes before what it imports.
        for path, symbol in (found for found in reversed(definitions) if found.path in self._wirings):
            if symbol.kind == "constant":
                if variables and (held := self._at_top(path).get(symbol.name)):
                    return [held]
            elif outermost := _outermost(self._wirings[path].routers.get(symbol.line, {}).values()):
                return outermost
        return []

    def _of_files(self, paths: list[str]) -> list[Router]:
        for path in filter(self._wirings.__contains__, paths):
            listed = [router for name, router in self._at_top(path).items() if name in self._known.lists]
            every = (router for routers in self._wirings[path].routers.values() for router in routers.values())
            if outermost := _outermost(listed or every):
                return outermost
        return []

    def _at_top(self, path: str) -> dict[str, Router]:
        return self._wirings[path].routers.get(TOP, {}) if path in self._wirings else {}

    def _files(self, path: str, written: str) -> list[str]:
        """The file that a path in the code means, from its own folder or from the nearest above that has it."""
        name = written.lstrip("/").removesuffix(suffix := PurePosixPath(path).suffix) + suffix
        candidates = (posixpath.normpath(folder / name) for folder in PurePosixPath(path).parents)
        return [candidate for candidate in candidates if candidate in self._wirings][:1]


def _outermost(routers: Iterable[Router]) -> list[Router]:
    """Those that their own file does not mount."""
    return [router for router in dict.fromkeys(routers) if not router.mounts]
