"""Routes and access rules that a framework reads from YAML files, each read into a `Wiring` as code is."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple, cast

from ..files.families import family_of
from ..files.roles import is_tooling
from ..libraries.format import web
from ..program import Program
from .endpoints import Endpoint, Route
from .frameworks import frameworks
from .layers import Layer
from .routers import TOP, Link, Mount, Router, Wiring
from .targets import class_named
from .views import shared_views

if TYPE_CHECKING:
    import yaml

_SUFFIXES = (".yaml", ".yml")
_SETTING = re.compile(r"%[\w.]+%")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
# What a URL's placeholders are filled with, before it is held against a rule.
_SAMPLES = ("en", "1")
# A repository's expression is only tried if it cannot take long.
_REPEATS_GROUP = re.compile(r"\)[*+{]")
_MOST_REPEATS, _MOST_CHOICES = 3, 6


class AccessRule(NamedTuple):
    # The folder of the application that it belongs to.
    root: str
    # None when it cannot be tried.
    pattern: re.Pattern[str] | None
    methods: list[str]
    # None when it lets anyone in.
    layer: Layer | None


def route_files(program: Program, paths: list[str]) -> dict[str, Wiring]:
    """Those of the applications to which some files of one language belong, in the order in which they are loaded."""
    family, found = family_of(paths[0]) if paths else "", dict[str, Wiring]()
    for entry in frameworks(program.packs, family).route_files:
        pending = [path for path, _ in _placed(program, entry.files, paths)]
        for path in pending:
            if path not in found:
                wiring = found[path] = _wiring(program, path, entry, family)
                pending += [link.name for link in wiring.links if link.kind == "file"]
    return found


def access_rules(program: Program, paths: list[str]) -> list[AccessRule]:
    entries = frameworks(program.packs, family_of(paths[0]) if paths else "").access_files
    return [
        rule
        for entry in entries
        for path, root in _placed(program, entry.files, paths)
        for rule in _rules(program, path, root, entry)
    ]


def layers_by_rule(rules: list[AccessRule], path: str, methods: str, url: str) -> list[Layer]:
    """The first rule that fits decides. A route for several methods is guarded only if all of them are."""
    samples = [_PLACEHOLDER.sub(sample, url) for sample in _SAMPLES] if rules else []
    fitting = [
        rule
        for rule in rules
        if path.startswith(rule.root) and (rule.pattern is None or any(map(rule.pattern.search, samples)))
    ]
    found = [
        next((rule.layer for rule in fitting if not rule.methods or method in rule.methods), None)
        for method in (methods.split(", ") if methods else web.HTTP_METHODS)
    ]
    return list(filter(None, found[:1])) if all(found) else []


def _placed(program: Program, patterns: tuple[str, ...], paths: list[str]) -> Iterator[tuple[str, str]]:
    """Each file with the folder from which its pattern starts."""
    candidates = [path for path in program.files if path.endswith(_SUFFIXES) and not is_tooling(path)]
    for pattern in patterns:
        for path in sorted(candidates):
            parts, depth = path.split("/"), pattern.count("/") + 1
            root = "".join(f"{part}/" for part in parts[:-depth])
            if fnmatchcase("/".join(parts[-depth:]), pattern) and any(own.startswith(root) for own in paths):
                yield path, root


def _wiring(program: Program, path: str, entry: web.RouteFile, family: str) -> Wiring:
    top = Router()
    wiring = Wiring(routers={TOP: {"": top}}, is_placed=True)
    for key, row in _pairs(_document(program, path)):
        line = key.start_mark.line + 1
        for imported in _texts(_at(row, *entry.imports))[:1]:
            for prefix in _texts(_at(row, *entry.prefix)) or [""]:
                mount = Mount(top, path, line, prefix)
                wiring.links += _imported(program, path, "" if imported in entry.all else imported, mount)
        for written in _texts(_at(row, *entry.handler))[:1]:
            name, _, action = written.partition("::")
            kind, views = class_named(program, family, name), shared_views(program, family)
            actions = [action] if action else [one.name for one in views.actions(kind)] if kind else []
            method = views.method(kind, actions[0]) if kind and actions else None
            router = Router(mounts=[Mount(top, path, line)], role="route", methods=_methods(_at(row, *entry.methods)))
            for url in _texts(_at(row, *entry.path)):
                route = Route("", url, written.rpartition("\\")[2].replace("::", "."), line, line, line)
                wiring.endpoints[Endpoint(path, route, *(method or (path, None)))] = router
    return wiring


def _imported(program: Program, path: str, written: str, mount: Mount) -> list[Link]:
    """`@ShopBundle/Controller` begins at a folder of that name."""
    place = written.partition("*")[0].partition("{")[0].rstrip("/")
    if place.startswith("@"):
        files = (file for file in program.files if f"/{place[1:]}" in f"/{file}")
        place = next((file[: file.index(place[1:])] + place[1:] for file in files), "?")
    elif place:
        place = posixpath.normpath(posixpath.join(posixpath.dirname(path), place))
    else:
        place = path.rpartition("config/")[0].rstrip("/")
    if place.endswith(_SUFFIXES):
        return [Link("file", place, mount.line, mount)] if place in program.files else []
    return [Link("folder", place, mount.line, mount)]


def _rules(program: Program, path: str, root: str, entry: web.AccessFile) -> Iterator[AccessRule]:
    for row in _items(_at(_document(program, path), entry.key)):
        if _at(row, *entry.conditions):
            continue
        roles = [role.strip() for text in _texts(_at(row, *entry.roles)) for role in text.split(",")]
        pattern = _compiled("".join(_texts(_at(row, *entry.path))))
        checks = ("identity",) if set(roles) & set(entry.signed_in) else ("identity", "rights")
        layer = Layer(entry.key.rpartition(".")[2], path, row.start_mark.line + 1, presumed=checks)
        is_open = not roles or not set(roles).isdisjoint(entry.public)
        if pattern or is_open:
            yield AccessRule(root, pattern, _methods(_at(row, *entry.methods)), None if is_open else layer)


def _compiled(written: str) -> re.Pattern[str] | None:
    pattern = _SETTING.sub("[^/]+", written)
    repeats, choices = sum(map(pattern.count, "*+{")), sum(map(pattern.count, "(?"))
    if _REPEATS_GROUP.search(pattern) or repeats > _MOST_REPEATS or choices > _MOST_CHOICES:
        return None
    try:
        return re.compile(pattern)
    except (re.error, OverflowError):
        return None


def _document(program: Program, path: str) -> "yaml.Node | None":
    """As nodes, which know their lines and build no objects."""
    import yaml

    try:
        return cast("yaml.Node | None", yaml.compose(program.text(path), Loader=yaml.BaseLoader))  # pyright: ignore[reportUnknownMemberType]
    except (yaml.YAMLError, RecursionError):
        return None


def _pairs(node: "yaml.Node | None") -> "list[tuple[yaml.Node, yaml.Node]]":
    return node.value if node and type(node).__name__ == "MappingNode" else []


def _items(node: "yaml.Node | None") -> "list[yaml.Node]":
    return node.value if node and type(node).__name__ == "SequenceNode" else []


def _at(node: "yaml.Node | None", *keys: str) -> "yaml.Node | None":
    """The first that is there. A dot leads into a map."""
    for key in keys:
        found = node
        for part in key.split("."):
            found = next((value for name, value in _pairs(found) if name.value == part), None)
        if found:
            return found
    return None


def _texts(node: "yaml.Node | None") -> list[str]:
    """One text, or those of a list or a map."""
    nodes = [node, *_items(node), *(value for _, value in _pairs(node))]
    return [one.value for one in nodes if one and isinstance(one.value, str)]


def _methods(node: "yaml.Node | None") -> list[str]:
    return [word for text in _texts(node) for word in re.split(r"[,| ]+", text.upper()) if word in web.HTTP_METHODS]
