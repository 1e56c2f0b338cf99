"""How well the score ranks tasks by difficulty, beside the seven keyword rules alone."""

import argparse
import csv
import os
import random
import statistics
import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from history_tasks import read_tasks, with_trees

from hybridflow.routing import route

LEVELS = ("<15 min fix", "15 min - 1 hour", "1-4 hours", ">4 hours")
SEVEN_RULES = (
    "multi_file_scope",
    "architecture_question",
    "pattern_detection",
    "feasibility_check",
    "refactoring_task",
    "cross_cutting_concern",
    "implementation_planning",
)
RESAMPLES = 2000


def spearman(left: Sequence[float], right: Sequence[float]) -> float:
    def ranks(values: Sequence[float]) -> list[float]:
        ordered = sorted(values)
        return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]

    return statistics.correlation(ranks(left), ranks(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="CSV that lists the tasks")
    parser.add_argument("texts", type=Path, help="JSON with each task's problem_statement")
    parser.add_argument("labels", type=Path, help="CSV with each task's difficulty")
    parser.add_argument("clones", type=Path, help="folder with a clone of each repository, under its name")
    given = parser.parse_args()
    csv.field_size_limit(10_000_000)
    with given.labels.open(newline="") as stream:
        labels = {row["instance_id"]: row["difficulty"] for row in csv.DictReader(stream)}
    rows: list[tuple[float, float, float]] = []
    paths: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYBRIDFLOW_HOME"] = f"{scratch}/home"
        for task, tree in with_trees(read_tasks(given.tasks, given.texts), given.clones, Path(scratch, "trees")):
            chosen = route(task.text, repo=tree)
            seven = sum(trigger.weight for trigger in chosen.score.triggers if trigger.rule in SEVEN_RULES)
            rows.append((LEVELS.index(labels[task.id]), seven, chosen.score.total))
            paths[chosen.path] += 1

    def correlations(sample: list[tuple[float, float, float]]) -> tuple[float, float]:
        difficulty, seven, total = zip(*sample, strict=True)
        return spearman(difficulty, seven), spearman(difficulty, total)

    draw = random.Random(0)
    gains = sorted(new - old for old, new in (correlations(draw.choices(rows, k=len(rows))) for _ in range(RESAMPLES)))
    print(f"{len(rows)} tasks: {dict(paths)}")
    print("Spearman correlation with difficulty: seven rules {:.3f}, total {:.3f}".format(*correlations(rows)))
    print(f"95% bootstrap interval of the gain: {gains[RESAMPLES // 40]:+.3f} to {gains[-RESAMPLES // 40]:+.3f}")


if __name__ == "__main__":
    main()
