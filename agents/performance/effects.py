"""What a call does to the database, by itself or through the functions that it leads to.

A *path* leads from a call down to one read. It is *spared* when a cache, or a value that is at hand already, may
answer before the read is reached:

    def author_of(post):                 # the path of `author_of(post)` starts here,
        return users.get(post.user_id)   # goes through this call,

    class Users:
        def get(self, key):
            if hit := cache.get(key):    # is spared by this one,
                return hit
            return db.query("SELECT …")  # and ends here.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.libraries.costs import costs
from ...codebase.libraries.queries import Query
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import lookup
from ...codebase.web.models import Model, Models, Relation
from .waste import WASTE

# A service calls a repository, which calls a store, which calls a driver.
MAX_CALL_DEPTH = 5
_CACHE = re.compile(r"(?i)cache|memoi[sz]e|remember|^once$")
_FILLS_OR_EMPTIES = re.compile(r"(?i)set|put|add|store|del|remove|forget|clear|flush|invalidate|evict|purge")
READER = re.compile(r"(?i)_*(get|find|fetch|load|list|count|select|search|exists|has|all|query|read|page)")
EDITOR = re.compile(
    r"_*(?i:update|delete|save|insert|upsert|destroy|set|assign|modify|(get|find)_?or_?create)(?![a-z])"
)
_VALIDATOR = re.compile(r"(?i)validat|(^|\.)clean(_|$)")
_ASSIGNS_IF_MISSING = re.compile(r"\?\?=|\|\|=")
_LINKS_ROWS = re.compile(r"(^self\.\w+|_set)\.(add|remove)$")


class QueryPath(NamedTuple):
    use: Use
    query: Query
    # From the called function down to the query.
    steps: tuple[Step, ...] = ()
    is_spared: bool = False


class Effects:
    def __init__(self, codebase: Codebase, models: Models, understood: set[Step]) -> None:
        """`understood` are the places that the row analysis has judged already."""
        self._codebase, self._models, self._understood = codebase, models, understood
        self._relations = {name: model for model in models.all if model.orm.loads_lazily for name in model.relations}
        self.query, self.called = cache(self._query), cache(self._called)
        self._calls_in, self._path_in = cache(self._calls_of), cache(self._path_from)
        self._writes_in, self._may_query = cache(self._writes_from), cache(self._has_namesake_that_queries)

    def path(self, path: str, use: Use, depth: int = MAX_CALL_DEPTH) -> QueryPath | None:
        """The read that a call is or leads to, within `depth` calls. One that is not spared comes first."""
        at = Step(path, use.line)
        if query := self.query(path, use):
            is_read = query.kind == "read" and at not in self._understood
            found = QueryPath(use, query) if is_read else None
        elif depth > 1 or (depth and self._may_query(family_of(path), use.last)):
            found = _surest(self._path_in(function, depth - 1) for function in self.called(path, use))
        else:
            return None
        if found is None or self.is_exempt(at):
            return None
        fallbacks = self._codebase.result(WASTE, path).exemptions.fallbacks
        is_fallback = any(first <= use.line <= last for first, last in fallbacks)
        # The IR does not tell these operators from `+=`.
        is_fallback |= _ASSIGNS_IF_MISSING.search(self._codebase.evidence(*at).quote) is not None
        return found._replace(is_spared=True) if is_fallback else found

    def is_idle(self, path: str, chain: str, depth: int) -> bool:
        """Whether its names alone show that a call leads to no query within `depth` calls."""
        use, family = Use("call", chain, 0, -1), family_of(path)
        if depth > 1 or self._may_be_query(path, use) or use.last in costs(self._codebase.packs, family).item_queries:
            return False
        return not (self._codebase.queries.takes_sql(path, use.last) or (depth and self._may_query(family, use.last)))

    def writes(self, path: str, use: Use, depth: int = MAX_CALL_DEPTH) -> bool:
        """Whether a call stores or deletes something. A commit does not, since one at the end would do."""
        # A project's own cursor can run any SQL, so a call that gives it some is judged by that.
        if use.sql:
            return use.writes
        if query := self.query(path, use):
            return query.kind == "write"
        if _CACHE.search(use.name):
            return False
        if called := self.called(path, use):
            # Where rows are changed by assigning to them, only its name shows that a function writes.
            is_named = EDITOR.match(use.last) is not None and any(map(self._commits, called))
            return is_named or (depth > 0 and any(self._writes_in(function, depth - 1) for function in called))
        if "." not in use.name or self._codebase.queries.of(path, use):
            return False
        known = costs(self._codebase.packs, family_of(path))
        # On an event loop, a write is waited for. That tells it from a map's `delete`.
        may_write = bool(use.fate) or not known.has_one_thread
        return (use.last in known.changes and may_write) or _LINKS_ROWS.search(use.name) is not None

    def function_writes(self, function: Definition) -> bool:
        return self._writes_in(function, MAX_CALL_DEPTH - 1)

    def edits(self, function: Definition) -> bool:
        """Whether a function is there to change something, or to check such a change."""
        is_named = EDITOR.match(function.symbol.name) or _VALIDATOR.search(function.symbol.qualified)
        return bool(is_named) or self._commits(function) or self.function_writes(function)

    def _commits(self, function: Definition) -> bool:
        return any(use.last.lower().endswith("commit") for use in self._calls_in(function))

    def reads_cache(self, function: Definition, before: int) -> bool:
        uses = (use for use in self._codebase.calls.uses_in(function) if use.kind != "read" and use.line <= before)
        return any(_CACHE.search(use.name) and not _FILLS_OR_EMPTIES.match(use.last) for use in uses)

    def is_item_query(self, path: str, use: Use) -> bool:
        """Whether a call is a library's that queries once for each object. Other ORMs' rows may have its name too."""
        family = family_of(path)
        if use.last not in costs(self._codebase.packs, family).item_queries or self.called(path, use):
            return False
        own = [model.orm.loads_lazily for model in self._models.all if model.orm.family == family]
        return any(own) or not own

    def is_exempt(self, at: Step) -> bool:
        return bool(family_of(at.path)) and at.line in self._codebase.result(WASTE, at.path).exemptions.lines

    def function_at(self, at: Step) -> Definition | None:
        symbol = lookup(self._codebase, at.path).symbol_at(at.line)
        return Definition(at.path, symbol) if symbol and symbol.kind != "class" else None

    def getters(self, path: str, use: Use) -> list[tuple[Model, Relation]]:
        """The relations that a call such as `await user.getPosts()` may fetch."""
        found = self._models.getters.get((family_of(path), use.last), []) if use.fate and "." in use.name else []
        return found if found and not self._codebase.resolver.resolve(path, use.line, use.name).known else []

    def _query(self, path: str, use: Use) -> Query | None:
        """The read or the write that a call is."""
        query = self._codebase.queries.of(path, use) if self._codebase.queries.may_be(path, use) else None
        if query is None:
            getters = self.getters(path, use)
            return Query("read", use.line, getters[0][0].orm) if getters else self._on_relation(path, use)
        if query.kind == "runs":
            return self._prepared(path, use, query)
        return None if query.kind == "builds" or self._starts_elsewhere(path, use, query) else query

    def _starts_elsewhere(self, path: str, use: Use, query: Query) -> bool:
        """`$order->lines()->count()` is a query by its spelling, but `lines` may be a method that returns a list."""
        owner = use.name.rpartition(".")[0]
        if not (query.orm and query.orm.rows.relations_are_methods and self._relations and owner.endswith("()")):
            return False
        name, is_on_class = owner.removesuffix("()").rpartition(".")[2], owner[:1].isupper()
        is_typed = bool(self._codebase.resolver.resolve(path, use.line, use.name).library)
        is_builder = name in costs(self._codebase.packs, family_of(path)).builders
        return not (is_on_class or is_typed or is_builder or self._is_relation(path, use))

    def _is_relation(self, path: str, use: Use) -> bool:
        """Whether the method on whose result a call is made is a model's relation."""
        chain = use.name.rpartition(".")[0].removesuffix("()")
        if (name := chain.rpartition(".")[2]) not in self._relations:
            return False
        known = self._codebase.resolver.resolve(path, use.line, chain).known
        models = [self._models.defined(found.path, found.symbol.parent) for found in known]
        return all(model is None or name in model.relations for model in models)

    def _on_relation(self, path: str, use: Use) -> Query | None:
        """A query that starts at a row of unknown type, as `team.members.filter(...)` does."""
        parts = use.name.rsplit(".", 2)
        if len(parts) < 3 or (model := self._relations.get(name := parts[1].removesuffix("()"))) is None:
            return None
        rows, is_called = model.orm.rows, name != parts[1]
        if model.orm.family != family_of(path) or is_called != rows.relations_are_methods:
            return None
        if is_called:
            builders = costs(self._codebase.packs, model.orm.family).builders
            runs = any(use.last in words for words in (builders, rows.runs, rows.gives_one, rows.gives_no_rows))
            is_query = runs and self._is_relation(path, use)
        else:
            is_query = use.last in rows.telling and use.last not in rows.whole and name in self._models.many
        if not is_query:
            return None
        links = self._codebase.queries.chain(path, use)
        # Each row's own relation cannot be changed for all rows at once.
        return None if any(link.last in rows.writes for link in links) else Query("read", links[-1].line, model.orm)

    def _prepared(self, path: str, use: Use, query: Query) -> Query | None:
        """A statement whose SQL is not given to it does what its function prepared, or else what that is named for."""
        if (function := self.function_at(Step(path, use.line))) is None:
            return None
        prepared = [call for call in self._calls_in(function) if call.sql and call.last.lower().startswith("prepare")]
        if len({call.writes for call in prepared}) == 1:
            return query._replace(kind="write" if prepared[0].writes else "read")
        return query._replace(kind="read") if READER.match(function.symbol.name) else None

    def _called(self, path: str, use: Use) -> list[Definition]:
        # Most methods are a library's, and their name spares resolving them. A bare name may be an alias.
        if "." in use.name and not self._codebase.resolver.definitions(use.last, family_of(path)):
            return []
        return self._codebase.calls.called(path, use)

    def _has_namesake_that_queries(self, family: str, name: str) -> bool:
        """Whether any function of that name may have a query of its own. This resolves nothing."""
        functions = (
            found for found in self._codebase.resolver.definitions(name, family) if found.symbol.kind != "class"
        )
        return any(self._may_be_query(function.path, use) for function in functions for use in self._calls_in(function))

    def _may_be_query(self, path: str, use: Use) -> bool:
        owner = use.name.rpartition(".")[0].rpartition(".")[2].removesuffix("()")
        is_on_model = owner in self._relations or (family_of(path), use.last) in self._models.getters
        return is_on_model or self._codebase.queries.may_be(path, use)

    def _calls_of(self, function: Definition) -> list[Use]:
        return [use for use in self._codebase.calls.uses_in(function) if use.kind == "call"]

    def _path_from(self, function: Definition, depth: int) -> QueryPath | None:
        return _surest(self._paths(function, depth))

    def _paths(self, function: Definition, depth: int) -> Iterator[QueryPath]:
        """Its own reads come first."""
        path, calls = function.path, self._calls_in(function)
        for reach in dict.fromkeys((0, depth)):
            for use in calls:
                if found := self.path(path, use, reach):
                    start = () if found.steps else (Step(path, function.symbol.line),)
                    is_spared = found.is_spared or self.reads_cache(function, use.line)
                    yield found._replace(steps=(*start, Step(path, use.line), *found.steps), is_spared=is_spared)

    def _writes_from(self, function: Definition, depth: int) -> bool:
        return any(self.writes(function.path, use, depth) for use in self._calls_in(function))


def _surest(paths: Iterator[QueryPath | None]) -> QueryPath | None:
    spared: QueryPath | None = None
    for found in paths:
        if found and not found.is_spared:
            return found
        spared = spared or found
    return spared
