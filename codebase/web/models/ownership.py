"""Whose each model's records are, going by its columns and relations.

A *kind* is a model's name in the one spelling that its class, its table, its repository and an id of it all come to:
`LineItem`, `line_items`, `lineItemRepository` and `line_item_id` are of the kind `lineitem`. A kind's *parents* are
the kinds at which its columns point. Its *owner* is a user or a tenant that is reached through them.

    class Invoice:  account = ForeignKey(Account)        # belongs to a tenant: account
    class LineItem: invoice = ForeignKey(Invoice)        # and so does this: invoice.account
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...files.families import family_of
from ...files.words import parts
from ...program import Program
from ...syntax.lookup import lookup
from .index import Model, Models

USER = "user"
_PEOPLE = frozenset({USER, "owner", "author", "creator", "createdby", "ownedby"})
# Whoever made a record may or may not be the only one who can change it.
_MAKERS = frozenset({"creator", "createdby"})
_TENANTS = frozenset("account tenant team org organization organisation workspace company household space".split())
_AFFIX = frozenset("id ids pk uuid model entity repo repository store dao table service schema".split())
_SCOPES = re.compile(r"(?i)(scoped|tenant)\w*manager|global_?scope|scoped_?by|\buse\b.*\b(belongsto|hastenant|tenant)")
_MOST_STEPS = 4


@lru_cache(maxsize=20_000)
def kind_of(name: str) -> str:
    words = parts(name.replace("IDs", "Ids"))
    while words and words[-1] in _AFFIX:
        words.pop()
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![su])s$", "", re.sub(r"(?<!ser)(?<!mov)ies$", "y", "".join(words)))


def names_owner(field: str) -> bool:
    """Whether a column or a relation is one that says whose a record is, as `user_id` and `team` do."""
    return (kind := kind_of(field)) in _PEOPLE or kind in _TENANTS


class Owner(NamedTuple):
    # The fields that lead from a record to it.
    through: tuple[str, ...]
    # What a tenant has is private to it, while what a user has may be there for all to read.
    is_tenant: bool
    is_maker: bool


class Ownerships:
    def __init__(self, program: Program, paths: list[str]) -> None:
        self._program, self.models = program, Models(program, paths)
        self._names: dict[str, str] = {}
        fields = defaultdict[str, dict[str, str]](dict)
        for model in self.models.all:
            kind = USER if model is self.models.user else kind_of(model.name)
            self._names.setdefault(kind_of(model.name), model.name)
            fields[kind] |= dict(self._pointing(model))
        if not any(model.is_class for model in self.models.all):
            for name, columns in _records(program, paths):
                self._names.setdefault(kind_of(name), name)
                fields[kind_of(name)] |= {column: kind_of(column) for column in columns if _is_key(column)}
        for pack in program.packs.of(family_of(paths[0])):
            self._names |= {kind_of(owner.model): owner.model for owner in pack.security.owners}
        self._names.pop("", None)
        self._parents = {
            kind: {field: parent for field, parent in own.items() if parent in self._names or names_owner(field)}
            for kind, own in fields.items()
            if kind != USER
        }

    def __contains__(self, kind: str) -> bool:
        return kind in self._names

    @property
    def is_empty(self) -> bool:
        return not self._names

    def name(self, kind: str) -> str:
        """As it is declared. Empty if it is not."""
        return self._names.get(kind, "")

    def owner(self, kind: str) -> Owner | None:
        """The nearest one."""
        found = [
            Owner(way, parent in _TENANTS, kind_of(way[-1]) in _MAKERS)
            for way, parent in self._ancestors(kind)
            if parent in _TENANTS or kind_of(way[-1]) in _PEOPLE
        ]
        return min(found, key=lambda owner: (owner.is_maker, len(owner.through), not owner.is_tenant), default=None)

    def is_scoped(self, kind: str) -> bool:
        """Whether its class limits every query to the current tenant by itself."""
        for model in self.models.all:
            if model.is_class and model.path and kind_of(model.name) == kind:
                symbols = lookup(self._program, model.path).named(model.name)
                lines = self._program.lines(model.path)
                return any(_SCOPES.search(line) for one in symbols for line in lines[max(one.line - 3, 0) : one.end])
        return False

    def way_to(self, kind: str, ancestor: str) -> tuple[str, ...]:
        """The fields that lead from a record to one of which it is a part. Empty if there are none."""
        return next((way for way, parent in self._ancestors(kind) if parent == ancestor), ())

    def _ancestors(self, kind: str) -> Iterator[tuple[tuple[str, ...], str]]:
        """Nearest first. A way ends at a user or a tenant."""
        pending, seen = [(tuple[str, ...](), kind)], {kind}
        for way, child in pending:
            for field, parent in self._parents.get(child, {}).items():
                yield (*way, field), parent
                if parent not in seen and parent not in _TENANTS and len(way) + 1 < _MOST_STEPS:
                    seen.add(parent)
                    pending.append(((*way, field), parent))

    def _pointing(self, model: Model) -> Iterator[tuple[str, str]]:
        """Its fields that name one other record, each with that record's kind."""
        for name, relation in model.relations.items():
            if not relation.is_many and not relation.joined_by and (relation.has_column or relation.is_back_many):
                target = model.targets[name]
                yield name, USER if target is self.models.user else kind_of(target.name)
        yield from ((column, kind_of(column)) for column in sorted(model.columns) if _is_key(column))


def _is_key(column: str) -> bool:
    words = parts(column)
    return len(words) > 1 and words[-1] == "id"


def _records(program: Program, paths: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Where no ORM has classes, the plain ones with an id stand for the tables."""
    for path in paths:
        fields = defaultdict[str, list[str]](list)
        for symbol in program.facts(path).symbols:
            if symbol.kind == "field" and symbol.parent:
                fields[symbol.parent].append(symbol.name)
        yield from ((name, own) for name, own in fields.items() if any(field.lower() == "id" for field in own))
