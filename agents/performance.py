"""Performance: queries that run once for each item of a collection."""

from collections.abc import Iterator

from ..codebase.codebase import Codebase
from ..codebase.evidence import Evidence
from ..codebase.facts import Facts, Use
from ..codebase.languages import family_of
from ..codebase.references import References
from . import approaches, queries
from .findings import Rule, opposition
from .focus import is_within
from .identity import identified
from .request import Request
from .results import Finding, Report
from .wording import code

QUERY_IN_LOOP = Rule(
    "query-in-loop",
    "performance",
    "medium",
    1050,
    "A query for each item of a collection",
    "Load the rows once before the loop, and look them up by key.",
)
WRITE_IN_LOOP = Rule(
    "write-in-loop",
    "performance",
    "low",
    1050,
    "A write for each item of a collection",
    "Send the rows in one statement, or in batches.",
)
RULES = (QUERY_IN_LOOP, WRITE_IN_LOOP)
_WRITES = frozenset({"update", "delete", "insert", "increment", "decrement", "forceDelete", "upsert"})
_CHAIN_LINES = 6
_FIXES = {
    "the Django ORM": "Load the rows before the loop, with `prefetch_related()`, `in_bulk()` or an `__in` filter.",
    "SQLAlchemy": "Load the rows before the loop, with `selectinload()` or an `in_()` filter.",
    "Eloquent": "Load the rows before the loop, with `with()` or `whereIn()`.",
    "Prisma": "Load the rows before the loop, with `include` or an `in` filter.",
}


def performance(request: Request, codebase: Codebase) -> Report:
    paths = request.examined(codebase)
    found = [finding for path in paths for finding in scan(codebase, request.focus.references, path)]
    findings = identified(found, codebase).reported
    if request.focus.task.intent != "review":
        # Waste elsewhere in a long file is true, but is not this task's business.
        spans = request.focus.spans()
        for path, line in request.leads:
            if (around := codebase.facts(path).symbol_at(line)) and around.kind != "class":
                spans.setdefault(path, []).append((around.line, around.end))
        findings = [finding for finding in findings if is_within(spans, finding.path, finding.line)]
    reads = [finding for finding in findings if finding.rule == QUERY_IN_LOOP.id]
    stances = opposition(codebase, reads, approaches.RELATED_ROWS, approaches.PER_ITEM, approaches.BATCHED)
    return Report(findings=findings, stances=list(stances), examined=paths)


def scan(codebase: Codebase, references: References, path: str) -> Iterator[Finding]:
    """Report the first query of each loop. The rest of that loop is mended with it."""
    family = family_of(path)
    reported: set[tuple[int, str]] = set()
    for use in codebase.facts(path).uses:
        if not use.loop or use.kind != "call":
            continue
        kind, query, inside = queries.query_kind(use, family), use, list[Evidence]()
        if kind is None and (called := _query_inside(codebase, references, path, use)):
            kind, (query, inside) = "read", called
        if kind == "read" and _ends_in_write(use, codebase.facts(path)):
            kind = "write"
        if kind is None or (use.loop, kind) in reported:
            continue
        reported.add((use.loop, kind))
        place = codebase.evidence(path, use.line)
        what = (
            f"{code(use.last + '()')} runs a query, and is called"
            if inside
            else f"A {'query' if kind == 'read' else 'write'} runs"
        )
        yield (QUERY_IN_LOOP if kind == "read" else WRITE_IN_LOOP).found(
            place,
            use.last,
            f"{what} for each item of the loop on line {use.loop}.",
            0.6 if inside else 0.8,
            [codebase.evidence(path, use.loop), place, *inside],
            _FIXES.get(queries.orm_of(query, family) or "", "") if kind == "read" else "",
        )


def _ends_in_write(use: Use, facts: Facts) -> bool:
    """`where(...)` reads nothing when the chain goes on to `update()` or `delete()`."""
    chain = (each for each in facts.uses if each.loop == use.loop and each.name.startswith(f"{use.name}()."))
    return any(each.last in _WRITES and 0 <= each.line - use.line <= _CHAIN_LINES for each in chain)


def _query_inside(codebase: Codebase, references: References, path: str, use: Use) -> tuple[Use, list[Evidence]] | None:
    """Look one call deep, into a function that reads and does nothing else with the database."""
    family = family_of(path)
    for home, symbol in () if queries.CHANGES_OR_CACHES.search(use.name) else references.definitions(use.last):
        if symbol.kind not in ("function", "method") or family_of(home) != family:
            continue
        facts = codebase.facts(home)
        body = [each for each in facts.uses if facts.holder(each) == symbol]
        reads = [each for each in body if queries.query_kind(each, family) == "read"]
        does_more = any(each.writes or queries.CHANGES_OR_CACHES.search(each.name) for each in body)
        if reads and not does_more and (path, use) in references.users(home, symbol, [path]):
            return reads[0], [codebase.evidence(home, symbol.line), codebase.evidence(home, reads[0].line)]
    return None
