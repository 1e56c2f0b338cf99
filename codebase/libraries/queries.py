"""Recognising the calls that reach a database.

A chain such as `db.Where(...).Order(...).Find(...)` is one query. It is placed at its first link that reads or writes,
and the other links only build it.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from ..files.families import family_of
from ..semantic.resolver import Resolver
from ..syntax.facts import Use
from ..syntax.parsed import ParsedFiles
from .format.calls import Spellings, WordSet, owners
from .format.data import QueryCalls
from .format.names import NameIndex
from .loading import Packs
from .orms import Orm, orms
from .stack import frameworks

# Long chains are kept without their start, so links are joined by their ends.
_JOINT = 60


class Query(NamedTuple):
    # "runs" is a statement whose SQL is out of sight. "builds" is a link that runs nothing by itself.
    kind: Literal["read", "write", "runs", "builds"]
    # The line of its chain's last link.
    end: int
    orm: Orm | None = None
    # What conventions call this way to query. Empty for SQL text.
    way: str = ""
    # Whether the library sends it as one with others that are started at the same time.
    is_merged: bool = False

    @property
    def is_sql(self) -> bool:
        return self.kind != "builds" and not self.way


class _Owner:
    """One entry of a pack, ready to be matched."""

    def __init__(self, orm: Orm, entry: QueryCalls) -> None:
        self.orm, self.entry = orm, entry
        self.types = NameIndex([(entry.on, True)])
        self.written, self.guessed, self.unless = map(Spellings, (entry.written, entry.written_if_used, entry.unless))
        self.is_any = not (entry.on or entry.written or entry.written_if_used)

    def has_type(self, qualified: str) -> bool:
        return any(map(self.types.find, owners(qualified, self.entry.builds)))

    def is_spelled(self, spellings: Spellings, chain: str, qualified: str) -> bool:
        own, meant = (list(owners(name, self.entry.builds)) for name in (chain, qualified))
        return any(map(spellings.match, own)) and not any(map(self.unless.match, own + meant))


class Queries:
    def __init__(self, files: ParsedFiles, resolver: Resolver, packs: Packs) -> None:
        self._files, self._resolver, self._packs = files, resolver, packs
        self._owners: dict[str, list[_Owner]] = {}
        self._having: dict[tuple[str, str], list[_Owner]] = {}
        self._sql_methods: dict[str, WordSet] = {}
        self._chains: dict[str, dict[Use, list[Use]]] = {}
        self._known: dict[tuple[str, Use], Query | None] = {}
        self._running: dict[str, list[tuple[Use, Query]]] = {}

    def of(self, path: str, use: Use) -> Query | None:
        """What a call does to a database, if it has to do with one."""
        if use.kind != "call" or not ("()" in use.name or self.may_be(path, use)):
            return None
        if (path, use) not in self._known:
            links = self.chain(path, use)
            found = dict(self._read(path, links))
            self._known |= {(path, link): found.get(link) for link in links}
        return self._known[path, use]

    def may_be(self, path: str, use: Use) -> bool:
        """Whether a call may be a query, going by its last name."""
        return bool(use.sql or self._candidates(path, use))

    def takes_sql(self, path: str, method: str) -> bool:
        """Whether a method of that name runs SQL text that it is given, on any object."""
        if (family := family_of(path)) not in self._sql_methods:
            known = orms(self._packs, family)
            self._sql_methods[family] = WordSet(name for orm in known for name in orm.data.sql_methods)
        return method in self._sql_methods[family]

    def chain(self, path: str, use: Use) -> list[Use]:
        """All the links of the chain that a call is in."""
        return self._chains_in(path).get(use, [use])

    def in_file(self, path: str) -> list[tuple[Use, Query]]:
        """Those that run something."""
        if path not in self._running:
            found = ((use, self.of(path, use)) for use in self._files.facts(path).uses if use.kind == "call")
            self._running[path] = [(use, query) for use, query in found if query and query.kind != "builds"]
        return self._running[path]

    def runs_sql(self, path: str, use: Use) -> bool:
        """Whether a call runs SQL text that is in sight."""
        return bool(use.sql) and (query := self.of(path, use)) is not None and query.is_sql

    def batches(self, path: str) -> list[Use]:
        """The calls that load the rows for a whole list at once."""
        entries = [calls for orm in orms(self._packs, family_of(path)) for calls in orm.data.batches]
        names = WordSet(name for calls in entries for name in calls.last_names)

        def is_batch(use: Use) -> bool:
            own = (calls for calls in entries if use.last in calls.last_names)
            return any(calls.match(use.name, lambda: self._qualified(path, use)) for calls in own)

        uses = self._files.facts(path).uses
        return [use for use in uses if use.kind == "call" and use.last in names and is_batch(use)]

    def is_used(self, orm: Orm) -> bool:
        """Whether a manifest has it."""
        return orm.is_own or not orm.packs.isdisjoint(self._stack)

    @cached_property
    def _stack(self) -> set[str]:
        return {framework.name for framework in frameworks(self._files)}

    def _read(self, path: str, links: list[Use]) -> Iterator[tuple[Use, Query]]:
        end, is_found = links[-1].line, False
        for at, link in enumerate(links):
            query = Query("builds", end) if is_found else self._link(path, link, links[at:])
            if query:
                is_found |= query.kind != "builds"
                yield link, query

    def _link(self, path: str, link: Use, rest: list[Use]) -> Query | None:
        """`rest` is the chain from this link on."""
        owner, end, method = self._owner_of(path, link), rest[-1].line, link.last
        if link.sql and (self.takes_sql(path, method) or (owner and method not in owner.entry.builds)):
            return Query(
                "write" if link.writes else "read", end, owner.orm if owner and owner.entry.takes_sql else None
            )
        if owner is None:
            return None
        orm, entry = owner.orm, owner.entry
        if not _is_run(entry, rest):
            return Query("builds", end, orm)
        if method in entry.runs:
            return Query("runs", end, orm)
        kind = "write" if method in entry.writes or any(later.last in orm.writes for later in rest) else "read"
        return Query(kind, end, orm, "" if entry.takes_sql else entry.name or orm.name, method in entry.merges)

    def _owner_of(self, path: str, use: Use) -> _Owner | None:
        if not (candidates := self._candidates(path, use)):
            return None
        meaning = self._resolver.resolve(path, use.line, use.name)
        qualified = meaning.library.replace("\\", "/")
        typed = next((owner for owner in candidates if owner.has_type(qualified)), None)
        if typed and use.last not in typed.entry.builds:
            return typed
        spelled = [one for one in candidates if one.is_any or one.is_spelled(one.written, use.name, qualified)]
        if typed:
            # A method that only builds on a query may count as one where it starts it.
            return next((one for one in spelled if one.orm is typed.orm and use.last in one.entry.reads), typed)
        functions = (found.path for found in meaning.known if found.symbol.kind in ("function", "method"))
        # Some libraries generate their client into the repository.
        is_own = not all(self._files.facts(home).generated for home in functions)
        if not is_own and qualified in ("", use.name):
            spelled += [
                one for one in candidates if one.is_spelled(one.guessed, use.name, "") and self.is_used(one.orm)
            ]
        if len(spelled) > 1:
            # Several libraries spell it so. A repository seldom has more than one of them.
            spelled.sort(key=lambda owner: not self.is_used(owner.orm))
        return next(iter(spelled), None)

    def _qualified(self, path: str, use: Use) -> str:
        return self._resolver.resolve(path, use.line, use.name).library

    def _candidates(self, path: str, use: Use) -> list[_Owner]:
        """The entries that have a method of that name."""
        key = family, method = family_of(path), use.last
        if (found := self._having.get(key)) is None:
            if family not in self._owners:
                known = orms(self._packs, family)
                self._owners[family] = [_Owner(orm, entry) for orm in known for entry in orm.data.queries]
            found = self._having[key] = [owner for owner in self._owners[family] if method in owner.entry.methods]
        return found

    def _chains_in(self, path: str) -> dict[Use, list[Use]]:
        """For each call, all the links of its chain."""
        if path not in self._chains:
            chains: dict[Use, list[Use]] = {}
            unfinished = defaultdict[str, list[list[Use]]](list)
            for use in (use for use in self._files.facts(path).uses if use.kind == "call"):
                owner = use.name.rpartition(".")[0]
                before = unfinished.get(owner.removesuffix("()")[-_JOINT:]) if owner.endswith("()") else None
                links = chains[use] = before.pop() if before else []
                links.append(use)
                unfinished[use.name[-_JOINT:]].append(links)
            self._chains[path] = chains
        return self._chains[path]


def _is_run(entry: QueryCalls, links: list[Use]) -> bool:
    if not entry.is_awaitable:
        return links[0].last not in entry.builds
    own = list(takewhile(lambda link: link.last in entry.methods, links))
    if any(link.fate == "awaited" or link.last in entry.run_by for link in own):
        return True
    # A function that returns one more link of the query which it was given only builds on that.
    return own[-1].fate == "handed on" and "()" in own[-1].name
