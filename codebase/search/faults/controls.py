"""From what a person presses or types to the code that it starts: a button's handler, or a command's."""

import posixpath
import re
from collections.abc import Iterator

from ...files import words
from ...files.roles import is_script, role_of
from ...web.application import Applications
from ...web.hops.graph import HopGraph
from ...web.hops.units import Unit
from ...web.urls import routes_requested
from ..corpus import Corpus

_ELEMENT_LINES, _TAG_LINES = 10, 5
_TAG = re.compile(r"\s*(?:return \(?)?</?[A-Za-z]")
_ACTION = re.compile(
    r"""(?:\bon[A-Z]\w+|\bonclick|(?:@|v-on:|wire:|hx-)[\w.]+|\(\w+\)|\b(?:href|action|data-url))(?:=["'{]|: )(.*)"""
)
_URL = re.compile(r"""["'`](/[\w/-]+)["'`?]""")
_COMMAND = re.compile(r"(?:(?<![^\s(])`|^\$ )[\w./-]+((?: [a-z][\w:-]*){1,3})", re.MULTILINE)
_MOST_COMMANDS, _MOST_FILES = 4, 2


def is_markup(path: str, line: int, corpus: Corpus) -> bool:
    """Whether a line is part of a page, going by it and the few above it."""
    lines = corpus.lines(path)[max(0, line - _TAG_LINES) : line]
    return role_of(path) == "template" or any(map(_TAG.match, lines))


def handlers_of(path: str, line: int, graph: HopGraph, applications: Applications, corpus: Corpus) -> Iterator[Unit]:
    """The functions and routes in the attributes of the element whose label is on a line."""
    # A component's template may stand beside its code.
    beside = [other for other in corpus.paths("source") if posixpath.splitext(other)[0] == posixpath.splitext(path)[0]]
    functions = [unit for other in beside for unit in graph.units[other].all if unit.kind == "function"]
    for number in range(line, max(0, line - _ELEMENT_LINES), -1):
        text = graph.units[path].text(number)
        if number < line and "</" in text:
            break
        if action := _ACTION.search(text):
            names = words.IDENTIFIER.findall(action[1])
            routes = (route for url in _URL.findall(text) for route in routes_requested("", url, applications))
            yield from (unit for unit in functions if unit.name in names)
            yield from (unit for route in routes for unit in graph.ends.answering(route, ""))


def commands_in(text: str, corpus: Corpus) -> Iterator[tuple[str, str]]:
    """The commands that a text spells, such as `tool env list`, each with the file that is named for it."""
    typed = list(dict.fromkeys(match[1].strip() for match in _COMMAND.finditer(text)))[:_MOST_COMMANDS]
    scripts = [path for path in corpus.files if is_script(path) and role_of(path) == "source"] if typed else []
    named = {path: _without_suffix(words.stems(posixpath.splitext(path)[0])) for path in scripts}
    for command in typed:
        parts = command.split()
        for size in range(len(parts), 0, -1):
            stems = words.stems(" ".join(parts[:size]))
            paths = [path for path, own in named.items() if stems and own[-len(stems) :] == stems]
            if 0 < len(paths) <= _MOST_FILES:
                yield from ((" ".join(parts[:size]), path) for path in paths)
                break


def _without_suffix(stems: tuple[str, ...]) -> tuple[str, ...]:
    return stems[:-1] if stems[-1:] in (("command",), ("cmd",), ("init",), ("index",)) else stems
