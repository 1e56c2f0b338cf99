"""How long `search` takes, against the work that no tool of this kind can avoid.

    python benchmarks/search_speed.py REPOSITORY

A first search is set against tree-sitter parsing the same files in one process, and a warm one against importing
Prefect. Each is a whole command, and each figure is the median of runs that take turns.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hybridflow.cache import git
from hybridflow.codebase.languages import language_of
from hybridflow.config.text import decode

PROMPTS = ("Add rate limiting to the login view", "QuerySet.union() drops the ordering", "Fix the date filter")


def run(*command: str, home: str = "", given: str = "") -> tuple[float, str]:
    """Return the seconds that a command takes, and what it prints."""
    # An installed package has its bytecode, and a checkout has to be allowed to write it.
    variables = os.environ | {"HYBRIDFLOW_HOME": home, "PYTHONDONTWRITEBYTECODE": "", "DO_NOT_TRACK": "1"}
    started = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, env=variables, input=given, text=True)
    return time.perf_counter() - started, done.stdout


def seconds(*command: str, home: str = "") -> float:
    return run(*command, home=home)[0]


def parsing_seconds(root: Path) -> float:
    """The files are read beforehand, so this is parsing alone."""
    languages = {path: language for path in git.list_files(root)[0] if (language := language_of(path))}
    texts = {path: decode((root / path).read_bytes()) or "" for path in languages if (root / path).is_file()}
    started = time.perf_counter()
    for path, text in texts.items():
        languages[path].syntax(text)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    search = (str(Path(sys.executable).with_name("hybridflow")), "search", "--repo", str(given.repository))
    parse, first, prefect, warm = [], [], [], []
    for _ in range(given.runs):
        with tempfile.TemporaryDirectory() as home:
            parse.append(parsing_seconds(given.repository))
            first.append(seconds(*search, "anything", home=home))
            for prompt in PROMPTS:
                prefect.append(seconds(sys.executable, "-c", "from prefect import flow"))
                warm.append(seconds(*search, prompt, home=home))
    for name, ours, yardstick, theirs in (
        ("first search", first, "parsing", parse),
        ("warm search", warm, "importing Prefect", prefect),
    ):
        took, against = statistics.median(ours), statistics.median(theirs)
        print(f"{name} {took:.2f} s, {yardstick} {against:.2f} s: {took / against:.2f} times")


if __name__ == "__main__":
    main()
