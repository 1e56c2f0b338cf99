"""Turning the accesses to rows into findings.

The relations that a query's rows load by themselves are one finding, whose fix loads them all. It shares its cause with
the other queries whose rows are first read on the same line, or that are the same relation of another row.
"""

from collections import defaultdict
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.evidence import Evidence
from ....codebase.libraries.costs import costs
from ....codebase.libraries.format.data import Fixes, filled
from ....codebase.libraries.orms import Orm
from ....codebase.web.models import Models
from ....config.wording import code, listed
from ...core.results import Finding
from .. import rules
from ..queries_in_loops import QueriesInLoops
from .advice import Advice, keeping, steps
from .sizes import size_of
from .tracing import RowAccess

_LOADING = ("lazy", "count", "deferred")


def findings(
    codebase: Codebase, models: Models, in_loops: QueriesInLoops, accesses: list[RowAccess], known: list[Finding]
) -> Iterator[Finding]:
    """`known` are the queries that were seen in loops without following any rows."""
    seen = {
        Step(step.path, step.line)
        for finding in known
        if finding.rule != rules.WRITE_IN_LOOP.id
        for step in finding.trace
    }
    by_query, by_place = defaultdict[Step, list[RowAccess]](list), dict[Step, RowAccess]()
    keyless: dict[tuple[Step, str], RowAccess] = {}
    for access in sorted(_outermost(accesses), key=lambda access: (len(access.trace), access)):
        if access.kind == "call" and access.at not in seen and (below := in_loops.read_at(access.at)):
            access = access._replace(kind="explicit", called="", trace=tuple(dict.fromkeys((*access.trace, *below))))
        if access.kind == "keyless":
            keyless.setdefault((access.at, _spelled(access)), access)
        elif access.kind in _LOADING:
            by_query[access.query].append(access)
        elif _is_worth_reporting(in_loops, access, seen):
            by_place.setdefault(access.trace[-1], access)
    orms = {model.orm.name: model.orm for model in models.all if model.orm.loads_lazily}
    for own in by_query.values():
        orm = orms[own[0].orm]
        yield _sized(codebase, orm, own, _lazy(codebase, in_loops, own, orm))
    for access in by_place.values():
        orm = orms[access.orm]
        yield _sized(codebase, orm, [access], _queried(codebase, access, orm.fixes))
    for access in keyless.values():
        yield _resting_on([access], _keyless(codebase, access, orms[access.orm]))


def _outermost(accesses: list[RowAccess]) -> Iterator[RowAccess]:
    """Leave out a loop over one row's relation where the query of such rows was seen too. That one has the say."""
    nested = {(access.at, read) for access in accesses for read in access.reads[:-1]}
    return (access for access in accesses if not (access.form.relation and (access.at, access.trace[0]) in nested))


def _sized(codebase: Codebase, orm: Orm, accesses: list[RowAccess], finding: Finding) -> Finding:
    """A finding is no surer than the longest of its loops allows."""
    size = max(size_of(access, costs(codebase.packs, orm.family)) for access in accesses)
    update = {
        "confidence": min(finding.confidence, size.confidence),
        "message": f"{finding.message} {size.reason}".strip(),
    }
    return _resting_on(accesses, finding.model_copy(update=update))


def _resting_on(accesses: list[RowAccess], finding: Finding) -> Finding:
    files = {path for access in accesses for path in access.model_files if path}
    return finding.model_copy(update={"rests_on": sorted(files)})


def _inside(access: RowAccess) -> list[Step]:
    """The steps from the loop to the access."""
    return list(access.trace[access.trace.index(access.loop) + 1 :]) or [access.at]


def _is_worth_reporting(in_loops: QueriesInLoops, access: RowAccess, seen: set[Step]) -> bool:
    inside = _inside(access)
    if access.kind == "defeat":
        return not in_loops.has_costlier_work(access.loop, inside)
    return access.kind in ("requery", "explicit") and not (
        {access.at, access.trace[-1], access.loop} & seen
        or in_loops.has_costlier_work(access.loop, inside)
        or in_loops.writes_or_memoises(inside)
    )


def _trace(codebase: Codebase, access: RowAccess) -> list[Evidence]:
    """After the query comes the line on which it loads the start of the path, where the rest is to be added."""
    loading = [step for name, step in access.form.named if access.path and name == access.path[0].relation]
    lines = (*access.trace[:1], *loading[-1:], *access.trace[1:])
    return [place for step in lines if (place := codebase.evidence(*step)).quote]


def _spelled(access: RowAccess) -> str:
    names = [link.relation for link in access.path]
    if access.kind == "deferred":
        names.append(access.called)
    return ".".join(names)


def _loop(access: RowAccess, near: Step) -> str:
    (path, line), noun = access.loop, f"the {access.reader}"
    return f"{noun} on line {line}" if path == near.path else f"{noun} at {code(f'{path}:{line}')}"


def _lazy(codebase: Codebase, in_loops: QueriesInLoops, accesses: list[RowAccess], orm: Orm) -> Finding:
    plain = [access for access in accesses if not in_loops.has_costlier_work(access.loop, _inside(access))]
    accesses = sorted(plain or accesses, key=lambda access: len(access.path))
    by_name: dict[str, RowAccess] = {}
    for access in accesses:
        by_name.setdefault(_spelled(access), access)
    home = accesses[0].model_files[0]
    taken = {symbol.name for symbol in codebase.facts(home).symbols} if home else set[str]()
    fix, place = Advice(orm, accesses, taken).text(), codebase.evidence(*accesses[0].query)
    (name, first), *others = by_name.items()
    verb = "counts" if first.kind == "count" else "loads"
    message = f"Each {code(first.model)} from this query {verb} {code(name)} by itself, in {_loop(first, first.query)}."
    if others:
        message += f" The same goes for {listed(code(other) for other, _ in others)}."
    trace = [*_trace(codebase, first), *(codebase.evidence(*access.at) for _, access in others)]
    finding = rules.LAZY.found(place, "", message, rules.SURE if plain else rules.DOUBTFUL, trace, fix)
    return finding.model_copy(update={"cause": _cause(first)})


def _cause(first: RowAccess) -> str:
    if first.form.relation:
        return f"{first.form.parent}.{first.form.relation}.{_spelled(first)}"
    return f"{first.model} read at {first.at.path}:{first.at.line}"


def _keyless(codebase: Codebase, access: RowAccess, orm: Orm) -> Finding:
    name, keys = _spelled(access), access.called.split()
    message = f"The query for {code(name)} leaves out {listed(map(code, keys))}, by which its rows are matched to their"
    message += " parents. That costs a query for each row."
    place, trace = codebase.evidence(*access.at), _trace(codebase, access)
    return rules.LAZY.found(place, name, message, rules.SURE, trace, keeping(orm, keys))


def _queried(codebase: Codebase, access: RowAccess, fixes: Fixes) -> Finding:
    place, trace, name = codebase.evidence(*access.at), _trace(codebase, access), _spelled(access)
    when = f"for each {code(access.model)} of {_loop(access, access.at)}"
    query = code(f"{access.query.path}:{access.query.line}")
    if access.kind == "defeat":
        message = (
            f"{code(access.called + '()')} ignores the {code(name)} that {query} has loaded, and asks again {when}."
        )
        loaded = filled(fixes.read_loaded, model=access.path[-1].owner, relation=access.path[-1].relation)
        fix = f"Read {code(loaded)} and do the rest in memory, or move it into the query that loads them."
        finding = rules.DEFEATED.found(place, access.called, message, rules.SURE, trace, fix)
        return finding.model_copy(update={"cause": query})
    fix, called = f"Load these rows once for all that {query} returns, and look them up by key.", ""
    if access.kind == "explicit":
        message = f"A query for {code(access.called)} runs {when}." if access.called else f"A query runs {when}."
    else:
        message, called = f"{code(f'{name}.{access.called}()')} runs a query {when}.", access.called
        if call := filled(fixes.load_some, steps=steps(fixes, access.path)):
            fix = f"Add {code(call)} to the query at {query}, and read the loaded rows."
    finding = rules.QUERY_IN_LOOP.found(place, called, message, rules.LIKELY, trace, fix)
    # One change to a loop mends all its queries. Each field of a serialiser needs its own.
    cause = f"{access.loop.path}:{access.loop.line}" if access.reader == "loop" else ""
    if access.form.relation and called:
        cause = f"{access.model}.{name}.{called}"
    return finding.model_copy(update={"cause": cause})
