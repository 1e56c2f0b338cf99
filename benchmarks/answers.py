"""How well `ask`, with no flags, answers requests whose right files and symbols are known.

A brief is cut at 6,000 characters, or before its eleventh file that is no test. *Named* is the mean share of the right
files and symbols in what is left, *whole* the share of briefs with all of them, and *lead* the share whose first file
that is no test is a right one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from hybridflow.codebase.files.roles import role_of

CHARACTERS, FILES = 6000, 10
# A request that ends in an error counts as a miss in every column.
NO_ANSWER = {"route": {}, "agents": []}
_PATH = re.compile(r"[\w@.()\[\]$+/-]+")


@dataclass(frozen=True)
class Case:
    repo: str
    commit: str
    kind: str
    prompt: str
    # One that ends in a slash is a folder, and any path in it will do.
    files: list[str]
    symbols: list[str]
    why: str = ""


@dataclass(frozen=True)
class Graded:
    case: Case
    missed: list[str]
    leads: bool
    kind: str | None
    certainty: str | None
    agents_ran: bool

    @property
    def named(self) -> float:
        return 1 - len(self.missed) / (len(self.case.files) + len(self.case.symbols))


def read_cases(listing: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in listing.read_text().splitlines() if line.strip()]


def files_in(text: str, tracked: Collection[str]) -> Iterator[tuple[int, str]]:
    """The repository's files that a text names, each with where it stands."""
    for word in _PATH.finditer(text):
        spellings = (word[0].rstrip("."), word[0].lstrip("([").rstrip(".)]"))
        if path := next((spelling for spelling in spellings if spelling in tracked), None):
            yield word.start(), path


def grade(case: Case, text: str, document: dict, tracked: Collection[str]) -> Graded:
    text, firsts = text[:CHARACTERS], {}
    for position, path in files_in(text, tracked):
        if role_of(path) != "test":
            firsts.setdefault(path, position)
    text = text[: [*firsts.values()][FILES]] if len(firsts) > FILES else text
    shown = {path for _, path in files_in(text, tracked)}
    missed = [path for path in case.files if not (path in text if path.endswith("/") else path in shown)]
    missed += [name for name in case.symbols if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
    lead = next(iter(firsts), "")
    leads = any(lead.startswith(path) if path.endswith("/") else lead == path for path in case.files)
    return Graded(
        case, missed, leads, document["route"].get("request"), document.get("certainty"), bool(document["agents"])
    )


def checkout(case: Case, clones: Path, trees: Path) -> Path:
    name = case.repo.partition("/")[2]
    tree = trees / case.commit / name
    if not tree.exists():
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clones / name, tree], check=True)
        subprocess.run(["git", "-C", tree, "checkout", "-q", "--detach", case.commit], check=True)
    return tree


def tracked_in(tree: Path) -> set[str]:
    listed = subprocess.run(["git", "-C", tree, "ls-files", "-z"], check=True, capture_output=True, text=True)
    return set(listed.stdout.split("\0"))


def report(results: Sequence[Graded]) -> None:
    groups = defaultdict(list)
    for graded in results:
        groups[graded.case.kind].append(graded)
    for graded in results:
        groups[f"marked {graded.certainty}"].append(graded)
    print(f"{'':<14}", *(f"{name:>6}" for name in ("cases", "named", "whole", "lead", "kind", "agents")))
    for name, own in (groups | {"all": results}).items():
        rows = [(g.named, not g.missed, g.leads, g.kind == g.case.kind, g.agents_ran) for g in own]
        print(f"{name:<14} {len(own):>6}", *(f"{fmean(column):>6.2f}" for column in zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path, help="JSON lines with repo, commit, kind, prompt, files and symbols")
    parser.add_argument("clones", type=Path, help="folder with a clone of each repository, under its name")
    parser.add_argument("--briefs", type=Path, help="folder to keep each brief in, for reading")
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("hybridflow")))
    given = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        variables = os.environ | {"HYBRIDFLOW_HOME": f"{scratch}/home"}

        def run(*arguments: str | Path, prompt: str = "") -> str:
            command = [given.command, *arguments]
            done = subprocess.run(command, input=prompt, env=variables, capture_output=True, text=True)
            if done.returncode:
                print(f"Exit {done.returncode} for {prompt[:60]!r}: {done.stderr}", file=sys.stderr)
            return done.stdout

        try:
            for number, case in enumerate(read_cases(given.requests), start=1):
                tree = checkout(case, given.clones, Path(scratch, "trees"))
                text = run("ask", "-", "--repo", tree, prompt=case.prompt)
                printed = run("ask", "-", "--repo", tree, "--format", "json", prompt=case.prompt)
                document = json.loads(printed) if printed else NO_ANSWER
                results.append(grade(case, text, document, tracked_in(tree)))
                if given.briefs:
                    given.briefs.mkdir(parents=True, exist_ok=True)
                    heading = f"{case.repo} at {case.commit}\n{case.prompt}\nMissed: {results[-1].missed}"
                    (given.briefs / f"{number:02}.txt").write_text(f"{heading}\n\n{text}")
        finally:
            run("engine", "stop")
    report(results)


if __name__ == "__main__":
    main()
