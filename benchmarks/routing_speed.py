"""How long routing takes in a warm process: the decision, and apart from it the lookups in the repository."""

import argparse
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from history_tasks import read_tasks

from hybridflow.routing.orders import interpret
from hybridflow.routing.overrides import Overrides
from hybridflow.routing.router import decide, look_up
from hybridflow.routing.workspace import Workspace

LIMIT_BYTES = 4096
PASSES = 5


def prompts(texts: list[str], workspace: Workspace) -> dict[str, list[str]]:
    """Real bug reports, and the slowest prompts that could be thought of: 4 KB of words that all trigger something."""
    draw = random.Random(0)
    cues = [cue for rule in workspace.rules.rules for cue in rule.triggers]
    cues += [cue for intent in workspace.catalogue.intents.values() for cue in (*intent.keywords, *intent.unless)]
    kinds = {
        "bug reports": texts,
        "4 KB of trigger words": [" ".join(draw.choices(cues, k=900)).replace("*", "the") for _ in range(50)],
        "commands": [f"/plan {text}" for text in texts[:25]]
        + [f'@repo.search query:"{"a b " * n}" limit:5' for n in range(0, 1000, 40)],
    }
    return {
        kind: [prompt.encode()[:LIMIT_BYTES].decode(errors="ignore").strip() for prompt in given]
        for kind, given in kinds.items()
    }


def line(label: str, seconds: list[float]) -> str:
    p99 = statistics.quantiles(seconds, n=100, method="inclusive")[98]
    median = statistics.median(seconds)
    return f"{label:<48} n {len(seconds):>5}   median {1000 * median:7.2f} ms   p99 {1000 * p99:7.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("tasks", type=Path, help="CSV that lists the tasks")
    parser.add_argument("texts", type=Path, help="JSON with each task's problem_statement")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYBRIDFLOW_HOME"] = scratch
        workspace = Workspace.open(given.repository, processes=True)
        decide(interpret("Warm up", workspace, Overrides()), workspace, look_up("Warm up", "Warm up", workspace))
        for kind, texts in prompts([task.text for task in read_tasks(given.tasks, given.texts)], workspace).items():
            deciding, looking = list[float](), list[float]()
            for text in texts:
                task = interpret(text, workspace, Overrides()).task
                started = time.perf_counter()
                lookups = look_up(text, task, workspace)
                looking.append(time.perf_counter() - started)
                for _ in range(PASSES):
                    started = time.perf_counter()
                    decide(interpret(text, workspace, Overrides()), workspace, lookups)
                    deciding.append(time.perf_counter() - started)
            print(line(f"{kind}: detect, score and select", deciding))
            print(line(f"{kind}: repository lookups", looking))


if __name__ == "__main__":
    main()
