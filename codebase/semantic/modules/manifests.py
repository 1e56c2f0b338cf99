"""Reading manifests. Each is parsed once, and a broken one reads as empty."""

import configparser
import json
import shlex
import tomllib
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, cast

from ...files.contents import Contents
from ...files.roles import role_of
from .layout import ancestors, join, name_of

Table = dict[str, object]

_NAMES = frozenset(
    "pyproject.toml setup.cfg setup.py manage.py Pipfile package.json pnpm-workspace.yaml tsconfig.json jsconfig.json "
    "composer.json go.mod go.work Cargo.toml pubspec.yaml requirements.txt".split()
)


def may_be_manifest(path: str) -> bool:
    """A `tsconfig.json` can extend a JSON file of any name."""
    is_named = name_of(path) in _NAMES or path.endswith(".json")
    return is_named and role_of(path) not in ("generated", "translation")


def value(data: object, *keys: str) -> object:
    for key in keys:
        data = table(data).get(key)
    return data


def table(data: object, *keys: str) -> Table:
    """Like `items`, `string` and `strings`, this takes a value of the wrong type for a missing one."""
    found = value(data, *keys)
    return cast(Table, found) if isinstance(found, dict) else {}


def items(data: object, *keys: str) -> list[object]:
    found = value(data, *keys)
    return cast(list[object], found) if isinstance(found, list) else []


def string(data: object, *keys: str) -> str:
    found = value(data, *keys)
    return found if isinstance(found, str) else ""


def strings(data: object, *keys: str) -> list[str]:
    """Many fields take one string or a list of them."""
    found = value(data, *keys)
    return [found] if isinstance(found, str) else [item for item in items(found) if isinstance(item, str)]


def _json(text: str) -> object:
    try:
        return json.loads(text) if text.strip() else {}
    except json.JSONDecodeError:
        # It allows comments and trailing commas, but is slow to import and to run.
        import json5

        return cast(object, json5.loads(text))


def _yaml(text: str) -> object:
    import yaml

    try:
        # This loader leaves every scalar a string, so that the version 1.10 does not become 1.1.
        return yaml.load(text, Loader=yaml.BaseLoader) or {}
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{where}") from error
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _ini(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text, "the file")
    return {section: dict(parser[section]) for section in parser.sections()}


def _go_directives(text: str) -> object:
    """The arguments of each directive of a `go.mod` or `go.work`, by its verb. Parentheses repeat a verb."""
    directives: defaultdict[str, list[list[str]]] = defaultdict(list)
    block = ""
    for line in text.split("\n"):
        code = line.partition("//")[0].replace("(", " ( ").replace(")", " ) ").replace("`", '"')
        match shlex.split(code) if '"' in code else code.split():
            case [] | [_, "(", ")"]:
                pass
            case [")"]:
                block = ""
            case [verb, "("]:
                block = verb
            case arguments if block:
                directives[block].append(arguments)
            case words:
                directives[words[0]].append(words[1:])
    if block:
        raise ValueError(f"the `{block}` block is not closed")
    return dict(directives)


_FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "json": ("JSON", _json),
    "toml": ("TOML", tomllib.loads),
    "Pipfile": ("TOML", tomllib.loads),
    "lock": ("JSON", json.loads),
    "yaml": ("YAML", _yaml),
    "cfg": ("INI", _ini),
    "mod": ("go.mod syntax", _go_directives),
    "work": ("go.work syntax", _go_directives),
}


class _Parsed(NamedTuple):
    data: Table
    problem: str = ""


class Manifests:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self._parsed: dict[str, _Parsed] = {}

    def named(self, *names: str) -> list[str]:
        """Outermost first."""
        paths = (path for name in names for path in self._by_name.get(name, ()))
        return sorted(paths, key=lambda path: (path.count("/"), path))

    def above(self, folder: str, *names: str) -> list[str]:
        """The manifests in a folder and in those above it, nearest first."""
        paths = (join(ancestor, name) for ancestor in ancestors(folder) for name in names)
        return [path for path in paths if self.exists(path)]

    def exists(self, path: str) -> bool:
        return path in self.contents.files and may_be_manifest(path)

    def read(self, path: str) -> Table:
        return self._parse(path).data

    def problem(self, path: str) -> str:
        """Why a manifest reads as empty, as the rest of a sentence that starts with its path."""
        return self._parse(path).problem

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.contents.files:
            if name_of(path) in _NAMES and may_be_manifest(path):
                paths[name_of(path)].append(path)
        return paths

    def _parse(self, path: str) -> _Parsed:
        if path not in self._parsed:
            known = _FORMATS.get(name_of(path).rpartition(".")[2])
            self._parsed[path] = _parsed(self.contents.text(path), *known) if known else _Parsed({})
        return self._parsed[path]


def _parsed(text: str, syntax: str, parse: Callable[[str], object]) -> _Parsed:
    try:
        data = parse(text)
    except RecursionError:
        return _Parsed({}, "is nested too deeply to read")
    except (ValueError, configparser.Error) as error:
        cause = " ".join(str(error).replace("<string>:", "line ").split())[:120]
        return _Parsed({}, f"is not valid {syntax} ({cause})")
    return _Parsed(cast(Table, data)) if isinstance(data, dict) else _Parsed({}, "does not hold keys and values")
