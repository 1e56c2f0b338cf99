"""From what the rows of each query do to findings, with the call that mends each."""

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
from ..looped import Looped
from .tracing import Load


def findings(codebase: Codebase, looped: Looped, loads: list[Load], known: list[Finding]) -> Iterator[Finding]:
    """`known` are the queries that were seen in loops without following any rows."""
    seen = {Step(step.path, step.line) for each in known if each.rule != rules.WRITE_IN_LOOP.id for step in each.trace}
    by_query, by_place = defaultdict[Step, list[Load]](list), dict[Step, Load]()
    for load in sorted(loads, key=lambda each: (len(each.trace), each)):
        if load.act in ("lazy", "count", "deferred"):
            by_query[load.query].append(load)
        elif load.act == "defeat" and not looped.is_busy(load.loop, _inside(load)):
            by_place.setdefault(load.at, load)
        elif load.act in ("requery", "explicit") and _is_news(looped, load, seen):
            by_place.setdefault(load.at, load)
            # The other queries of a loop are mended with its first.
            seen.update([load.loop] if family_of(load.loop.path) else ())
    yield from (_lazy(codebase, looped, own) for own in by_query.values())
    yield from (_queried(codebase, load) for load in by_place.values())


def _inside(load: Load) -> list[Step]:
    return list(load.trace[load.trace.index(load.loop) + 1 :]) or [load.at]


def _is_news(looped: Looped, load: Load, seen: set[Step]) -> bool:
    inside = _inside(load)
    return not ({load.at, load.loop} & seen or looped.is_busy(load.loop, inside) or looped.is_excused(inside))


def _trace(codebase: Codebase, load: Load) -> list[Evidence]:
    return [place for each in load.trace if (place := codebase.evidence(*each)).quote]


def _spelled(load: Load) -> str:
    return ".".join([*(each.relation for each in load.path), *[load.called] * (load.act == "deferred")])


def _loop(load: Load, near: Step) -> str:
    (path, line), noun = load.loop, "the serialiser" if load.is_serialised else "the loop"
    return f"{noun} on line {line}" if path == near.path else f"{noun} at {code(f'{path}:{line}')}"


def _lazy(codebase: Codebase, looped: Looped, loads: list[Load]) -> Finding:
    plain = [each for each in loads if not looped.is_busy(each.loop, _inside(each))]
    loads = plain or loads
    first = loads[0]
    names = list(dict.fromkeys(map(_spelled, loads)))
    names = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
    message = f"Each {code(first.model)} from this query loads {listed(map(code, names))} by itself"
    message += f", in {_loop(first, first.query)}."
    calls = _django(loads) if first.orm == DJANGO else _eloquent(loads) if first.orm == ELOQUENT else _sqlalchemy(loads)
    fixes = [f"Add {code(calls)} to the {'collection' if 'loadMissing' in calls else 'query'}."] if calls else []
    counts = [each for each in loads if each.act == "count" and len(each.path) == 1]
    fixes += [f"Read {listed(dict.fromkeys(code(_count_name(each)) for each in counts))} instead of counting."] * bool(
        counts
    )
    columns = list(dict.fromkeys(code(each.called) for each in loads if each.act == "deferred"))
    fixes += [f"Stop leaving out {listed(columns)} with `only()` or `defer()`."] * bool(columns)
    others = [codebase.evidence(*next(each for each in loads if _spelled(each) == name).at) for name in names]
    place = codebase.evidence(*first.query)
    confidence = rules.SURE if plain else rules.DOUBTFUL
    return rules.LAZY.found(place, "", message, confidence, [*_trace(codebase, first), *others], " ".join(fixes))


def _count_name(load: Load) -> str:
    return f"{load.path[0].relation.removesuffix('_set')}_count"


def _paths(loads: list[Load]) -> list[Load]:
    """Those to load in full. A longer path loads the shorter ones on its way."""
    own = {each.path: each for each in loads if each.act == "lazy" or (each.act == "count" and len(each.path) > 1)}
    return [each for path, each in own.items() if not any(other[: len(path)] == path for other in own.keys() - {path})]


def _counted(loads: list[Load]) -> list[Load]:
    return list({each.path: each for each in loads if each.act == "count" and len(each.path) == 1}.values())


def _django(loads: list[Load]) -> str:
    ways = defaultdict[str, list[str]](list)
    for each in _paths(loads):
        is_joined = all(link.is_fixed and not link.is_many for link in each.path)
        ways["select_related" if is_joined else "prefetch_related"].append(f'"{_spelled(each).replace(".", "__")}"')
    for each in _counted(loads):
        name = _count_name(each)
        ways["annotate"].append(f'{name}=Count("{name.removesuffix("_count")}", distinct=True)')
    return "".join(f".{way}({', '.join(given)})" for way, given in ways.items())


def _eloquent(loads: list[Load]) -> str:
    is_late = loads[0].is_borrowed
    ways = {
        "loadMissing" if is_late else "with": _paths(loads),
        "loadCount" if is_late else "withCount": _counted(loads),
    }
    quoted = {way: [f"'{_spelled(each)}'" for each in own] for way, own in ways.items() if own}
    return "".join(f"->{way}({own[0] if len(own) == 1 else '[' + ', '.join(own) + ']'})" for way, own in quoted.items())


def _sqlalchemy(loads: list[Load]) -> str:
    def option(load: Load) -> str:
        return ".".join(f"{'selectin' if e.is_many else 'joined'}load({e.owner}.{e.relation})" for e in load.path)

    return f".options({', '.join(map(option, _paths(loads)))})"


def _queried(codebase: Codebase, load: Load) -> Finding:
    place, trace, name = codebase.evidence(*load.at), _trace(codebase, load), _spelled(load)
    each = f"for each {code(load.model)} of {_loop(load, load.at)}"
    query = code(f"{load.query.path}:{load.query.line}")
    if load.act == "explicit":
        message = f"A query for {code(load.called)} runs {each}."
        fix = f"Load these rows once for all that {query} returns, and look them up by key."
        return rules.QUERY_IN_LOOP.found(place, "", message, rules.LIKELY, trace, fix)
    if load.act == "defeat":
        message = f"{code(load.called + '()')} ignores the {code(name)} that {query} has loaded, and asks again {each}."
        loaded = f"{load.path[-1].relation}.all()" if load.orm == DJANGO else f"->{load.path[-1].relation}"
        fix = f"Read {code(loaded)} and do the rest in memory, or move it into the query that loads them."
        return rules.DEFEATED.found(place, load.called, message, rules.SURE, trace, fix)
    if load.orm == DJANGO:
        call = f'.prefetch_related(Prefetch("{name.replace(".", "__")}", queryset=..., to_attr=...))'
    else:
        call = f"->with(['{name}' => fn ($query) => ...])" if load.orm == ELOQUENT else ""
    fix = f"Add {code(call)} to the query at {query}, and read the loaded rows." if call else ""
    message = f"{code(f'{name}.{load.called}()')} runs a query {each}."
    return rules.QUERY_IN_LOOP.found(place, load.called, message, rules.LIKELY, trace, fix)
