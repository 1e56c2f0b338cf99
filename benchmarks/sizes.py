"""How well the score of a commit's subject, at its parent, predicts the number of files that the commit changed."""

import argparse
import os
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from difficulty import spearman
from history_tasks import commits_as_tasks, with_trees

from hybridflow.routing import route
from hybridflow.routing.overrides import PATHS

SIZES = range(1, 101)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=60, help="how many of each clone's latest commits")
    given = parser.parse_args()
    sizes, scores, by_path = [], defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYBRIDFLOW_HOME"] = f"{scratch}/home"
        for clone in given.clones:
            tasks = commits_as_tasks(clone, given.commits, sizes=SIZES)
            for task, tree in with_trees(tasks, clone.parent, Path(scratch, "trees")):
                chosen = route(task.text, repo=tree)
                signals = {signal.name: signal.value for signal in chosen.score.signals}
                sizes.append(len(task.changed) + task.added)
                by_path[chosen.path].append(sizes[-1])
                scores["rules"].append(chosen.score.base)
                scores["total"].append(chosen.score.total)
                for name in ("kind", "reach"):
                    scores[name].append(signals.get(name, 0.0))
    print(f"Spearman correlation with the files of {len(sizes)} commits")
    for name, values in scores.items():
        print(f"  {name:<8} {spearman(sizes, values):.2f}")
    for path in filter(by_path.get, PATHS):
        own = by_path[path]
        print(f"{path:<8} {len(own):>4} commits, median {statistics.median(own):g}, mean {statistics.fmean(own):.1f}")


if __name__ == "__main__":
    main()
