"""Semgrep on the same real fixes as `fixes.py`.

    python benchmarks/fixes_semgrep.py LABELS CLONES RULES --part unread

RULES is a clone of semgrep/semgrep-rules. Semgrep's free engine reads one file at a time, so it is given only the files
of each fault's places, before and after the fix. A result counts if its rule has one of the fault's CWEs or one like
them. It is gone when its file has fewer results of that rule at the fix.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from fixes import NEAR, Case

_FOLDERS = ("generic", "go", "html", "java", "javascript", "php", "python", "typescript")
_ALIKE = ({22, 23, 73}, {79, 80, 116}, {77, 78, 88}, {94, 95, 96, 1336}, {284, 285, 306, 639, 862, 863, 915})
_OFFLINE = ("--metrics=off", "--disable-version-check", "--no-git-ignore", "--quiet", "--json")


class Result(NamedTuple):
    rule: str
    path: str
    line: int
    cwes: set[int]


def write_files(folder: Path, clone: Path, case: Case) -> None:
    for when, commit in ("before", case["fix"] + "^"), ("after", case["fix"]):
        for path, _ in case["places"]:
            # The fix may have removed the file.
            shown = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True, check=False)
            (copy := folder / case["fix"] / when / path).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(shown.stdout)


def scanned(program: str, rules: Path, folder: Path) -> list[Result]:
    # Without this file, Semgrep leaves out folders by their names.
    (folder / ".semgrepignore").touch()
    command = [program, "scan", *_OFFLINE, *(f"--config={rules / name}" for name in _FOLDERS), "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | {"HOME": str(folder)}, check=True)
    return list(map(_result, json.loads(done.stdout)["results"]))


def _result(found: dict[str, Any]) -> Result:
    cwes = re.findall(r"CWE-(\d+)", str(found["extra"]["metadata"].get("cwe")))
    return Result(found["check_id"], found["path"], found["start"]["line"], set(map(int, cwes)))


def outcome(results: list[Result], case: Case) -> str:
    wanted = set(case["cwes"]).union(*(alike for alike in _ALIKE if alike.intersection(case["cwes"])))
    counts = Counter((result.rule, result.path) for result in results)
    gone = [
        counts[result.rule, result.path] > counts[result.rule, f"{case['fix']}/after/{path}"]
        for path, line in case["places"]
        for result in results
        if result.path == f"{case['fix']}/before/{path}" and abs(result.line - line) <= NEAR and result.cwes & wanted
    ]
    return "found" if any(gone) else "still reported" if gone else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--part", help="only the cases of this part")
    parser.add_argument("--program", default="semgrep")
    given = parser.parse_args()
    labelled = map(json.loads, given.labels.read_text().splitlines())
    cases = [case for case in labelled if case["agent"] == "security" and given.part in (None, case.get("part"))]
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            write_files(Path(scratch), given.clones / case["repo"].rpartition("/")[2], case)
        results = scanned(given.program, given.rules.resolve(), Path(scratch))
    outcomes = [outcome(results, case) for case in cases]
    for case, result in zip(cases, outcomes, strict=True):
        print(case["repo"], case["fix"], case["kind"], result)
    print(*(f"{count} {result}" for result, count in sorted(Counter(outcomes).items())), sep=", ")
    print(f"{sum(Path(result.path).parts[1] == 'before' for result in results)} results before the fixes")


if __name__ == "__main__":
    main()
