"""How often search finds the files that a real change touched. With --write it also fits the shipped weights.

Every task is searched in its repository as it was before the change, with no later commit in sight. A task's figure
comes from weights that were fitted without any task of its repository. With --model, Explore's model ranks the top 20
of the shipped weights again, and both orders are reported. That makes at least two requests for each task.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bm25 import Baseline
from fitting import Case, Weights, collect, fit, write_weights
from history_tasks import REPLAYED, Task, commits_as_tasks, read_tasks, with_codebases

from hybridflow.agents.model.agents import RERANKED, asked, reranked
from hybridflow.agents.model.consultant import Consultant
from hybridflow.codebase.codebase import Codebase
from hybridflow.codebase.files.roles import role_of
from hybridflow.codebase.search.matches import File, search
from hybridflow.codebase.search.query import parse_query
from hybridflow.codebase.search.signals import gather
from hybridflow.codebase.search.signals.scale import PRODUCT
from hybridflow.config.agent_templates import AgentTemplates
from hybridflow.config.home import Home
from hybridflow.config.models import NONE, choose_model
from hybridflow.config.settings import Settings

REPORTS, FIRST_LINES, COMMITS, MULTILINGUAL = "reports", "first lines", "commits", "multilingual"
# How much one task of each group counts in the fit.
WORTH = {REPORTS: 1.0, FIRST_LINES: 0.6, COMMITS: 0.25}
PENALTY = 0.15
COMMITS_EACH = 130
# Few of these tasks ask for a kind of file or match one of these kinds, so the fit cannot see what users need.
LIMITS = {"kind asked for": (2.0, None), "is generated": (None, -1.0), "is in a foreign language": (None, -2.0)}


def bounds(signal: str) -> tuple[float | None, float | None]:
    """Evidence can only speak for a file, and its kind only against it."""
    return LIMITS.get(signal, (None, 0.0) if signal.startswith("is ") else (0.0, None))


def with_model(codebase: Codebase, text: str, model: str) -> dict[str, list[str]]:
    """After a fault the order is search's, as in a brief."""
    settings, templates = Settings.load(Home.locate()), AgentTemplates.load(Path(os.devnull))
    if (choice := choose_model(settings, model)) is None:
        return {}
    template, files = templates.templates[templates.defaults["explore"]], search(codebase, text, RERANKED)
    picked: list[File] = []
    with Consultant(choice, settings, codebase, use_cache=True).exchange(template.model) as exchange:
        picked, _ = reranked(asked(template, text), [match.file for match in files], codebase, exchange)
    print(f"{exchange.usage.tokens:,} tokens, {exchange.dropped} claims dropped. {exchange.error}", file=sys.stderr)
    shipped = [match.path for match in files]
    return {"shipped weights": shipped, model: list(dict.fromkeys([*(file.path for file in picked), *shipped]))}


def cases_of(group: str, tasks: list[Task], clones: Path, model: str) -> list[Case]:
    baseline, cases = Baseline(), []
    for task, codebase in with_codebases(tasks, clones):
        texts = {group: task.text} | ({FIRST_LINES: task.text.strip().splitlines()[0]} if group == REPORTS else {})
        changed = list(task.changed)
        if group == COMMITS:
            # A commit's tests and docs follow from its change, and its subject does not ask for them.
            changed = [path for path in changed if role_of(path) in PRODUCT] or changed
        for name, text in texts.items():
            found = gather(codebase, parse_query(text))
            signals = Case.columns(found.signals, found.candidates)
            others = {"BM25": baseline.rank(codebase, text)[:10]} | with_model(codebase, text, model)
            cases.append(Case(name, task.repository, task.id, changed, found.candidates, signals, others))
    return cases


def fitted(cases: Sequence[Case], without: str = "") -> Weights:
    return fit([case for case in cases if case.repository != without], WORTH, bounds, PENALTY, rivals=True)


def row(label: str, ranked: list[tuple[Case, list[str]]], enough: Callable[..., bool]) -> str:
    def share(first: int) -> float:
        return sum(enough(path in paths[:first] for path in case.changed) for case, paths in ranked) / len(ranked)

    return f"{label:<34} {len(ranked):>5} {100 * share(1):>7.1f} {100 * share(5):>7.1f} {100 * share(10):>7.1f}"


def report(cases: list[Case]) -> None:
    repositories = {case.repository for case in cases if case.group in WORTH}
    weights = {name: fitted(cases, without=name) for name in repositories}
    everything = fitted(cases)
    print(f"{'':<34} {'tasks':>5} {'top 1':>7} {'top 5':>7} {'top 10':>7}")
    for group, enough in ((REPORTS, all), (FIRST_LINES, all), (MULTILINGUAL, any), (COMMITS, any)):
        if own := [case for case in cases if case.group == group]:
            ours = [(case, case.ranked(weights.get(case.repository, everything))) for case in own]
            print(row(f"{group} ({enough.__name__} files): search", ours, enough))
            for other in own[0].others:
                print(row(f"{group}: {other}", [(case, case.others[other]) for case in own], enough))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="CSV that lists the tasks")
    parser.add_argument("texts", type=Path, help="JSON with each SWE-bench Verified task's problem_statement")
    parser.add_argument("clones", type=Path, help="a folder with a clone of each task's repository, by its name")
    parser.add_argument("--multilingual", type=Path, help="SWE-bench Multilingual as Parquet; never fitted on")
    parser.add_argument("--commits", type=Path, nargs="*", default=[], help="clones whose older commits are tasks too")
    parser.add_argument("--saved", type=Path, help="a folder that keeps the signals, so that a second fit is quick")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--model", default=NONE, help="as for `ask`; set HYBRIDFLOW_MODEL_URL or _KEY too")
    parser.add_argument("--first", type=int, help="only this many tasks of each repository")
    given = parser.parse_args()
    if given.saved and (given.model != NONE or given.first):
        parser.error("--saved keeps one run's results, and so goes with neither --model nor --first")
    groups = {REPORTS: read_tasks(given.tasks, given.texts)}
    if given.multilingual:
        groups[MULTILINGUAL] = read_tasks(given.tasks, given.multilingual, "multilingual")
    jobs = {
        name: partial(
            cases_of,
            group,
            [task for task in tasks if task.repository == name][: given.first],
            given.clones,
            given.model,
        )
        for group, tasks in groups.items()
        for name, _ in Counter(task.repository for task in tasks).most_common()
    }
    for clone in given.commits:
        own = commits_as_tasks(clone, COMMITS_EACH, REPLAYED)[: given.first]
        jobs[clone.name] = partial(cases_of, COMMITS, own, clone.parent, given.model)
    cases = collect(jobs, given.saved, given.processes)
    report(cases)
    if given.write:
        write_weights("search", "benchmarks/search.py", fitted(cases))


if __name__ == "__main__":
    main()
