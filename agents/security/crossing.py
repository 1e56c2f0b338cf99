"""Which files have to be traced again with the others, and with which of those files' functions in mind."""

from collections.abc import Iterator

from pydantic import TypeAdapter

from ..dataflow.crossing import Crossings, View
from .tracing import FLOWS, Traced, has_markup, trace

# A function that hands on what another has fetched is found one round later.
_ROUNDS = 3
_TRACED = TypeAdapter(Traced)


def traced(crossings: Crossings, paths: list[str]) -> Iterator[tuple[str, Traced]]:
    codebase = crossings.codebase
    results = {path: codebase.result(FLOWS, path) for path in paths}
    tried: dict[str, set[str]] = {}
    stoppers = frozenset(name for each in results.values() for name in each.stoppers)
    givers: dict[str, str] = {}
    for _ in range(_ROUNDS):
        fresh = {name: path for path, each in results.items() for name in each.givers if name not in givers}
        if tried and not fresh:
            break
        givers |= fresh
        wanted: dict[str, frozenset[str]] = {}
        for path, own in results.items():
            names = crossings.names_used(path)
            given = {name for name in names & givers.keys() if givers[name] != path}
            shows_html = has_markup(path) and "v-html" in codebase.text(path)
            if (own.crosses or given or shows_html) and tried.get(path) != given:
                wanted[path], tried[path] = frozenset(given | (stoppers & names)), given
        results |= _linked(crossings, wanted)
    yield from results.items()


def _linked(crossings: Crossings, wanted: dict[str, frozenset[str]]) -> dict[str, Traced]:
    def work(path: str, view: View) -> Traced:
        return trace(path, crossings.tree(path), view, view, wanted[path])

    return crossings.all_linked({path: (FLOWS.name, sorted(names)) for path, names in wanted.items()}, work, _TRACED)
