"""How many of the files that a request's change touched lead the list. With --write it fits the shipped weights.

A line of the listing is a request as `answers.py` reads it. Each figure comes from weights that were fitted without
the request's repository.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

import answers
from fitting import Case, Weights, fit, write_weights

from hybridflow.agents.core.focus import Focus, find_focus
from hybridflow.agents.core.focus.candidates import Candidates
from hybridflow.codebase.codebase import Codebase
from hybridflow.codebase.files.roles import role_of
from hybridflow.codebase.search.signals.scale import PRODUCT
from hybridflow.config.home import Home
from hybridflow.config.settings import Settings

PENALTY = 1.0
FOLDS = 5


def case_of(request: answers.Case, focus: Focus, codebase: Codebase) -> Case | None:
    """None for a request whose files follow from its routes or its names, and are not ranked."""
    if not (focus.ranking and focus.forecast) or focus.task.intent in ("rename", "split"):
        return None
    found = Candidates(focus, focus.ranking, focus.forecast, codebase)
    changed = [path for path in request.files if path in codebase.files and role_of(path) in PRODUCT]
    searched = [path for path in focus.ranking.scores if role_of(path) in PRODUCT]
    columns = Case.columns(found.signals, found.paths)
    return Case("changes", request.repo, request.prompt, changed, found.paths, columns, {"search": searched[:10]})


def fitted(cases: list[Case]) -> Weights:
    return fit(
        cases, {"changes": 1.0}, lambda name: (None if name.startswith("is ") else 0, None), PENALTY, rivals=False
    )


def report(cases: list[Case]) -> None:
    repositories = sorted({case.repository for case in cases})
    folds = {name: position % FOLDS for position, name in enumerate(repositories)}
    weights = [fitted([case for case in cases if folds[case.repository] != fold]) for fold in range(FOLDS)]
    orders = {
        "search": [(case.others["search"], case.changed) for case in cases],
        "candidates": [(case.ranked(weights[folds[case.repository]]), case.changed) for case in cases],
    }
    for label, pairs in orders.items():
        first = fmean(order[0] in right for order, right in pairs)
        five, ten = (fmean(len({*order[:size]} & {*right}) / len(right) for order, right in pairs) for size in (5, 10))
        print(f"{label}: {len(cases)} requests, first is right {first:.0%}, in five {five:.0%}, in ten {ten:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True, help="folder with a clone of each repository")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    given = parser.parse_args()
    requests = [request for listing in given.requests for request in answers.read_cases(listing)]
    cases = []
    with tempfile.TemporaryDirectory() as scratch:
        for request in (request for request in requests if request.kind == "change"):
            tree = answers.checkout(request, given.clones, Path(scratch, "trees"))
            codebase = Codebase.open(tree, Home(*[Path(scratch, "home")] * 3), Settings())
            case = case_of(request, find_focus(request.prompt, codebase, kind="change"), codebase)
            cases += [case] if case and case.changed else []
    report(cases)
    if given.write:
        write_weights("change", "benchmarks/changes.py", fitted(cases))


if __name__ == "__main__":
    main()
