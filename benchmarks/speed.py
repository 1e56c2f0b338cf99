"""How long hybridflow's commands take, each against a yardstick that is measured in turn with it.

    python benchmarks/speed.py REPOSITORY PACKAGE

It works on a clone of REPOSITORY, with an engine of its own that is up. PACKAGE is the folder of Python code that the
audits and Bandit read. Each time is the median of whole commands.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil
from timing import Measured, program, run

from hybridflow.cache.working_tree import list_files
from hybridflow.codebase.syntax.languages import language_of
from hybridflow.config.home import Home
from hybridflow.config.text import decode
from hybridflow.flows.engine import environment
from hybridflow.flows.engine.control import Engine

TASKS = (
    "Refactor the session handling across all backends",
    "How should we add rate limiting to every admin view, similar to the login checks?",
    "Migrate the form widgets to a new architecture, following the existing patterns",
)
EMPTY_FLOW = """
from prefect import flow, task
nothing = task(lambda: None, name="nothing")
flow(lambda: [nothing() for _ in range(5)], name="empty")()
"""
IMPORT, FLOW, BANDIT, PARSING = "importing Prefect", "an empty flow", "Bandit", "parsing on one core"
COLD, TENFOLD, COLD_RESEARCH = "cold audit", "cold audit of ten times the code", "research, empty caches"
YARDSTICKS = {
    "route": IMPORT,
    "cache hit": IMPORT,
    "hook": IMPORT,
    "hook after an edit": IMPORT,
    "search": IMPORT,
    "first search": PARSING,
    "research": FLOW,
    COLD_RESEARCH: "cache hit",
    COLD: BANDIT,
    "audit after an edit": FLOW,
    TENFOLD: COLD,
}
# hybridflow remembers the hash of a file only once it is this old.
SETTLE_SECONDS = 3


class Bench:
    def __init__(self, scratch: Path, repository: Path, package: str, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        self.home, self.root = scratch / "home", scratch / "clone"
        self.package = self.root / package
        self.measured: defaultdict[str, list[Measured]] = defaultdict(list)
        self.numbers = itertools.count()
        subprocess.run(
            ["git", "-c", "advice.detachedHead=false", "clone", "--quiet", "--shared", repository, self.root],
            check=True,
        )
        # The files that the audits edit, one after the other: from the package's larger ones to its smaller ones.
        by_size = sorted(self.package.rglob("*.py"), key=lambda path: -path.stat().st_size)
        self.edited = itertools.cycle(by_size[: len(by_size) // 3][::17])
        self.home.mkdir()
        os.environ["HYBRIDFLOW_HOME"] = str(self.home)
        self.engine = Engine(Home.locate())
        self.server = self.engine.start()

    def hybridflow(self, name: str, *arguments: str | Path, given: str = "", weigh: bool = False) -> str:
        measured = run(program("hybridflow"), *arguments, home=self.home, given=given, weigh=weigh)
        self.measured[name].append(measured)
        self.wait_for_the_engine()
        return measured.output

    def yardstick(self, name: str) -> None:
        if name == BANDIT:
            measured = run(program("bandit"), "-q", "-r", self.package, home=self.home, allowed=(0, 1), weigh=True)
        else:
            code = EMPTY_FLOW if name == FLOW else "from prefect import flow"
            variables = environment.for_client(self.engine.folder, self.server)
            measured = run(sys.executable, "-c", code, home=self.home, variables=variables)
        self.measured[name].append(measured)
        self.wait_for_the_engine()

    def wait_for_the_engine(self) -> None:
        """It goes on recording a run after the run has ended, which the next command should not pay for."""
        for _ in range(20):
            if self.engine_process().cpu_percent(0.3) < 25:
                return

    def engine_process(self) -> psutil.Process:
        return psutil.Process((state := self.engine.state()) and state.pid)

    def new_task(self) -> str:
        number = next(self.numbers)
        return f"{TASKS[number % len(TASKS)]} (take {number})"

    def edit(self) -> None:
        path = next(self.edited)
        path.write_bytes(path.read_bytes() + f"\n\ndef added_{next(self.numbers)}(value):\n    return value\n".encode())

    def empty_caches(self) -> None:
        shutil.rmtree(Home.locate().cache, ignore_errors=True)

    def research(self, name: str, task: str) -> None:
        printed = self.hybridflow(name, "ask", task, "--path", "research", "--repo", self.root, "--format", "json")
        expect(json.loads(printed)["cached"] == (name == "cache hit"), f"The cache did not behave as `{name}` needs.")

    def audit(self, name: str, folder: Path) -> None:
        printed = self.hybridflow(name, "audit", "--repo", folder, "--format", "json", weigh=name in (COLD, TENFOLD))
        expect(len(json.loads(printed)["agents"]) == 3, "The audit did not run all three agents.")

    def prompts(self) -> None:
        self.research("", TASKS[0])
        for _ in range(self.runs * len(TASKS)):
            self.yardstick(IMPORT)
            self.hybridflow("route", "route", self.new_task(), "--repo", self.root)
            self.hybridflow("search", "search", self.new_task(), "--repo", self.root)
            self.research("cache hit", TASKS[0])
            self.hook("hook")
        for _ in range(self.runs):
            self.edit()
            self.hook("hook after an edit")

    def hook(self, name: str) -> None:
        event = {"prompt": self.new_task(), "cwd": str(self.root), "session_id": "benchmark"}
        expect("Likely files" in self.hybridflow(name, "hook", given=json.dumps(event)), "The hook named no files.")

    def researching(self) -> None:
        for _ in range(self.runs):
            self.empty_caches()
            self.measured[PARSING].append(Measured(parsing_seconds(self.root), "", 0))
            self.hybridflow("first search", "search", TASKS[0], "--repo", self.root)
            self.empty_caches()
            self.research(COLD_RESEARCH, TASKS[0])
            self.research("cache hit", TASKS[0])
            for _ in TASKS:
                self.yardstick(FLOW)
                self.research("research", self.new_task())

    def audits(self) -> None:
        for _ in range(self.runs):
            self.empty_caches()
            self.yardstick(BANDIT)
            self.audit(COLD, self.package)
            for _ in range(3):
                self.edit()
                self.yardstick(FLOW)
                self.audit("audit after an edit", self.package)

    def growth(self) -> None:
        """Each copy imports from itself, and no file is the same as another copy's, so the cache cannot help."""
        name, larger = self.package.name, self.scratch / "larger"
        for number, path in itertools.product(range(10), list_files(self.package).paths):
            data = (self.package / path).read_bytes()
            if path.endswith(".py"):
                data = data.replace(f"{name}.".encode(), f"{name}{number}.".encode()) + b"# %d\n" % number
            (copy := larger / f"{name}{number}" / path).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
        for label, folder in ((COLD, self.package), (TENFOLD, larger)):
            self.empty_caches()
            self.audit(label, folder)

    def report(self) -> None:
        def seconds(name: str) -> float:
            return statistics.median(run.seconds for run in self.measured[name])

        def megabytes(name: str) -> float:
            return max(run.megabytes for run in self.measured[name])

        for name, yardstick in YARDSTICKS.items():
            if self.measured[name] and self.measured[yardstick]:
                ours, theirs = seconds(name), seconds(yardstick)
                memory = f"; {megabytes(name):,.0f} MB against {megabytes(yardstick):,.0f} MB" * bool(megabytes(name))
                print(f"{name}: {ours:.2f} s, {yardstick} {theirs:.2f} s, {ours / theirs:.2f} times{memory}")
        print(f"The engine holds {self.engine_process().memory_info().rss / 1e6:,.0f} MB besides.")


def expect(holds: bool, problem: str) -> None:
    if not holds:
        sys.exit(f"{problem} Its time would mean nothing.")


def parsing_seconds(root: Path) -> float:
    """The files are read beforehand, so this is tree-sitter alone."""
    languages = {path: language for path in list_files(root).paths if (language := language_of(path))}
    texts = {path: decode((root / path).read_bytes()) or "" for path in languages if (root / path).is_file()}
    started = time.perf_counter()
    for path, text in texts.items():
        languages[path].syntax(text)
    return time.perf_counter() - started


PARTS = {"prompts": Bench.prompts, "research": Bench.researching, "audits": Bench.audits, "growth": Bench.growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("package", help="a folder of REPOSITORY")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), given.repository.resolve(), given.package, given.runs)
        try:
            time.sleep(SETTLE_SECONDS)
            with bench.engine.lease():
                for part in given.only:
                    PARTS[part](bench)
                bench.report()
        finally:
            bench.engine.stop()


if __name__ == "__main__":
    main()
