"""Turning the accesses to rows into findings, each with the call that fixes it."""

from collections import defaultdict
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.evidence import Evidence
from ....codebase.files.families import family_of
from ....codebase.web.models import DJANGO, ELOQUENT
from ....config.wording import code, listed
from ...core.results import Finding
from .. import rules
from ..queries_in_loops import QueriesInLoops
from .tracing import RowAccess


def findings(
    codebase: Codebase, in_loops: QueriesInLoops, accesses: list[RowAccess], known: list[Finding]
) -> Iterator[Finding]:
    """`known` are the queries that were seen in loops without following any rows."""
    seen = {
        Step(step.path, step.line)
        for finding in known
        if finding.rule != rules.WRITE_IN_LOOP.id
        for step in finding.trace
    }
    by_query, by_place = defaultdict[Step, list[RowAccess]](list), dict[Step, RowAccess]()
    for access in sorted(accesses, key=lambda access: (len(access.trace), access)):
        if access.kind in ("lazy", "count", "deferred"):
            by_query[access.query].append(access)
        elif access.kind == "defeat" and not in_loops.has_costlier_work(access.loop, _inside(access)):
            by_place.setdefault(access.at, access)
        elif access.kind in ("requery", "explicit") and _is_worth_reporting(in_loops, access, seen):
            by_place.setdefault(access.at, access)
            # Report only the first query of a loop in code: the same change fixes the others.
            if family_of(access.loop.path):
                seen.add(access.loop)
    yield from (_resting_on(own, _lazy(codebase, in_loops, own)) for own in by_query.values())
    yield from (_resting_on([access], _queried(codebase, access)) for access in by_place.values())


def _resting_on(accesses: list[RowAccess], finding: Finding) -> Finding:
    files = {path for access in accesses for path in access.model_files if path}
    return finding.model_copy(update={"rests_on": sorted(files)})


def _inside(access: RowAccess) -> list[Step]:
    """The steps from the loop to the access."""
    return list(access.trace[access.trace.index(access.loop) + 1 :]) or [access.at]


def _is_worth_reporting(in_loops: QueriesInLoops, access: RowAccess, seen: set[Step]) -> bool:
    inside = _inside(access)
    return not (
        {access.at, access.loop} & seen
        or in_loops.has_costlier_work(access.loop, inside)
        or in_loops.writes_or_memoises(inside)
    )


def _trace(codebase: Codebase, access: RowAccess) -> list[Evidence]:
    return [place for step in access.trace if (place := codebase.evidence(*step)).quote]


def _spelled(access: RowAccess) -> str:
    names = [link.relation for link in access.path]
    if access.kind == "deferred":
        names.append(access.called)
    return ".".join(names)


def _loop(access: RowAccess, near: Step) -> str:
    (path, line), noun = access.loop, "the serialiser" if access.is_serialised else "the loop"
    return f"{noun} on line {line}" if path == near.path else f"{noun} at {code(f'{path}:{line}')}"


def _lazy(codebase: Codebase, in_loops: QueriesInLoops, accesses: list[RowAccess]) -> Finding:
    plain = [access for access in accesses if not in_loops.has_costlier_work(access.loop, _inside(access))]
    accesses = plain or accesses
    first = accesses[0]
    names = list(dict.fromkeys(map(_spelled, accesses)))
    names = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
    message = f"Each {code(first.model)} from this query loads {listed(map(code, names))} by itself"
    message += f", in {_loop(first, first.query)}."
    calls = (
        _django(accesses)
        if first.orm == DJANGO
        else _eloquent(accesses)
        if first.orm == ELOQUENT
        else _sqlalchemy(accesses)
    )
    fixes = [f"Add {code(calls)} to the {'collection' if 'loadMissing' in calls else 'query'}."] if calls else []
    counts = [access for access in accesses if access.kind == "count" and len(access.path) == 1]
    if counts:
        count_names = dict.fromkeys(code(_count_name(access)) for access in counts)
        fixes.append(f"Read {listed(count_names)} instead of counting.")
    columns = list(dict.fromkeys(code(access.called) for access in accesses if access.kind == "deferred"))
    if columns:
        fixes.append(f"Stop leaving out {listed(columns)} with `only()` or `defer()`.")
    others = [codebase.evidence(*next(access for access in accesses if _spelled(access) == name).at) for name in names]
    place = codebase.evidence(*first.query)
    confidence = rules.SURE if plain else rules.DOUBTFUL
    return rules.LAZY.found(place, "", message, confidence, [*_trace(codebase, first), *others], " ".join(fixes))


def _count_name(access: RowAccess) -> str:
    return f"{access.path[0].relation.removesuffix('_set')}_count"


def _paths(accesses: list[RowAccess]) -> list[RowAccess]:
    """Those to load in full. A longer path loads the shorter ones on its way."""
    own = {
        access.path: access
        for access in accesses
        if access.kind == "lazy" or (access.kind == "count" and len(access.path) > 1)
    }
    return [
        access for path, access in own.items() if not any(other[: len(path)] == path for other in own.keys() - {path})
    ]


def _counted(accesses: list[RowAccess]) -> list[RowAccess]:
    return list(
        {access.path: access for access in accesses if access.kind == "count" and len(access.path) == 1}.values()
    )


def _django(accesses: list[RowAccess]) -> str:
    ways = defaultdict[str, list[str]](list)
    for access in _paths(accesses):
        is_joined = all(link.is_fixed and not link.is_many for link in access.path)
        ways["select_related" if is_joined else "prefetch_related"].append(f'"{_spelled(access).replace(".", "__")}"')
    for access in _counted(accesses):
        name = _count_name(access)
        ways["annotate"].append(f'{name}=Count("{name.removesuffix("_count")}", distinct=True)')
    return "".join(f".{way}({', '.join(given)})" for way, given in ways.items())


def _eloquent(accesses: list[RowAccess]) -> str:
    is_late = accesses[0].is_from_relation
    ways = {
        "loadMissing" if is_late else "with": _paths(accesses),
        "loadCount" if is_late else "withCount": _counted(accesses),
    }
    quoted = {way: [f"'{_spelled(access)}'" for access in own] for way, own in ways.items() if own}
    return "".join(f"->{way}({own[0] if len(own) == 1 else '[' + ', '.join(own) + ']'})" for way, own in quoted.items())


def _sqlalchemy(accesses: list[RowAccess]) -> str:
    def option(access: RowAccess) -> str:
        return ".".join(
            f"{'selectin' if link.is_many else 'joined'}load({link.owner}.{link.relation})" for link in access.path
        )

    return f".options({', '.join(map(option, _paths(accesses)))})"


def _queried(codebase: Codebase, access: RowAccess) -> Finding:
    place, trace, name = codebase.evidence(*access.at), _trace(codebase, access), _spelled(access)
    when = f"for each {code(access.model)} of {_loop(access, access.at)}"
    query = code(f"{access.query.path}:{access.query.line}")
    if access.kind == "explicit":
        message = f"A query for {code(access.called)} runs {when}."
        fix = f"Load these rows once for all that {query} returns, and look them up by key."
        return rules.QUERY_IN_LOOP.found(place, "", message, rules.LIKELY, trace, fix)
    if access.kind == "defeat":
        message = (
            f"{code(access.called + '()')} ignores the {code(name)} that {query} has loaded, and asks again {when}."
        )
        loaded = f"{access.path[-1].relation}.all()" if access.orm == DJANGO else f"->{access.path[-1].relation}"
        fix = f"Read {code(loaded)} and do the rest in memory, or move it into the query that loads them."
        return rules.DEFEATED.found(place, access.called, message, rules.SURE, trace, fix)
    if access.orm == DJANGO:
        call = f'.prefetch_related(Prefetch("{name.replace(".", "__")}", queryset=..., to_attr=...))'
    else:
        call = f"->with(['{name}' => fn ($query) => ...])" if access.orm == ELOQUENT else ""
    fix = f"Add {code(call)} to the query at {query}, and read the loaded rows." if call else ""
    message = f"{code(f'{name}.{access.called}()')} runs a query {when}."
    return rules.QUERY_IN_LOOP.found(place, access.called, message, rules.LIKELY, trace, fix)
