"""The code that loads what a query's rows read, in a form that runs after all else that the query does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from ....codebase.files.roles import role_of
from ....codebase.libraries.format.data import Fixes, filled
from ....codebase.libraries.orms import Orm
from ....config.wording import code, listed
from .marks import Form
from .tracing import RelationStep, RowAccess

Path = tuple[RelationStep, ...]


class Advice:
    """For the accesses to the rows of one query. `taken` are the names that their model's members have."""

    def __init__(self, orm: Orm, accesses: list[RowAccess], taken: Set[str]) -> None:
        self._orm, self._fixes, self._accesses, self._taken = orm, orm.fixes, accesses, taken
        self._form = form = accesses[0].form
        after = {method for access in accesses for method in access.form.after}
        self._needs = [sentence for method, sentence in orm.fixes.load_needs.items() if method in after]
        is_in_place = form.is_unwritten and bool(orm.rows.loads_in_place)
        self._is_late = is_in_place or bool(orm.fixes.later_after.among(after))
        # Rows that no code asks for are loaded with the row whose relation they are.
        self._is_from_parent = form.is_unwritten and not self._is_late
        is_plain = form.can_join and not self._is_from_parent and not orm.fixes.no_join_after.among(after)
        self._can_join = is_plain and not self._is_late and bool(orm.fixes.join)
        self._count = (orm.fixes.count_later if self._is_late else orm.fixes.count if is_plain else "") or ""

    def text(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        fixes = self._fixes
        read = [access for access in self._accesses if access.kind in ("lazy", "count")]
        unloadable = [access for access in read if any(link.is_query for link in access.path)]
        read = [access for access in read if access not in unloadable]
        counts = {access.path: access for access in read if self._is_counted(access)}
        paths = _longest([access.path for access in read if access.path not in counts or access.kind == "lazy"])
        joined = [path for path in paths if self._is_joined(path)]
        if calls := self._calls(paths, joined, list(counts)):
            yield self._where(code(calls))
        if len(joined) < len(paths):
            yield from self._needs
        if counts:
            yield f"Read {listed([code(self._count_name(path[0])) for path in counts])} instead of counting."
        in_memory = [access.path[-1] for access in read if access.kind == "count" and access.path not in counts]
        if in_memory and not self._orm.rows.uses_loaded.among(self._orm.rows.counts):
            loaded = (filled(fixes.read_loaded, model=link.owner, relation=link.relation) for link in in_memory)
            yield f"Count the loaded {listed(list(dict.fromkeys(map(code, loaded))))}, and not the query."
        columns = [access.called for access in self._accesses if access.kind == "deferred"]
        columns += [fixes.separator.join(key) for path in joined for key in _left_out(self._form, path)]
        if columns:
            yield keeping(self._orm, list(dict.fromkeys(columns)))
        if names := {link.relation: None for access in unloadable for link in access.path if link.is_query}:
            yield f"Fetch {listed(list(map(code, names)))} for all rows in one query: it cannot be loaded with them."

    def _where(self, calls: str) -> str:
        form = self._form
        if self._is_late:
            return filled(self._fixes.later, calls=calls)
        if self._is_from_parent:
            return f"Add {calls} to the query that loads the {code(form.parent)}."
        if form.hook:
            return f"Override {code(form.hook + '()')}, and add {calls} to its query."
        if role_of(self._accesses[0].query.path) == "template" and self._orm.rows.templates_call:
            return f"Make this query in the view, and add {calls} to it."
        return f"Add {calls} to the query" + (f", before {code(form.run_by + '()')}." if form.run_by else ".")

    def _is_counted(self, access: RowAccess) -> bool:
        is_named = access.path[0].query_name.isidentifier()
        return access.kind == "count" and len(access.path) == 1 and is_named and bool(self._count)

    def _is_joined(self, path: Path) -> bool:
        return self._can_join and all(
            link.is_fixed and not link.is_many and link.query_name.isidentifier() for link in path
        )

    def _calls(self, paths: list[Path], joined: list[Path], counted: list[Path]) -> str:
        fixes, form, ways = self._fixes, self._form, defaultdict[str, list[str]](list)
        above = (RelationStep(form.parent, form.relation, form.relation, True),) if self._is_from_parent else ()
        for path in joined:
            asked = tuple(link._replace(relation=link.query_name) for link in path)
            ways[fixes.join].append(filled(fixes.path, steps=steps(fixes, asked)))
        for path in (path for path in paths if path not in joined):
            way = fixes.load_later if self._is_late else fixes.load
            ways[way].append(filled(fixes.path, steps=steps(fixes, (*above, *path))))
        for (link,) in counted:
            name = self._count_name(link)
            ways[self._count].append(filled(fixes.counted, model=link.owner, relation=link.query_name, name=name))
        return "".join(
            filled(way, paths=filled(fixes.several, paths=", ".join(own)) if own[1:] else own[0])
            for way, own in ways.items()
        )

    def _count_name(self, link: RelationStep) -> str:
        stem = re.sub(r"(?<=.)(?=[A-Z])", "_", link.relation.removesuffix(self._fixes.count_drops)).lower()
        name = f"{stem}_count"
        # Where the code picks the name, it must not be one that the model has.
        while "<name>" in self._fixes.counted and name in self._taken:
            name = f"loaded_{name}"
        return name


def steps(fixes: Fixes, path: Path) -> str:
    to_many = fixes.step_to_many or fixes.step
    return fixes.separator.join(
        filled(to_many if link.is_many else fixes.step, model=link.owner, relation=link.relation) for link in path
    )


def keeping(orm: Orm, columns: list[str]) -> str:
    ways = " or ".join(code(f"{method}()") for method in (*orm.rows.only, *orm.rows.defers))
    return f"Stop leaving out {listed(list(map(code, columns)), len(columns))} with {ways}."


def _longest(paths: list[Path]) -> list[Path]:
    """A longer path loads the shorter ones on its way."""
    own = list(dict.fromkeys(paths))
    return [path for path in own if not any(other != path and other[: len(path)] == path for other in own)]


def _left_out(form: Form, path: Path) -> Iterator[tuple[str, ...]]:
    """The keys along a path that the query does not load, and so cannot join by."""
    names = tuple(link.query_name for link in path)
    picked = [tuple(column.split(".")) for column in form.only]
    for end in range(1, len(names) + 1):
        key = names[:end]
        is_narrowed = any(column[: end - 1] == key[:-1] and len(column) >= end for column in picked)
        spellings = (key, (*key[:-1], f"{key[-1]}_id"))
        is_picked = any(column[:end] in spellings for column in picked)
        if (is_narrowed and not is_picked) or any(".".join(spelling) in form.defers for spelling in spellings):
            yield key
