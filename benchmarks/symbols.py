"""How often search names a symbol that a real commit changed. With --write it also fits the shipped weights.

A case is a changed source file, with five symbols or more, that search put in its first ten for the commit's subject.
Its figure comes from weights that were fitted without its repository.
"""

import argparse
import re
from functools import partial
from pathlib import Path

from fitting import Case, Weights, collect, fit, write_weights
from history_tasks import REPLAYED, commits_as_tasks, with_codebases

from hybridflow.cache import git
from hybridflow.codebase.files.roles import role_of
from hybridflow.codebase.search.query import parse_query
from hybridflow.codebase.search.ranking import rank
from hybridflow.codebase.search.signals.symbols import by_symbol
from hybridflow.codebase.syntax.facts import symbol_at

COMMITS_EACH = 130
FEWEST_SYMBOLS = 5
PENALTY = 0.3
# A commit's subject never holds a stack trace, and seldom spells a name as code.
LEAST = {"in the stack trace": 3.0, "named": 3.0}


def cases_of(clone: Path) -> list[Case]:
    cases = []
    for task, codebase in with_codebases(commits_as_tasks(clone, COMMITS_EACH, REPLAYED), clone.parent):
        ranking = rank(codebase, parse_query(task.text))
        for path in (
            ranked for ranked in list(ranking.scores)[:10] if ranked in task.changed and role_of(ranked) == "source"
        ):
            symbols = codebase.outline(path).symbols
            diff = git.run(clone, "diff", "--no-ext-diff", "-U0", task.commit, task.id, "--", path)[1]
            hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))?", diff)
            lines = {int(first) + at for first, count in hunks for at in range(max(1, int(count or 1)))}
            changed = {symbol_at(symbols, line) for line in lines} | {
                symbol for symbol in symbols if symbol.line in lines
            }
            if (changed := changed - {None}) and len(symbols) >= FEWEST_SYMBOLS:
                candidates, signals = by_symbol(codebase, ranking.gathered, path)
                longest = sorted(symbols, key=lambda symbol: (symbol.kind == "class", symbol.line - symbol.end))[:2]
                answers, names, others = ([str(symbol) for symbol in group] for group in (changed, candidates, longest))
                columns = Case.columns(signals, candidates)
                cases.append(Case("commits", clone.name, task.id, answers, names, columns, {"longest": others}))
    return cases


def bounds(signal: str) -> tuple[float | None, None]:
    return None if signal.startswith("is ") else LEAST.get(signal, 0.0), None


def fitted(cases: list[Case], without: str = "") -> Weights:
    return fit([case for case in cases if case.repository != without], {"commits": 1.0}, bounds, PENALTY, rivals=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    given = parser.parse_args()
    cases = collect({clone.name: partial(cases_of, clone) for clone in given.clones}, None, given.processes)
    weights = {clone.name: fitted(cases, without=clone.name) for clone in given.clones}
    ours = [case.ranked(weights[case.repository]) for case in cases]
    for label, orders in (("search", ours), ("the longest functions", [case.others["longest"] for case in cases])):
        pairs = list(zip(cases, orders, strict=True))
        first, two = (sum(bool(set(order[:n]) & set(case.changed)) for case, order in pairs) for n in (1, 2))
        print(f"{label}: {len(cases)} files, first {first / len(cases):.1%}, first two {two / len(cases):.1%}")
    if given.write:
        write_weights("symbol", "benchmarks/symbols.py", fitted(cases))


if __name__ == "__main__":
    main()
