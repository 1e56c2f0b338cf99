"""How much of a real commit a plan foresees. With --fit it first fits the shipped weights, on older commits alone.

Each of a repository's latest commits of 2 to 10 files is replayed at its parent, with its subject as the task. The
figure is the share of the changed files, of those that existed, that stand among the first ten paths.
"""

import argparse
from functools import partial
from pathlib import Path

from bm25 import Baseline
from fitting import Case, collect, fit, write_weights
from history_tasks import REPLAYED, commits_as_tasks, with_codebases

from hybridflow.agents.core.checking import check
from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.plan import plan
from hybridflow.codebase.search.forecast import forecast
from hybridflow.codebase.search.graph import Graph
from hybridflow.codebase.search.matches import search
from hybridflow.codebase.search.query import parse_query
from hybridflow.codebase.search.ranking import rank

FIRST = 10
FITTED_EACH = 200
PENALTY = 0.1


def older_cases(clone: Path) -> list[Case]:
    cases = []
    for task, codebase in with_codebases(commits_as_tasks(clone, FITTED_EACH, REPLAYED), clone.parent):
        found = forecast(rank(codebase, parse_query(task.text)), Graph(codebase), codebase)
        signals = Case.columns(found.signals, found.candidates)
        cases.append(Case("commits", clone.name, task.id, list(task.changed), found.candidates, signals, {}))
    return cases


def replayed_cases(clone: Path, skip: int) -> list[Case]:
    baseline, cases = Baseline(), []
    for task, codebase in with_codebases(commits_as_tasks(clone, REPLAYED, skip), clone.parent):
        report, _ = check(plan(Request(task.text, find_focus(task.text, codebase, kind="change")), codebase), codebase)
        lists = {
            "plan": list(dict.fromkeys(path for step in report.plan for path in step.paths)),
            "search": [match.path for match in search(codebase, task.text, FIRST)],
            "BM25": baseline.rank(codebase, task.text),
        }
        others = {name: paths[:FIRST] for name, paths in lists.items()}
        cases.append(Case("commits", clone.name, task.id, list(task.changed), [], {}, others))
    return cases


def bounds(signal: str) -> tuple[float | None, None]:
    return None if signal.startswith("is ") else 0.0, None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--fit", type=Path, nargs="+", help="clones whose older commits the weights are fitted on")
    parser.add_argument("--skip", type=int, default=0, help="replay older commits, to try a change without the latest")
    parser.add_argument("--processes", type=int, default=2)
    given = parser.parse_args()
    if given.fit:
        older = collect({clone.name: partial(older_cases, clone) for clone in given.fit}, None, given.processes)
        write_weights("plan", "benchmarks/replay.py", fit(older, {"commits": 1.0}, bounds, PENALTY, rivals=False))
    jobs = {clone.name: partial(replayed_cases, clone, given.skip) for clone in given.clones}
    cases = collect(jobs, None, given.processes)
    print(f"{'':<14} {'commits':>7} {'files':>6}", *(f"{name:>7}" for name in cases[0].others))
    for name in [*jobs, "all"]:
        own = [case for case in cases if name in (case.repository, "all")]
        files = sum(len(case.changed) for case in own)
        found = (sum(p in case.others[ranker] for case in own for p in case.changed) for ranker in cases[0].others)
        print(f"{name:<14} {len(own):>7} {files:>6}", *(f"{100 * count / files:>7.1f}" for count in found))


if __name__ == "__main__":
    main()
