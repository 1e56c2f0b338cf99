"""The files of one language, arranged for counting: by kind, by the names they use and by what they define."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.roles import is_script
from ...codebase.libraries.conventions import meanings
from ...codebase.libraries.format.conventions import Meaning
from ...codebase.semantic.calls import Reference
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Symbol, Use
from ...codebase.syntax.lookup import lookup
from ...codebase.syntax.text_forms import NEVER, text_forms
from ...codebase.syntax.usage import USAGE, Call, Usage
from ...codebase.web.application import Application, application
from ..core.conventions import CodeSite, folders
from ..core.file_groups import FileGroups
from .marks import MARKS, Mark, MarkKind

_MANIFESTS = ("package.json", "go.mod", "pyproject.toml", "composer.json")


class Called(NamedTuple):
    path: str
    call: Call


class Survey(FileGroups):
    def __init__(self, codebase: Codebase, family: str, paths: list[str], tests: Iterable[str] = ()) -> None:
        super().__init__(paths)
        self.codebase, self.family, self.tests = codebase, family, list(tests)
        self.forms, self._meanings = text_forms(family), meanings(codebase.packs, family)
        # Scripts talk to whoever starts them, so most conventions do not bind them.
        self.served = [path for path in paths if not is_script(path)]
        self._code: dict[str, str] = {}
        self._packages: dict[str, str] = {}

    def named(self, name: str) -> list[Definition]:
        """All that bears a name in this language. It says whether a name exists, and not what a use of it means."""
        return self.codebase.resolver.definitions(name, self.family)

    def package(self, path: str) -> str:
        """The nearest folder with a manifest. The packages of one repository need not share a logger or a language."""
        if (folder := folders(path)[0]) not in self._packages:
            roots = (root for root in folders(path) if any(root + name in self.codebase.files for name in _MANIFESTS))
            self._packages[folder] = next(roots, "")
        return self._packages[folder]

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
        names = filter(re.compile(pattern).search, self.uses)
        return [
            reference for name in names for reference in self.uses[name] if not kinds or reference.use.kind in kinds
        ]

    def sites(self, pattern: str, way: str, *kinds: str) -> list[CodeSite]:
        return [site_of(path, use, way) for path, use in self.using(pattern, *kinds)]

    def means(self, chain: str, meaning: Meaning) -> bool:
        """Whether the packs give a chain that meaning, as it is written."""
        return meaning in self._meanings.of_chain(chain)

    def doing(self, meaning: Meaning, *kinds: str) -> list[Reference]:
        """The uses that have a meaning, of any kind or of those given. One under another name gets its usual one."""
        sure, possible = self._by_meaning
        found = [reference for name in sure[meaning] for reference in self.uses[name]]
        for path, use in (reference for name in possible[meaning] for reference in self.uses[name]):
            if usual := self.usual_name(path, use, meaning):
                found.append(Reference(path, use._replace(name=usual)))
        return [reference for reference in found if not kinds or reference.use.kind in kinds]

    def usual_name(self, path: str, use: Use, meaning: Meaning) -> str:
        """How a use is commonly written if it has a meaning, and else nothing."""
        if self.means(use.name, meaning):
            return use.name
        if meaning not in self._meanings.possible(use.name):
            return ""
        meant, usual = self._meanings.of_meaning(path, use, self.codebase.resolver)
        return usual if meaning in meant else ""

    def sites_doing(self, meaning: Meaning, way: str, *kinds: str) -> list[CodeSite]:
        return [site_of(path, use, way) for path, use in self.doing(meaning, *kinds)]

    @cached_property
    def _by_meaning(self) -> tuple[dict[Meaning, list[str]], dict[Meaning, list[str]]]:
        """The chains that have each as they are written, and those that may turn out to."""
        sure, possible = defaultdict[Meaning, list[str]](list), defaultdict[Meaning, list[str]](list)
        for name in self.uses:
            written = set(self._meanings.of_chain(name))
            for meaning in written:
                sure[meaning].append(name)
            for meaning in set(self._meanings.possible(name)) - written:
                possible[meaning].append(name)
        return sure, possible

    def marks(self, kind: MarkKind) -> list[tuple[str, Mark]]:
        return self._marks[kind]

    @cached_property
    def _marks(self) -> dict[MarkKind, list[tuple[str, Mark]]]:
        found: defaultdict[MarkKind, list[tuple[str, Mark]]] = defaultdict(list)
        for path in self.served:
            for mark in self.codebase.result(MARKS, path):
                found[mark.kind].append((path, mark))
        return found

    def mark_sites(self, kind: MarkKind, meaning: Meaning | None = None, way: str = "") -> list[CodeSite]:
        """The marks of one kind, or those of them whose names have a meaning."""
        fitting = ((path, mark) for path, mark in self.marks(kind) if not meaning or self.means(mark.name, meaning))
        return [CodeSite(path, mark.line, mark.name, way) for path, mark in fitting]

    def text_matches(self, pattern: str, path: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield a pattern's matches outside long strings and comments, each with its line."""
        if pattern == NEVER:
            return
        if path not in self._code:
            code = self.codebase.text(path)
            for long_text in self.forms.long_text:
                code = re.compile(long_text).sub(lambda match: '""' + "\n" * match[0].count("\n"), code)
            self._code[path] = f"\n{code}"
        text, line, counted = self._code[path], 0, 0
        for match in re.compile(pattern).finditer(text):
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

    def text_up_to(self, site: CodeSite, more: int = 1) -> str:
        """The site's line, and `more` lines before it, where a comment on it would stand."""
        return "\n".join(self.codebase.lines(site.path)[max(site.line - 1 - more, 0) : site.line])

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
