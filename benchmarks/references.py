"""Precision and recall of the uses that `@repo.symbol` lists, against those that a compiler resolves.

LABELS is JSON Lines, with a line for each repository: `repo`, `commit` and `symbols`. A symbol has its `name`, its
place `at`, the lines that are its `uses`, and the `not_uses` where the same word means something else. A listed line
that is in neither, such as one in a test, is not scored.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from hybridflow.agents.core.lookups import BY_NAME
from hybridflow.codebase.codebase import Codebase
from hybridflow.config.home import Home
from hybridflow.config.settings import Settings


def clone_at(commit: str, clones: list[Path]) -> Path:
    for clone in clones:
        head = subprocess.run(["git", "-C", clone, "rev-parse", "HEAD"], capture_output=True, text=True, check=True)
        if head.stdout.startswith(commit):
            return clone.resolve()
    raise SystemExit(f"None of the clones is at {commit}. Check that commit out in one of them.")


def scored(codebase: Codebase, symbols: list[dict[str, Any]], *, verbose: bool) -> Counter[str]:
    counts = Counter[str]()
    for symbol in symbols:
        entries = BY_NAME["symbol"](codebase, symbol["name"]).result.data["definitions"]
        entry = next((entry for entry in entries if [entry["path"], entry["line"]] == symbol["at"]), {})
        listed, possible = (
            {(at["path"], at["line"]) for at in entry.get(key, [])} for key in ("uses", "possible_uses")
        )
        uses, others = ({(path, line) for path, line in symbol[key]} for key in ("uses", "not_uses"))
        outcomes = {
            "found": uses & listed,
            "wrong": others & listed,
            "only possible": (uses - listed) & possible,
            "missed": uses - listed - possible,
        }
        for outcome, places in outcomes.items():
            counts[outcome] += len(places)
            if verbose and outcome != "found":
                for path, line in sorted(places):
                    print(f"  {outcome}: {symbol['name']} at {path}:{line}  {codebase.evidence(path, line).quote}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path, nargs="+", help="each checked out at its labels' commit")
    parser.add_argument("--verbose", action="store_true", help="print each line that is wrong or missed")
    given = parser.parse_args()
    for labels in map(json.loads, given.labels.read_text().splitlines()):
        with tempfile.TemporaryDirectory() as home:
            clone = clone_at(labels["commit"], given.clones)
            codebase = Codebase.open(clone, Home(*[Path(home)] * 3), Settings(), processes=True)
            counts = scored(codebase, labels["symbols"], verbose=given.verbose)
        found, uses = counts["found"], counts["found"] + counts["only possible"] + counts["missed"]
        print(
            f"{labels['repo']}: {uses} uses, precision {found / max(found + counts['wrong'], 1):.3f}, "
            f"recall {found / uses:.3f}, with possible uses {1 - counts['missed'] / uses:.3f}"
        )


if __name__ == "__main__":
    main()
