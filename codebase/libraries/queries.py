"""Recognising calls that reach a database."""

import re
from functools import lru_cache
from typing import Literal

from ..syntax.facts import Use

# Methods that run the SQL text they are given. Most of these names have other meanings too.
RUNS_SQL = re.compile(
    r"(^|\.)((?i:exec(ute)?(many|script|Query|Update|_driver_sql|_sql|Context)?|query(Row)?x?(Context|For\w+)?|raw(Query)?)"
    r"|select|statement|unprepared|insert|update|delete|prepare(Statement|Context)?|Prepare|get|all|run|each|fetch\w*"
    r"|get(All|Row|Cell|Col|Assoc)|read_sql\w*|create(Native)?Query|\$(query|execute)RawUnsafe|mysqli?_query|pg_query)$"
)
# With one of these before it, the method runs SQL whatever its argument looks like.
DATABASE_CALL = re.compile(
    r"(^|\.)_?(cur|cursor(\(\))?|conn|connection|db|database|pool|tx|knex|sequelize|pdo|mysqli|stmt|statement|jdbc\w*|R|DB)"
    r"\.((?i:exec(ute)?(many|script|Query|Update|Context)?|query(Row)?(Context)?|raw)"
    r"|statement|unprepared|get(All|Row|Cell))$"
    r"|^DB\.(select|insert|update|delete)$|^(mysqli?_query|pg_query)$|\.\$(query|execute)RawUnsafe$"
)

# By language family: the reads of each ORM, by the name that a convention gives it.
_ORM_READS: dict[str, dict[str, str]] = {
    "python": {
        "the Django ORM": r"\.objects\.(get|filter|exclude|all|count|exists|first|last|latest|order_by"
        r"|values\w*|aggregate)$"
        r"|\w_set\.(get|filter|exclude|count|exists|first|last|latest|order_by|aggregate)$|^get_(object|list)_or_404$",
        "SQLAlchemy": r"(^|(?<!request)\.)(session|db)\.(query|get|exec|execute|scalars?)$|^[A-Z]\w+\.query\.\w+$",
    },
    "javascript": {
        "Prisma": r"(^|\.)(prisma|db|tx|client)\.\w+\.(find(Many|First|Unique)\w*|count|aggregate|groupBy)$",
        "RedBeanNode": r"^R\.(find|findOne|findAll|load|count)$",
        "Knex": r"^(knex|trx)\(\)\.(where\w*|select|first|count)$",
        "model finders": r"^[A-Z]\w+\.(findOne|findAll|findByPk|findById|countDocuments)$"
        r"|[rR]epo(sitory)?\.find(One)?(By)?$",
    },
    "php": {
        "Eloquent": r"^(?!Arr|Str|DB|Collection|Cache|Route)[A-Z]\w+\.(query|where\w*|find|findOrFail|firstWhere)$"
        r"|\.(newQuery|query)\(\)\.(where\w*|find\w*|first\w*)$|^(?!Route\.|\w+\.factory\()\w+\.\w+\(\)\.(where|first|count|exists|pluck)$",
        "the query builder": r"^DB\.table$",
    },
    "go": {"GORM": r"(^|\.)(db|DB|tx)(\.\w+\(\))*\.(First|Find|Take|Last)$"},
    "java": {"repositories": r"[rR]epository\.(find|get|count|exists)\w*$"},
}
_ORMS = {family: {name: re.compile(text) for name, text in orms.items()} for family, orms in _ORM_READS.items()}

# Calls that load the rows for a whole list at once.
BATCHED = re.compile(
    r"\.(select_related|prefetch_related|in_bulk|whereIn|loadMissing|Preload)$|^(selectin|joined)load$"
    # Redirects and views have a `with` too.
    r"|^(?!redirect|back|view|response|Redirect|View).*\.with$"
)
# A function that writes has to run for each item anyway, and one that caches may not query at all. A commit is no such
# write, since one at the end would do. An ORM's `remove` is one, but `removeTags` and the like mostly edit a text.
CHANGES_OR_CACHES = re.compile(
    r"(?i)(^|\.)(save|store|create|update|delete|destroy|trash|insert|exec|begin)\w*$|cache"
    r"|(?-i:\.remove$)"
    r"|or_?create"
    r"|(^self\.\w+|_set)\.add$"
)


def orm_of(use: Use, family: str) -> str | None:
    return _orm_called(use.name, family) if use.kind == "call" and not use.sql else None


@lru_cache(maxsize=50_000)
def _orm_called(chain: str, family: str) -> str | None:
    return next((name for name, pattern in _ORMS.get(family, {}).items() if pattern.search(chain)), None)


def runs_sql(use: Use) -> bool:
    return use.kind == "call" and bool(RUNS_SQL.search(use.name) if use.sql else DATABASE_CALL.search(use.name))


def query_kind(use: Use, family: str) -> Literal["read", "write"] | None:
    if orm_of(use, family):
        return "read"
    if use.sql and runs_sql(use):
        return "write" if use.writes else "read"
    return None
