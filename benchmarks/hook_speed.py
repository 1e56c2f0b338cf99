"""How long the prompt hook takes, against importing Prefect.

    python benchmarks/hook_speed.py REPOSITORY

It works on a clone. The index is built, and every prompt is new and needs its likely files. Each figure
is the median of whole commands that take turns.
"""

import argparse
import itertools
import json
import statistics
import sys
import tempfile
from pathlib import Path

from search_speed import run, seconds

TASKS = (
    "Refactor the session handling across all backends",
    "How should we add rate limiting to every admin view, similar to the login checks?",
    "Migrate the form widgets to a new architecture, following the existing patterns",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    given = parser.parse_args()
    program = str(Path(sys.executable).with_name("hybridflow"))
    prefect, hook = [], {"hook": [], "hook after an edit": []}
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
        run("git", "clone", "--quiet", "--shared", str(given.repository), root)
        edited = next(path for path in sorted(Path(root).glob("*/**/*.py")) if path.stat().st_size > 5000)
        for _ in range(2):
            # The second time, the files are old enough for their hashes to be remembered.
            run(program, "route", "--repo", root, "anything", home=home)
        for number, task in itertools.product(range(given.runs), TASKS):
            prefect.append(seconds(sys.executable, "-c", "from prefect import flow"))
            for name, times in hook.items():
                if "edit" in name:
                    edited.write_bytes(edited.read_bytes() + b"\n")
                event = {"prompt": f"{task} (take {number}.{len(name)})", "cwd": root, "session_id": "benchmark"}
                took, printed = run(program, "hook", home=home, given=json.dumps(event))
                if "Likely files" not in printed:
                    sys.exit(f"The hook named no files, so its time means nothing. It printed: {printed!r}")
                times.append(took)
    for name, times in hook.items():
        took, against = statistics.median(times), statistics.median(prefect)
        print(f"{name} {took:.2f} s, importing Prefect {against:.2f} s: {took / against:.2f} times")


if __name__ == "__main__":
    main()
