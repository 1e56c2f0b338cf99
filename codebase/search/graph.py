"""The reference graph: how files lead to one another. A file's links are worked out when they are first asked for."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from ..files import words
from ..files.families import family_of
from ..files.roles import Role, is_script, role_of, stem_of, tested_name
from ..semantic.templates import TemplateNames, nearest, tails
from ..semantic.terms import Occurrence
from ..syntax.facts import Symbol, UseKind
from ..web.application import Applications
from ..web.endpoints import Endpoint
from ..web.hops.graph import HopGraph
from ..web.wiring import endpoints
from .corpus import Corpus

# `loads` is a template's script or style sheet.
Kind = Literal["routes to", "extends", "calls", "uses", "renders", "loads", "tests", "imports"]

_LINK_KINDS: dict[UseKind, Kind] = {"base": "extends", "read": "uses"}
_QUOTED = re.compile(r"""["'`]([\w./:-]{2,160})["'`?]""")
_RENDERING = re.compile(
    r"(render|template|view|include|extends|component|partial)\w*[\s(=:]+(\w+, *){0,2}$", re.IGNORECASE
)
# Files that may link to a given one are read to find out. A hub has more, and the first are enough.
_FILES_ASKED = 60
_NAMES_ASKED = 60
_CALLS_FOLLOWED = 3
_CALLERS_FOLLOWED = 12


class Link(NamedTuple):
    """`line` of the file `source` leads to the file `target`, and to `symbol` in it where that is known."""

    source: str
    line: int
    kind: Kind
    target: str
    symbol: Symbol | None = None

    @property
    def is_to_page(self) -> bool:
        return self.kind in ("renders", "loads")


class WayIn(NamedTuple):
    """Where a route is registered, or without an `endpoint`, where a script makes its call."""

    path: str
    line: int
    endpoint: Endpoint | None
    # The functions that are called in turn from there.
    chain: tuple[Symbol, ...]


class Graph:
    def __init__(self, codebase: Corpus) -> None:
        self._codebase = codebase
        self._templates = TemplateNames(codebase)
        self._out: dict[str, list[Link]] = {}
        self._between: dict[tuple[str, str], list[Link]] = {}

    def out(self, path: str) -> list[Link]:
        """A file's links, the most telling kinds first."""
        if path not in self._out:
            self._out[path] = self._links(path, self._codebase.resolver.sources.scopes(path).occurrences)
        return self._out[path]

    def into(self, path: str, symbols: tuple[Symbol, ...] = ()) -> list[Link]:
        """The links to a file, or to some of its symbols."""
        index, wanted = self._codebase.index, symbols or self._codebase.outline(path).symbols[:_NAMES_ASKED]
        stem = stem_of(path)
        hits = index.find("identifiers", [{(symbol.name,): 1.0} for symbol in wanted], _FILES_ASKED)
        if not symbols:
            hits += index.find("imported", [{(stem,): 1.0}], _FILES_ASKED)
            named = words.stems(stem) if family_of(path) in ("", "javascript") else ()
            folder = words.stems(posixpath.basename(posixpath.dirname(path)))
            hits += index.find("body", [{named: 1.0}, {folder + named: 1.0}], _FILES_ASKED) if named else []
        sources = sorted({hit.path for hit in hits})
        self._codebase.prepare_facts(sources)
        links = (link for source in sources for link in self.between(source, path))
        return [link for link in links if not symbols or link.symbol in symbols]

    def named_tests(self, path: str) -> list[str]:
        """The tests that bear a file's name."""
        return [test for test in self._named.get(("test", tested_name(path)), ()) if self.between(test, path)]

    def between(self, source: str, target: str) -> list[Link]:
        """Only the names that `target` defines, and renamed imports, are resolved for this."""
        if (source, target) not in self._between:
            scopes = self._codebase.resolver.sources.scopes(source)
            names = {symbol.name for symbol in self._codebase.outline(target).symbols} | scopes.renamed_imports
            self._between[source, target] = self._links(source, scopes.spelling(names), target)
        return self._between[source, target]

    def uses_file(self, source: str, target: str) -> bool:
        """Whether one file imports another or names something in it, and is not merely named like it."""
        is_imported = target in self._codebase.imports.imported_by(source)
        return is_imported or any(link.symbol for link in self.between(source, target))

    def within(self, path: str, first: int, last: int) -> list[Link]:
        """The links that leave some lines of a file."""
        return [link for link in self.out(path) if first <= link.line <= last and link.kind != "imports"]

    def ways_in(self, path: str, symbol: Symbol) -> list[WayIn]:
        """The routes and scripts that reach a function, nearest first."""
        found: dict[Endpoint | str, WayIn] = {}
        seen = {(path, symbol)}
        level: list[tuple[str, int, Symbol | None, tuple[Symbol, ...]]] = [(path, symbol.line, symbol, ())]
        for _ in range(_CALLS_FOLLOWED + 1):
            reached, level = level[:_CALLERS_FOLLOWED], []
            for file, line, function, chain in reached:
                if answering := self.applications.endpoints_at(file, line):
                    found |= {e: WayIn(e.path, e.route.line, e, chain) for e in answering if e not in found}
                elif is_script(file):
                    found.setdefault(file, WayIn(file, line, None, chain))
                elif function:
                    for user in self._codebase.uses.users_in("source", file, function):
                        holder = self._codebase.facts(user.path).holder(user.use)
                        if (user.path, holder) not in seen:
                            seen.update([(user.path, holder)] if holder else [])
                            is_called = holder is not None and holder.kind in ("function", "method")
                            level.append((user.path, user.use.line, holder if is_called else None, (function, *chain)))
        return list(found.values())

    @cached_property
    def applications(self) -> Applications:
        return Applications(self._codebase, self._codebase.paths("source"))

    @cached_property
    def hops(self) -> HopGraph:
        """The finer graph, of how functions lead to one another."""
        return HopGraph(self._codebase, self.applications, self._codebase.uses, self._codebase.holding)

    @property
    def endpoints(self) -> list[Endpoint]:
        return self.applications.endpoints

    def prepare(self, path: str) -> None:
        """Work out those of a file's links that are the same whichever file is asked about."""
        for find in (self._by_string, self._routes, self._tested, self._imports):
            self._once(find, path)

    def _links(self, path: str, occurrences: list[Occurrence], target: str | None = None) -> list[Link]:
        """With a `target`, only the links to that file, which spares looking for the kinds that cannot lead there."""
        may_be_named = target is None or role_of(target) != "source" or family_of(target) in ("", "javascript")
        by_string = self._once(self._by_string, path) if may_be_named else []
        routes, tested = self._once(self._routes, path), self._once(self._tested, path)
        found = [*routes, *self._by_meaning(path, occurrences), *by_string, *tested]
        reached = {link.target for link in found}
        if target not in reached:
            found += [link for link in self._once(self._imports, path) if link.target not in reached]
        return list(dict.fromkeys(link for link in found if link.target != path and target in (None, link.target)))

    def _once(self, find: Callable[[str], Iterator[Link]], path: str) -> list[Link]:
        return self._codebase.remembered((Link, find.__name__, path), lambda: list(find(path)))

    def _routes(self, path: str) -> Iterator[Link]:
        for endpoint in endpoints(self._codebase, [path] if role_of(path) != "test" else []):
            yield Link(path, endpoint.route.line, "routes to", endpoint.handler_path, endpoint.handler)

    def _imports(self, path: str) -> Iterator[Link]:
        for line, targets in self._codebase.imports.lines(path):
            # Importing a package of many files is no link to each. Those whose names are used have one already.
            folders = {posixpath.dirname(target) for target in targets}
            if family_of(path) != "go" or len(targets) == len(folders):
                yield from (Link(path, line, "imports", target) for target in targets)

    def _by_meaning(self, path: str, occurrences: list[Occurrence]) -> Iterator[Link]:
        resolver, is_test = self._codebase.resolver, role_of(path) == "test"
        for occurrence in sorted(occurrences, key=lambda occurrence: occurrence.line):
            resolution = resolver.meaning(path, occurrence)
            kind = _LINK_KINDS.get(occurrence.kind, "calls")
            for target, symbol in resolution.known or resolution.likely:
                is_tested = is_test and role_of(target) != "test"
                yield Link(path, occurrence.line, "tests" if is_tested else kind, target, symbol)

    def _by_string(self, path: str) -> Iterator[Link]:
        role = role_of(path)
        for number, text in enumerate(self._codebase.lines(path) if role in ("source", "template") else (), start=1):
            for match in _QUOTED.finditer(text[:1000]):
                name = match[1].rpartition("::")[2].lstrip("./")
                # A file's name speaks for itself. A bare word has to be handed to something that renders.
                is_meant = "." in name or _RENDERING.search(text, 0, match.start())
                asset = nearest(self._assets.get(name, []), path) if role == "template" else None
                if is_meant and (target := asset or self._templates.named(name, path)):
                    yield Link(path, number, "renders" if role_of(target) == "template" else "loads", target)

    @cached_property
    def _assets(self) -> dict[str, list[str]]:
        names: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._codebase.paths("source", "style"):
            if role_of(path) == "style" or family_of(path) == "javascript":
                for tail in tails(path):
                    names[tail].append(path)
        return names

    def _tested(self, path: str) -> Iterator[Link]:
        """A test that is named for a file and has no namesake nearer to it."""
        uses = self._codebase.facts(path).uses if role_of(path) == "test" else ()
        namesakes = self._named.get(("source", tested_name(path)), ()) if uses else ()
        named = [namesake for namesake in namesakes if family_of(namesake) == family_of(path)]
        places = set(words.stems(posixpath.dirname(path)))
        shared = {namesake: len(places.intersection(words.stems(posixpath.dirname(namesake)))) for namesake in named}
        closest = [namesake for namesake in named if shared[namesake] == max(shared.values())]
        if uses and len(closest) == 1:
            yield Link(path, uses[0].line, "tests", closest[0])

    @cached_property
    def _named(self) -> dict[tuple[Role, tuple[str, ...]], list[str]]:
        names: defaultdict[tuple[Role, tuple[str, ...]], list[str]] = defaultdict(list)
        for path in self._codebase.paths("source", "test"):
            names[role_of(path), tested_name(path)].append(path)
        return names
