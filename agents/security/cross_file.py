"""Tracing again, with the other files in view, each file that passes tainted data to a call or gets some from one."""

from collections.abc import Iterator, Mapping

from pydantic import TypeAdapter

from ...codebase.dataflow.cross_file import CrossFile, Linked, View
from ...codebase.files.families import family_of
from .knowledge import knowledge
from .origins import Filled
from .tracing import FLOWS, Traced, added, trace

# A function that returns what a source function returned is itself found to be one in the next round.
_ROUNDS = 3
_TRACED = TypeAdapter(Traced)


def traced(cross_file: CrossFile, paths: list[str], filled: Mapping[str, list[Filled]]) -> Iterator[tuple[str, Traced]]:
    codebase = cross_file.codebase
    results = {path: codebase.result(FLOWS, path) for path in paths}
    tried: dict[str, set[str]] = {}
    non_returning = frozenset(name for result in results.values() for name in result.non_returning)
    source_functions: dict[str, str] = {}
    for _ in range(_ROUNDS):
        fresh = {
            name: path
            for path in sorted(results)
            for name in results[path].source_functions
            if name not in source_functions
        }
        if tried and not fresh:
            break
        source_functions |= fresh
        jobs: list[Linked[Traced]] = []
        earlier = set(tried)
        for path, own in results.items():
            names = cross_file.names_used(path)
            given = {name for name in names & source_functions.keys() if source_functions[name] != path}
            raw_attribute = knowledge(codebase.packs, family_of(path)).raw_attribute(path)
            shows_html = bool(raw_attribute) and raw_attribute in codebase.text(path)
            if (own.needs_other_files or given or shows_html or path in filled) and tried.get(path) != given:
                new = frozenset(given - tried.get(path, set()))
                wanted = frozenset(given | (non_returning & names))
                jobs.append(_job(cross_file, path, wanted, new, filled.get(path, []), path in tried))
                tried[path] = given
        for job, result in zip(jobs, cross_file.results(jobs), strict=True):
            results[job.path] = added(results[job.path], result) if job.path in earlier else result
    yield from results.items()


def _job(
    cross_file: CrossFile,
    path: str,
    wanted: frozenset[str],
    new: frozenset[str],
    filled: list[Filled],
    is_addition: bool,
) -> Linked[Traced]:
    def work(view: View) -> Traced:
        return trace(path, cross_file.tree(path), view, wanted, new, filled=filled, is_addition=is_addition)

    return Linked(path, work, _TRACED, (FLOWS.name, sorted(wanted), sorted(new), filled, is_addition))
