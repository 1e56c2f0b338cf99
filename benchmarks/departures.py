"""How many planted departures Pattern finds, and how much it reports on untouched code.

Each plant is made alone, in a temporary copy. It is found when the audit has a finding in the planted file that the
untouched copy lacks. Findings of low confidence count too.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from plants import Plant, plants

from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.core.results import Finding
from hybridflow.agents.pattern.catalogue import TOPICS
from hybridflow.routing.workspace import Workspace

LINES = 2000
PLANTED_IN = (".py", ".go", ".php", "go.mod")


def copy_of(clone: Path, scratch: Path) -> tuple[Path, list[str]]:
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=clone, check=True, capture_output=True, text=True).stdout
    root, paths = scratch / clone.name, [listed for listed in listing.split("\0") if (clone / listed).is_file()]
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(clone / path, root / path)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root, paths


def audit(root: Path) -> tuple[list[Finding], int]:
    """Return Pattern's findings, and the lines of source that were audited. Tests are read too, and not counted."""
    workspace = Workspace.open(root)
    codebase, settings = workspace.codebase, workspace.settings.audit.model_copy(update={"low_confidence": True})
    paths = read_scope(codebase, settings, use_cache=True).paths
    return scan("pattern", codebase, paths, settings).reported, sum(len(codebase.lines(path)) - 1 for path in paths)


@contextmanager
def planted(root: Path, plant: Plant) -> Generator[None]:
    source, target = root / plant.path, root / (plant.rename_to or plant.path)
    if not all(end.resolve().is_relative_to(root.resolve()) for end in (source, target)):
        raise SystemExit(f"The plant in {plant.path} leads out of the repository.")
    saved = {end: end.read_bytes() if end.exists() else None for end in (source, target)}
    text = (saved[source] or b"").decode()
    start = sum(len(line) + 1 for line in text.split("\n")[: plant.line - 1])
    # A line number that is a little off does no harm where the text is unique.
    at = text.find(plant.old) if text.count(plant.old) == 1 else text.find(plant.old, min(start, len(text)))
    if at < 0:
        raise SystemExit(f"{plant.path} does not have {plant.old!r} from line {plant.line} on.")
    source.unlink(missing_ok=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes((text[:at] + plant.new + text[at + len(plant.old) :]).encode())
    yield
    for path, content in saved.items():
        path.unlink(missing_ok=True)
        if content is not None:
            path.write_bytes(content)


def caught(root: Path, plant: Plant, untouched: list[Finding]) -> list[str]:
    """Return the rules that the plant sets off."""
    with planted(root, plant):
        findings, _ = audit(root)
    before = Counter(finding.rule for finding in untouched if finding.path == plant.path)
    return list(
        Counter(finding.rule for finding in findings if finding.path == (plant.rename_to or plant.path)) - before
    )


def share(results: list[tuple[Plant, list[str]]]) -> str:
    return f"{sum(bool(rules) for _, rules in results)} of {len(results)}"


def report(results: list[tuple[Plant, list[str]]], noise: dict[str, tuple[int, int]]) -> None:
    print(f"| Topic | {' | '.join(noise)} | All |\n|{' --- |' * (len(noise) + 2)}")
    for topic in [*dict.fromkeys(plant.topic for plant, _ in results), "All"]:
        own = [result for result in results if topic in (result[0].topic, "All")]
        cells = [share([result for result in own if result[0].repository == name]) for name in noise]
        print(f"| {topic} | {' | '.join(cells)} | {share(own)} |")
    found = sum(bool(rules) for _, rules in results)
    alike = sum(plant.topic in map(TOPICS.get, rules) for plant, rules in results)
    print(f"\nRecall: {found / max(len(results), 1):.1%}. Found by a rule of the plant's own topic: {alike}.\n")
    for name, (count, lines) in noise.items():
        print(f"{name}, untouched: {count} findings in {lines:,} lines, {count * LINES / lines:.2f} per {LINES:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="git clones; a folder's name is the repository's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--per-topic", type=int, default=6, help="plants for each topic and repository")
    parser.add_argument(
        "--plants",
        type=Path,
        help="use these instead: a JSON list of {repository, topic, path, line, old, new}, and rename_to for a move",
    )
    parser.add_argument("--verbose", action="store_true", help="list the untouched findings and the missed plants")
    arguments = parser.parse_args()
    fields = Plant.__dataclass_fields__
    entries = json.loads(arguments.plants.read_text()) if arguments.plants else []
    given = [Plant(**{name: value for name, value in entry.items() if name in fields}) for entry in entries]
    if unknown := {plant.repository for plant in given} - {clone.resolve().name for clone in arguments.clones}:
        parser.error(f"there are plants for {', '.join(sorted(unknown))}, but no such clone")
    results: list[tuple[Plant, list[str]]] = []
    noise: dict[str, tuple[int, int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYBRIDFLOW_HOME"] = str(Path(scratch, "home"))
        for clone in arguments.clones:
            root, paths = copy_of(clone.resolve(), Path(scratch, "copies"))
            untouched, lines = audit(root)
            noise[root.name] = len(untouched), lines
            chosen = [plant for plant in given if plant.repository == root.name]
            if not arguments.plants:
                files = {path: (root / path).read_bytes().decode() for path in paths if path.endswith(PLANTED_IN)}
                chosen = plants(root.name, files, arguments.seed, arguments.per_topic)
            own = [(plant, caught(root, plant, untouched)) for plant in chosen]
            results += own
            if arguments.verbose:
                for finding in untouched:
                    print(f"untouched: {root.name} {finding.path}:{finding.line} {finding.rule}: {finding.message}")
                for plant in (plant for plant, rules in own if not rules):
                    print(f"missed: {root.name} {plant.path}:{plant.line} {plant.topic}: {plant.kind}", flush=True)
    report(results, noise)


if __name__ == "__main__":
    main()
