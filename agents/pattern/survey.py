"""The files of one language, arranged for counting: by kind, by the names they use and by what they define."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.roles import is_script
from ...codebase.semantic.calls import Reference
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Symbol, Use
from ...codebase.syntax.lookup import lookup
from ...codebase.syntax.usage import USAGE, Call, Usage
from ...codebase.web.application import Application, application
from ..core.conventions import CodeSite
from ..core.file_groups import FileGroups
from .marks import MARKS, Mark, MarkKind
from .vocabularies import NEVER, compiled, vocabulary_of


class Called(NamedTuple):
    path: str
    call: Call


class Survey(FileGroups):
    def __init__(
        self,
        codebase: Codebase,
        family: str,
        paths: list[str],
        tests: Iterable[str] = (),
        *,
        with_scripts: bool = False,
    ) -> None:
        super().__init__(paths)
        self.codebase, self.family, self.tests = codebase, family, list(tests)
        self.vocabulary = vocabulary_of(family)
        # Scripts talk to whoever starts them, so most conventions do not bind them.
        self.served = [path for path in paths if with_scripts or not is_script(path)]
        self._code: dict[str, str] = {}

    def named(self, name: str) -> list[Definition]:
        """All that bears a name in this language. It says whether a name exists, and not what a use of it means."""
        return self.codebase.resolver.definitions(name, self.family)

    def callee(self, called: Called) -> Definition | None:
        """The project's function or class that a call runs."""
        return self.codebase.resolver.definition(called.path, called.call.line, called.call.name)

    @cached_property
    def application(self) -> Application:
        return application(self.codebase, self.paths)

    @cached_property
    def definitions(self) -> list[tuple[str, Symbol]]:
        symbols = ((path, symbol) for path in self.paths for symbol in self.codebase.facts(path).symbols)
        return [(path, symbol) for path, symbol in symbols if symbol.kind in ("class", "function", "method")]

    @cached_property
    def uses(self) -> dict[str, list[Reference]]:
        """By name, outside scripts. Names repeat, so a pattern is tried on each only once."""
        found: defaultdict[str, list[Reference]] = defaultdict(list)
        for path in self.served:
            for use in self.codebase.facts(path).uses:
                found[use.name].append(Reference(path, use))
        return dict(found)

    def usage(self, path: str) -> Usage:
        return self.codebase.result(USAGE, path)

    @cached_property
    def calls(self) -> dict[str, list[Called]]:
        """By callee, outside scripts."""
        found: defaultdict[str, list[Called]] = defaultdict(list)
        for path in self.served:
            for call in self.usage(path).calls:
                found[call.callee].append(Called(path, call))
        return dict(found)

    @cached_property
    def members_used(self) -> set[str]:
        """The names that stand after a dot somewhere."""
        return {name.rpartition(".")[2] for name in self.uses if "." in name}

    def using(self, pattern: str, *kinds: str) -> list[Reference]:
        """The uses whose chains fit a pattern, of any kind or of those given."""
        if pattern == NEVER:
            return []
        names = filter(compiled(pattern).search, self.uses)
        return [
            reference for name in names for reference in self.uses[name] if not kinds or reference.use.kind in kinds
        ]

    def sites(self, pattern: str, way: str, *kinds: str) -> list[CodeSite]:
        return [site_of(path, use, way) for path, use in self.using(pattern, *kinds)]

    def marks(self, *kinds: MarkKind) -> list[tuple[str, Mark]]:
        everything = ((path, mark) for path in self.served for mark in self.codebase.result(MARKS, path))
        return [(path, mark) for path, mark in everything if mark.kind in kinds]

    def mark_sites(self, kind: MarkKind, pattern: str, way: str = "") -> list[CodeSite]:
        """The marks of one kind whose names fit a pattern."""
        fitting = ((path, mark) for path, mark in self.marks(kind) if compiled(pattern).search(mark.name))
        return [CodeSite(path, mark.line, mark.name, way) for path, mark in fitting]

    def text_matches(self, pattern: str, path: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield a pattern's matches outside long strings and comments, each with its line."""
        if pattern == NEVER:
            return
        if path not in self._code:
            code = self.codebase.text(path)
            for long_text in self.vocabulary.long_text:
                code = compiled(long_text).sub(lambda match: '""' + "\n" * match[0].count("\n"), code)
            self._code[path] = f"\n{code}"
        text, line, counted = self._code[path], 0, 0
        for match in compiled(pattern).finditer(text):
            start = match.end() - len(match[0].lstrip("\n"))
            line, counted = line + text.count("\n", counted, start), start
            yield line, match

    def file_sites(self, paths: Iterable[str]) -> list[CodeSite]:
        """A file is pointed at by its first definition. One that defines nothing is left out."""
        firsts = ((path, self.codebase.facts(path).symbols[:1]) for path in paths)
        return [CodeSite(path, symbol.line, posixpath.basename(path)) for path, first in firsts for symbol in first]

    def text_at(self, site: CodeSite, more: int = 0) -> str:
        """The site's line, and `more` lines after it."""
        return "\n".join(self.codebase.lines(site.path)[site.line - 1 : site.line + more])

    def calls_around(self, site: CodeSite) -> list[Use]:
        """The calls of the function that holds a site."""
        around, uses = self.function_at(site), self.codebase.facts(site.path).uses
        return [use for use in uses if use.kind == "call" and around and around.line <= use.line <= around.end]

    def function_at(self, site: CodeSite) -> Symbol | None:
        around = lookup(self.codebase, site.path).symbol_at(site.line)
        return around if around and around.kind in ("function", "method") else None


def site_of(path: str, use: Use, way: str = "") -> CodeSite:
    return CodeSite(path, use.line, use.last, way)


def sites_of(calls: Iterable[Called]) -> list[CodeSite]:
    """Each with its callee as its way."""
    return [CodeSite(path, call.line, call.last, call.callee) for path, call in calls]
