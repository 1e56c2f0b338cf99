"""How often the first suspects for a symptom are code that its fix changed. With --write it fits the shipped weights.

A line of the listing is a request as `answers.py` reads it, with `lines`: by path, those that the fix changed. Without
`lines`, its files and symbols say which units are right. Each figure comes from weights that were fitted without the
request's repository. The shipped ones come from `symptoms.jsonl`, which a model wrote and labelled after real fixes.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import answers
import numpy as np
from fitting import Case, Weights, fit, write_weights

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.explore.suspects.ranking import Suspects
from hybridflow.codebase.codebase import Codebase
from hybridflow.codebase.files.roles import role_of
from hybridflow.config.home import Home
from hybridflow.config.settings import Settings

PENALTY = 0.3
FOLDS = 4
# Few symptoms come with these clues, so they are given what they are worth at the least.
LEAST = {
    "writes without a lock": 5.0,
    "failing line": 6.0,
    "failing call": 5.0,
    "frame": 3.0,
    "writes the same state": 3.0,
    "writes the message": 2.5,
    "calls the message's writer": 1.5,
    "has a phrase": 2.0,
    "shows the label": 0.5,
    "named": 1.0,
    "raises the error": 1.0,
    "could raise the error": 1.5,
    "entry": 0.5,
    "serves the slow page": 3.0,
    "reached from an entry": 1.0,
    "called by a suspect": 0.0,
}


def case_of(request: dict, codebase: Codebase) -> Case:
    focus = find_focus(request["prompt"], codebase, kind="diagnose")
    suspects = Suspects(Request(request["prompt"], focus), codebase)
    units = suspects.candidates
    if "lines" in request:
        right = {suspects.graph.units[path].at(line) for path, lines in request["lines"].items() for line in lines}
    else:
        named = (unit for unit in units if not request["symbols"] or unit.name in request["symbols"])
        right = {unit for unit in named if unit.path in request["files"]}
    searched = [path for path in focus.ranking.scores if role_of(path) != "test"]
    changed, names = ([f"{unit.path}:{unit.line}" for unit in group] for group in (sorted(right), units))
    columns = Case.columns(suspects.signals(), units)
    others = {"search": searched[:10], "files": request["files"]}
    return Case("symptoms", request["repo"], request["prompt"], changed, names, columns, others)


def fitted(cases: list[Case]) -> Weights:
    return fit(cases, {"symptoms": 1.0}, lambda signal: (LEAST.get(signal), None), PENALTY, rivals=True)


def files_by_chance(case: Case, weights: Weights) -> list[str]:
    totals, chances = case.table(weights) @ np.array(list(weights.values())), defaultdict(float)
    for name, total in zip(case.candidates, totals, strict=True):
        chances[name.rpartition(":")[0]] += np.exp(total - totals.max())
    return sorted(chances, key=lambda path: -chances[path])


def report(cases: list[Case]) -> None:
    repositories = sorted({case.repository for case in cases})
    folds = {name: position % FOLDS for position, name in enumerate(repositories)}
    weights = [fitted([case for case in cases if folds[case.repository] != fold]) for fold in range(FOLDS)]
    orders = {
        "files by search": [(case.others["search"], case.others["files"]) for case in cases],
        "suspects' files": [(files_by_chance(c, weights[folds[c.repository]]), c.others["files"]) for c in cases],
        "suspects": [(case.ranked(weights[folds[case.repository]]), case.changed) for case in cases],
    }
    for label, pairs in orders.items():
        shares = {size: fmean(bool(set(order[:size]) & set(right)) for order, right in pairs) for size in (1, 5, 10)}
        print(
            f"{label}: {len(cases)} requests,", ", ".join(f"top {size} {share:.0%}" for size, share in shares.items())
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True, help="folder with a clone of each repository")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    given = parser.parse_args()
    requests = [json.loads(line) for listing in given.requests for line in listing.read_text().splitlines()]
    requests = [request for request in requests if request["kind"] == "diagnose"]
    if len({request["repo"] for request in requests}) < 2:
        parser.error("holding a repository out takes symptoms from at least two")
    cases = []
    with tempfile.TemporaryDirectory() as scratch:
        for request in requests:
            asked = answers.Case(**{name: value for name, value in request.items() if name != "lines"})
            tree = answers.checkout(asked, given.clones, Path(scratch, "trees"))
            cases.append(case_of(request, Codebase.open(tree, Home(*[Path(scratch, "home")] * 3), Settings())))
    report(cases)
    if given.write:
        write_weights("suspect", "benchmarks/suspects.py", fitted(cases))


if __name__ == "__main__":
    main()
