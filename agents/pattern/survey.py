"""The files of one language, arranged for counting: by kind, by the names they use and by what they define."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.roles import is_script, stem_of
from ...codebase.semantic.references import Reference, References
from ...codebase.syntax.facts import Symbol, Use
from .dialects import NEVER, compiled, dialect_of
from .norms import Site, folders
from .spelling import file_ending
from .traits import TRAITS, Mark, MarkKind
from .usage import Call, Usage

# A name that this many files or folders share is a kind of file, such as `**/views.py` or `**/Controllers/`.
KIND_MEMBERS = 3
_SAYS_NOTHING = frozenset({"__init__", "index", "mod", "main", "src", "lib", "internal"})


class Called(NamedTuple):
    path: str
    call: Call


class Survey:
    def __init__(
        self,
        codebase: Codebase,
        family: str,
        paths: list[str],
        tests: Iterable[str] = (),
        *,
        with_scripts: bool = False,
    ) -> None:
        self.codebase, self.family, self.paths, self.tests = codebase, family, paths, list(tests)
        self.dialect = dialect_of(family)
        # Scripts talk to whoever starts them, so most conventions do not bind them.
        self.served = [path for path in paths if with_scripts or not is_script(path)]
        self._code: dict[str, str] = {}

    @cached_property
    def references(self) -> References:
        return References(self.codebase, among=self.paths)

    def kinds(self, path: str) -> list[str]:
        """The groups that a file belongs to by its name or its folder's, as patterns of paths."""
        return self._kinds.get(path, [])

    def groups(self, path: str) -> list[str]:
        """A file's own folder and its kinds."""
        return [*self.kinds(path), folders(path)[0]]

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The files of each of those groups."""
        found: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            for group in self.groups(path):
                found[group].append(path)
        return dict(found)

    @cached_property
    def _kinds(self) -> dict[str, list[str]]:
        candidates = {path: dict(_candidate_kinds(path)) for path in self.paths}
        counts = Counter(kind for kind, _ in {pair for own in candidates.values() for pair in own.items()})
        return {path: [kind for kind in own if counts[kind] >= KIND_MEMBERS] for path, own in candidates.items()}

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
        return self.codebase.result(TRAITS, path).usage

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
        names = filter(compiled(pattern).search, self.uses if pattern != NEVER else ())
        return [each for name in names for each in self.uses[name] if not kinds or each.use.kind in kinds]

    def sites(self, pattern: str, way: str, *kinds: str) -> list[Site]:
        return [site_of(path, use, way) for path, use in self.using(pattern, *kinds)]

    def marks(self, *kinds: MarkKind) -> list[tuple[str, Mark]]:
        everything = ((path, mark) for path in self.served for mark in self.codebase.result(TRAITS, path).marks)
        return [(path, mark) for path, mark in everything if mark.kind in kinds]

    def written(self, pattern: str, path: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield a pattern's matches outside long strings and comments, each with its line."""
        if pattern == NEVER:
            return
        if path not in self._code:
            code = self.codebase.text(path)
            for long_text in self.dialect.long_text:
                code = compiled(long_text).sub(lambda each: '""' + "\n" * each[0].count("\n"), code)
            self._code[path] = f"\n{code}"
        text, line, counted = self._code[path], 0, 0
        for match in compiled(pattern).finditer(text):
            start = match.end() - len(match[0].lstrip("\n"))
            line, counted = line + text.count("\n", counted, start), start
            yield line, match

    def file_sites(self, paths: Iterable[str]) -> list[Site]:
        """A file is pointed at by its first definition. One that defines nothing is left out."""
        firsts = ((path, self.codebase.facts(path).symbols[:1]) for path in paths)
        return [Site(path, symbol.line, posixpath.basename(path)) for path, first in firsts for symbol in first]

    def text_at(self, site: Site, more: int = 0) -> str:
        """The site's line, and `more` lines after it."""
        return "\n".join(self.codebase.lines(site.path)[site.line - 1 : site.line + more])

    def calls_around(self, site: Site) -> list[Use]:
        """The calls of the function that holds a site."""
        around, uses = self.function_at(site), self.codebase.facts(site.path).uses
        return [use for use in uses if use.kind == "call" and around and around.line <= use.line <= around.end]

    def function_at(self, site: Site) -> Symbol | None:
        around = self.codebase.facts(site.path).symbol_at(site.line)
        return around if around and around.kind in ("function", "method") else None


def site_of(path: str, use: Use, way: str = "") -> Site:
    return Site(path, use.line, use.last, way)


def sites_of(calls: Iterable[Called]) -> list[Site]:
    """Each with its callee as its way."""
    return [Site(path, call.line, call.last, call.callee) for path, call in calls]


def _candidate_kinds(path: str) -> Iterator[tuple[str, str]]:
    """Each with the member that the file stands for, since all files of one folder say its name only once."""
    folder = posixpath.dirname(path)
    if stem_of(path) not in _SAYS_NOTHING:
        yield f"**/{posixpath.basename(path)}", path
    if folder and posixpath.basename(folder) not in _SAYS_NOTHING:
        yield f"**/{posixpath.basename(folder)}/", folder
    if ending := file_ending(path):
        yield f"**/{ending}", path
