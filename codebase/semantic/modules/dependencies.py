"""The packages that a manifest asks for."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple
from xml.etree import ElementTree

from .layout import name_of
from .manifests import Manifests, Table, items, string, strings, table, value

# A Gradle build is a program, so only its usual forms are read: `"group:name:1.0"` and `id "name" version "1.0"`.
_GRADLE = re.compile(r"""["':](?P<name>[\w.-]+)(?:(?::|["']\)? version ["'])(?P<version>\d[\w.+-]*)|(?=["']))""")
_GEM = re.compile(
    r"""^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["'](?P<name>[\w.-]+)["'](?:, *["'](?P<version>[^"'\n]+)["'])?""",
    re.MULTILINE,
)


class Dependency(NamedTuple):
    name: str
    # As the manifest gives it, which may be a range, a path or nothing.
    version: str = ""


def _requirements(lines: Iterable[str]) -> Iterator[Dependency]:
    # Every search imports this module, and few get here.
    from packaging.requirements import InvalidRequirement, Requirement

    for line in lines:
        written = line.partition("#")[0].partition(" --")[0].strip(" \t\\")
        with suppress(InvalidRequirement):
            requirement = Requirement(written)
            bounds = sorted(requirement.specifier, key=lambda bound: written.find(bound.operator))
            yield Dependency(requirement.name, ",".join(map(str, bounds)))


def _versions(*tables: Table) -> Iterator[Dependency]:
    """For tables that map a name to its version, or to a table with a `version`."""
    for entries in tables:
        yield from (Dependency(name, string(entry) or string(entry, "version")) for name, entry in entries.items())


def _pyproject(data: Table) -> Iterator[Dependency]:
    tool = table(data, "tool")
    lists = [
        value(data, "project", "dependencies"),
        *table(data, "project", "optional-dependencies").values(),
        *table(data, "dependency-groups").values(),
        *table(tool, "pdm", "dev-dependencies").values(),
        *(value(tool, manager, "dev-dependencies") for manager in ("uv", "rye")),
        value(tool, "flit", "metadata", "requires"),
        *table(tool, "flit", "metadata", "requires-extra").values(),
    ]
    for environment in table(tool, "hatch", "envs").values():
        lists += [value(environment, "dependencies"), value(environment, "extra-dependencies")]
    yield from _requirements(line for lines in lists for line in strings(lines))
    poetry = table(tool, "poetry")
    groups = (table(group, "dependencies") for group in table(poetry, "group").values())
    yield from _versions(table(poetry, "dependencies"), table(poetry, "dev-dependencies"), *groups)


def _setup_cfg(data: Table) -> Iterator[Dependency]:
    lists = [value(data, "options", field) for field in ("install_requires", "tests_require")]
    lists += table(data, "options.extras_require").values()
    return _requirements(line for lines in lists for line in string(lines).split("\n"))


def _setup_py(text: str) -> Iterator[Dependency]:
    """Requirements often reach `setup()` through variables, so every list of strings counts, but for the keywords."""
    nodes = list(ast.walk(ast.parse(text)))
    others = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg in ("keywords", "packages")]
    lists = (node for node in nodes if isinstance(node, ast.List | ast.Tuple) and node not in others)
    constants = (item.value for node in lists for item in node.elts if isinstance(item, ast.Constant))
    return _requirements(constant for constant in constants if isinstance(constant, str))


def _go_mod(data: Table) -> Iterator[Dependency]:
    yield from (Dependency("go", " ".join(strings(arguments))) for arguments in items(data, "go"))
    yield from (Dependency(*strings(arguments)[:2]) for arguments in items(data, "require") if arguments)


def _pom(text: str) -> Iterator[Dependency]:
    root = ElementTree.fromstring(text)
    properties = {f"${{{entry.tag.rpartition('}')[2]}}}": entry.text for entry in root.iterfind("{*}properties/*")}
    for kind in ("parent", "dependency", "plugin"):
        for entry in root.iterfind(f".//{{*}}{kind}"):
            version = entry.findtext("{*}version", "").strip()
            yield Dependency(entry.findtext("{*}artifactId", "").strip(), properties.get(version) or version)


def _gradle(text: str) -> Iterator[Dependency]:
    lines = (line for line in text.split("\n") if not line.lstrip().startswith("//"))
    return (Dependency(match["name"], match["version"] or "") for line in lines for match in _GRADLE.finditer(line))


def _gemfile(text: str) -> Iterator[Dependency]:
    return (Dependency(match["name"], match["version"] or "") for match in _GEM.finditer(text))


def _fields(*names: str) -> Callable[[Table], Iterator[Dependency]]:
    return lambda data: _versions(*(table(data, name) for name in names))


def cargo_tables(cargo: Table) -> list[Table]:
    scopes = [cargo, *table(cargo, "target").values(), table(cargo, "workspace")]
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    return [table(scope, kind) for scope in scopes for kind in kinds]


_FROM_DATA: dict[str, Callable[[Table], Iterator[Dependency]]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "Pipfile": _fields("packages", "dev-packages"),
    "package.json": _fields("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"),
    "composer.json": _fields("require", "require-dev"),
    "go.mod": _go_mod,
    "pubspec.yaml": _fields("dependencies", "dev_dependencies", "environment"),
    "Cargo.toml": lambda data: _versions(*cargo_tables(data)),
}
_FROM_TEXT: dict[str, Callable[[str], Iterator[Dependency]]] = {
    **dict.fromkeys(
        ("*requirements*.txt", "*requirements*.in", "constraints*.txt"), lambda text: _requirements(text.split("\n"))
    ),
    **dict.fromkeys(("Gemfile", "*.gemspec"), _gemfile),
    "setup.py": _setup_py,
    "pom.xml": _pom,
    "build.gradle*": _gradle,
}


def dependencies(manifests: Manifests, path: str) -> list[Dependency] | None:
    """None if the manifest is broken."""
    if from_data := _FROM_DATA.get(name_of(path)):
        return None if manifests.problem(path) else list(from_data(manifests.read(path)))
    for pattern, from_text in _FROM_TEXT.items():
        if fnmatchcase(path if "requirements" in pattern else name_of(path), pattern):
            try:
                return list(from_text(manifests.contents.text(path)))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                return None
    return []
