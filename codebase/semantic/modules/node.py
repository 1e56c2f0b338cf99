"""What `package.json` says about imports: workspace packages, their entry points, and libraries."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from .dependencies import dependencies
from .layout import below, closest, folder_of, is_relative, join
from .manifests import Manifests, Table, items, string, strings, table

_BUILT_IN = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
    stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib""".split()
)
_LOCAL_PATHS = ("file:", "link:", "portal:")


class Match(NamedTuple):
    value: object
    # What the `*` of the key stands for.
    wildcard: str


def best_match(patterns: Table, name: str) -> Match | None:
    """An exact key, or else the pattern with the longest text before its `*`."""
    if name in patterns:
        return Match(patterns[name], "")
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name[len(before) :].endswith(after):
            return Match(patterns[pattern], name[len(before) :].removesuffix(after))
    return None


def split_package(module: str) -> tuple[str, str]:
    """`@acme/ui/forms/input` gives `@acme/ui` and `forms/input`."""
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _alternatives(target: object) -> Iterator[str]:
    """The paths under every condition, since which one holds depends on the build. Declarations come last."""
    if isinstance(target, str):
        yield target
    conditions = table(target)
    for option in items(target) + [conditions[name] for name in sorted(conditions, key=lambda name: name == "types")]:
        yield from _alternatives(option)


def _mapped(patterns: Table, name: str) -> list[str]:
    match = best_match(patterns, name)
    return [target.replace("*", match.wildcard) for target in _alternatives(match.value)] if match else []


class NodePackages:
    def __init__(self, manifests: Manifests) -> None:
        self._manifests = manifests
        self._declared: dict[tuple[str, ...], dict[str, tuple[str, str]]] = {}

    def find(self, folder: str, name: str) -> str | None:
        """The folder of the repository's package that code in `folder` knows by a name."""
        version, declared_in = self._dependencies(folder).get(name, ("", ""))
        path = version.partition(":")[2] if version.startswith((*_LOCAL_PATHS, "workspace:")) else version
        if version.startswith(_LOCAL_PATHS) or is_relative(path):
            return join(declared_in, path)
        found = closest(join(folder, "*"), self._by_name.get(name, ()))
        if found is None:
            return None
        is_linked = version.startswith("workspace:") or not self.is_library(folder, name)
        return folder_of(found) if is_linked or self._is_in_workspace(folder_of(found)) else None

    def is_library(self, folder: str, name: str) -> bool:
        return name in _BUILT_IN or name in self._dependencies(folder)

    def entries(self, package: str, subpath: str) -> list[str]:
        """The targets that a package offers for a subpath, relative to its folder and best first."""
        manifest = self._manifests.read(join(package, "package.json"))
        exports = manifest.get("exports")
        by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
        exported = _mapped(by_subpath, f"./{subpath}" if subpath else ".")
        if subpath:
            return [*exported, subpath]
        return exported + [
            string(manifest, key) for key in ("source", "module", "main", "types", "typings") if string(manifest, key)
        ]

    def private_import(self, folder: str, module: str) -> tuple[str, list[str]]:
        """The folder of the nearest package, and what its `imports` field gives for a module such as `#db`."""
        for path in self._manifests.above(folder, "package.json")[:1]:
            return folder_of(path), _mapped(table(self._manifests.read(path), "imports"), module)
        return "", []

    def config_targets(self, folder: str, module: str) -> list[str]:
        """Where a `tsconfig.json` may lie that is extended by its package's name."""
        name, subpath = split_package(module)
        package = self.find(folder, name)
        if package is None:
            return []
        default = string(self._manifests.read(join(package, "package.json")), "tsconfig")
        return [join(package, entry) for entry in (*self.entries(package, subpath), subpath or default)]

    def _dependencies(self, folder: str) -> dict[str, tuple[str, str]]:
        """By name: the version, and the folder of the nearest manifest that asks for it."""
        manifests = tuple(self._manifests.above(folder, "package.json"))
        if manifests not in self._declared:
            self._declared[manifests] = {
                name: (version, folder_of(path))
                for path in reversed(manifests)
                for name, version in dependencies(self._manifests, path) or ()
            }
        return self._declared[manifests]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._manifests.named("package.json"):
            paths.setdefault(string(self._manifests.read(path), "name"), []).append(path)
        return paths

    def _is_in_workspace(self, package: str) -> bool:
        for path in self._manifests.above(package, "package.json", "pnpm-workspace.yaml"):
            data, member = self._manifests.read(path), below(folder_of(path), package) or ""
            globs = strings(data, "workspaces") + strings(data, "workspaces", "packages") + strings(data, "packages")
            is_left_out = any(fnmatchcase(member, join(glob[1:])) for glob in globs if glob.startswith("!"))
            if not is_left_out and any(fnmatchcase(member, join(glob)) for glob in globs):
                return True
        return False
