"""Turning the accesses to rows into findings, each with the call that fixes it."""

from collections import defaultdict
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.evidence import Evidence
from ....codebase.files.families import family_of
from ....codebase.libraries.format.data import Fixes, filled
from ....codebase.libraries.orms import Orm
from ....codebase.web.models import Models
from ....config.wording import code, listed
from ...core.results import Finding
from .. import rules
from ..queries_in_loops import QueriesInLoops
from .tracing import RowAccess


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
    for access in sorted(accesses, key=lambda access: (len(access.trace), access)):
        if access.kind == "keyless":
            keyless.setdefault((access.at, _spelled(access)), access)
        elif access.kind in ("lazy", "count", "deferred"):
            by_query[access.query].append(access)
        elif access.kind == "defeat" and not in_loops.has_costlier_work(access.loop, _inside(access)):
            by_place.setdefault(access.at, access)
        elif access.kind in ("requery", "explicit") and _is_worth_reporting(in_loops, access, seen):
            by_place.setdefault(access.at, access)
            # Report only the first query of a loop in code: the same change fixes the others.
            if family_of(access.loop.path):
                seen.add(access.loop)
    orms = {model.orm.name: model.orm for model in models.all if model.orm.loads_lazily}
    for own in by_query.values():
        yield _resting_on(own, _lazy(codebase, in_loops, own, orms[own[0].orm]))
    for access in by_place.values():
        yield _resting_on([access], _queried(codebase, access, orms[access.orm].fixes))
    for access in keyless.values():
        yield _resting_on([access], _keyless(codebase, access, orms[access.orm]))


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


def _lazy(codebase: Codebase, in_loops: QueriesInLoops, accesses: list[RowAccess], orm: Orm) -> Finding:
    plain = [access for access in accesses if not in_loops.has_costlier_work(access.loop, _inside(access))]
    accesses = plain or accesses
    first = accesses[0]
    names = list(dict.fromkeys(map(_spelled, accesses)))
    names = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
    message = f"Each {code(first.model)} from this query loads {listed(map(code, names))} by itself"
    message += f", in {_loop(first, first.query)}."
    is_late = first.is_from_relation and bool(orm.fixes.load_later)
    calls = _loading(orm.fixes, accesses, is_late=is_late)
    fixes = [f"Add {code(calls)} to the {'collection' if is_late else 'query'}."] if calls else []
    counts = [access for access in accesses if access.kind == "count" and len(access.path) == 1]
    if counts:
        count_names = dict.fromkeys(code(f"{_counted_name(orm.fixes, access)}_count") for access in counts)
        fixes.append(f"Read {listed(count_names)} instead of counting.")
    columns = list(dict.fromkeys(code(access.called) for access in accesses if access.kind == "deferred"))
    if columns:
        fixes.append(_keeping(orm, columns))
    others = [codebase.evidence(*next(access for access in accesses if _spelled(access) == name).at) for name in names]
    place = codebase.evidence(*first.query)
    confidence = rules.SURE if plain else rules.DOUBTFUL
    return rules.LAZY.found(place, "", message, confidence, [*_trace(codebase, first), *others], " ".join(fixes))


def _keyless(codebase: Codebase, access: RowAccess, orm: Orm) -> Finding:
    name, keys = _spelled(access), [code(key) for key in access.called.split()]
    message = f"The query for {code(name)} leaves out {listed(keys)}, by which its rows are matched to their parents."
    message += " That costs a query for each row."
    place, trace = codebase.evidence(*access.at), _trace(codebase, access)
    return rules.LAZY.found(place, name, message, rules.SURE, trace, _keeping(orm, keys))


def _keeping(orm: Orm, columns: list[str]) -> str:
    ways = " or ".join(code(f"{method}()") for method in (*orm.rows.only, *orm.rows.defers))
    return f"Stop leaving out {listed(columns)} with {ways}."


def _counted_name(fixes: Fixes, access: RowAccess) -> str:
    return access.path[0].relation.removesuffix(fixes.count_drops)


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


def _loading(fixes: Fixes, accesses: list[RowAccess], *, is_late: bool) -> str:
    """The calls that load all that the accesses need. Rows that come late are there already."""
    ways = defaultdict[str, list[str]](list)
    for access in _paths(accesses):
        is_joined = fixes.join and all(link.is_fixed and not link.is_many for link in access.path)
        way = fixes.load_later if is_late else fixes.join if is_joined else fixes.load
        ways[way].append(filled(fixes.path, steps=_steps(fixes, access)))
    for access in _counted(accesses):
        counted = filled(fixes.counted, model=access.model, relation=_counted_name(fixes, access))
        ways[fixes.count_later if is_late else fixes.count].append(counted)
    return "".join(
        filled(way, paths=filled(fixes.several, paths=", ".join(paths)) if paths[1:] else paths[0])
        for way, paths in ways.items()
    )


def _steps(fixes: Fixes, access: RowAccess) -> str:
    to_many = fixes.step_to_many or fixes.step
    return fixes.separator.join(
        filled(to_many if link.is_many else fixes.step, model=link.owner, relation=link.relation)
        for link in access.path
    )


def _queried(codebase: Codebase, access: RowAccess, fixes: Fixes) -> Finding:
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
        loaded = filled(fixes.read_loaded, model=access.path[-1].owner, relation=access.path[-1].relation)
        fix = f"Read {code(loaded)} and do the rest in memory, or move it into the query that loads them."
        return rules.DEFEATED.found(place, access.called, message, rules.SURE, trace, fix)
    call = filled(fixes.load_some, steps=_steps(fixes, access))
    fix = f"Add {code(call)} to the query at {query}, and read the loaded rows." if call else ""
    message = f"{code(f'{name}.{access.called}()')} runs a query {when}."
    return rules.QUERY_IN_LOOP.found(place, access.called, message, rules.LIKELY, trace, fix)
