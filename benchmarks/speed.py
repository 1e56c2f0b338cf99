"""How long hybridflow's commands take, each against a yardstick that is measured in turn with it.

    python benchmarks/speed.py REPOSITORY PACKAGE [--codegraph PROGRAM]

It works on a clone of REPOSITORY, with an engine and a runner of its own. PACKAGE is the folder of Python
code that the audits and Bandit read. Each time is the median of whole commands.
"""

import argparse
import itertools
import json
import math
import os
import random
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
from hybridflow.config.home import Home
from hybridflow.config.settings import Settings
from hybridflow.flows.engine import environment
from hybridflow.flows.engine.control import Engine

TASKS = (
    "Refactor the session handling across all backends",
    "How should we add rate limiting to every admin view, similar to the login checks?",
    "Migrate the form widgets to a new architecture, following the existing patterns",
)
# Each runs Explore and Plan, and no other agent.
QUESTIONS = (
    "Add a reply-to option to the console email backend",
    "Add a strict mode to the slug validator",
    "Add a separator argument to the humanize filters",
    "Add a priority field to flat pages",
    "Add a charset option to the RSS feed generator",
    "Add a locale argument to number formatting",
    "Add an orphans limit to the sitemap paginator",
    "Add a quiet flag to the dumpdata command",
    "Add a suffix option to temporary uploaded files",
)
IMPORT, BANDIT, EXPLORE, INIT = "importing Prefect", "Bandit", "codegraph's explore", "codegraph's init and explore"
COLD, TENFOLD = "cold audit", "cold audit of ten times the code"
YARDSTICKS = {
    "a new question": EXPLORE,
    "a new question after an edit": EXPLORE,
    "the first question": INIT,
    "cache hit": IMPORT,
    "route": IMPORT,
    "search": IMPORT,
    "hook": IMPORT,
    "research": IMPORT,
    "audit after an edit": IMPORT,
    COLD: BANDIT,
    TENFOLD: COLD,
}
QUIET_CODEGRAPH = {f"CODEGRAPH_NO_{what}": "1" for what in ("DOWNLOAD", "UPDATE_CHECK", "DAEMON")}
REQUESTS, REPOSITORIES = 1000, 10
# hybridflow remembers the hash of a file only once it is this old.
SETTLE_SECONDS = 3


class Bench:
    def __init__(self, scratch: Path, repository: Path, package: str, runs: int, codegraph: Path | None) -> None:
        self.scratch, self.runs, self.codegraph = scratch, runs, codegraph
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
        self.empty_caches()

    def hybridflow(self, name: str, *arguments: str | Path, given: str = "", weigh: bool = False) -> str:
        others = self.runner if weigh else None
        measured = run(program("hybridflow"), *arguments, home=self.home, given=given, weigh=others)
        self.measured[name].append(measured)
        self.wait_for_quiet()
        return measured.output

    def yardstick(self, name: str) -> None:
        if name == BANDIT:
            measured = run(program("bandit"), "-q", "-r", self.package, home=self.home, allowed=(0, 1), weigh=list)
        else:
            variables = environment.for_client(self.engine.folder, self.server)
            measured = run(sys.executable, "-c", "from prefect import flow", home=self.home, variables=variables)
        self.measured[name].append(measured)

    def peer(self, *arguments: str) -> float:
        """codegraph writes its index into the repository, so it has a clone of its own."""
        if not self.codegraph:
            return math.nan
        if not (clone := self.scratch / "peer").exists():
            subprocess.run(["git", "clone", "--quiet", "--shared", self.root, clone], check=True)
        return run(self.codegraph, *arguments, home=clone, variables=os.environ | QUIET_CODEGRAPH).seconds

    def wait_for_quiet(self) -> None:
        """The engine goes on recording a run, and the runner loading, which the next command should not pay for."""
        resident = [self.engine_process(), *self.runner()]
        for _ in range(300):
            before = sum(sum(process.cpu_times()[:2]) for process in resident)
            time.sleep(0.2)
            if sum(sum(process.cpu_times()[:2]) for process in resident) - before < 0.05:
                return

    def runner(self) -> list[psutil.Process]:
        locks = self.engine.folder.glob("runner-*.lock")
        return [psutil.Process(pid) for lock in locks if psutil.pid_exists(pid := int(lock.read_text() or -1))]

    def engine_process(self) -> psutil.Process:
        return psutil.Process((state := self.engine.state()) and state.pid)

    def new_task(self) -> str:
        number = next(self.numbers)
        return f"{TASKS[number % len(TASKS)]} (take {number})"

    def edit(self) -> None:
        path = next(self.edited)
        path.write_bytes(path.read_bytes() + f"\n\ndef added_{next(self.numbers)}(value):\n    return value\n".encode())

    def empty_caches(self) -> None:
        """A new runner holds nothing."""
        for runner in self.runner():
            runner.kill()
        shutil.rmtree(Home.locate().cache, ignore_errors=True)
        for path in self.engine.folder.glob("runner-*"):
            path.unlink()
        self.hybridflow("", "engine", "status")
        while not any(self.engine.folder.glob("runner-*.socket")):
            time.sleep(0.1)

    def research(self, name: str, task: str) -> None:
        printed = self.hybridflow(name, "ask", task, "--path", "research", "--repo", self.root, "--format", "json")
        expect(json.loads(printed)["cached"] == (name == "cache hit"), f"The cache did not behave as `{name}` needs.")

    def audit(self, name: str, folder: Path) -> None:
        printed = self.hybridflow(name, "audit", "--repo", folder, "--format", "json", weigh=name in (COLD, TENFOLD))
        expect(len(json.loads(printed)["agents"]) == 3, "The audit did not run all three agents.")

    def prompts(self) -> None:
        for task in TASKS:
            self.research("", task)
        for _ in range(self.runs * len(TASKS)):
            self.yardstick(IMPORT)
            self.hybridflow("route", "route", self.new_task(), "--repo", self.root)
            self.hybridflow("search", "search", self.new_task(), "--repo", self.root)
            self.research("cache hit", TASKS[0])
            self.hook("hook")
            self.research("research", self.new_task())

    def hook(self, name: str) -> None:
        event = {"prompt": self.new_task(), "cwd": str(self.root), "session_id": "benchmark"}
        expect("Likely files" in self.hybridflow(name, "hook", given=json.dumps(event)), "The hook named no files.")

    def question(self, name: str, question: str) -> None:
        brief = json.loads(self.hybridflow(name, "ask", question, "--repo", self.root, "--format", "json"))
        agents = [agent["name"] for agent in brief["agents"]]
        expect(agents == ["explore", "plan"] and not brief["cached"], f"{question!r} ran {agents}.")

    def questions(self) -> None:
        first, *later = QUESTIONS
        self.empty_caches()
        self.measured[INIT].append(Measured(self.peer("init", ".") + self.peer("explore", first), "", 0))
        self.question("the first question", first)
        for question in later:
            self.measured[EXPLORE].append(Measured(self.peer("explore", question), "", 0))
            self.question("a new question", question)
        for question in later[: self.runs]:
            self.edit()
            self.question("a new question after an edit", question)

    def audits(self) -> None:
        for _ in range(self.runs):
            self.empty_caches()
            self.yardstick(BANDIT)
            self.audit(COLD, self.package)
            for _ in range(3):
                self.edit()
                self.yardstick(IMPORT)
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

    def memory(self) -> None:
        """The repositories are the package's largest folders. Together they may not fit under the cap."""
        folders = sorted(self.package.glob("*/"), key=lambda folder: -len(list(folder.rglob("*.py"))))[:REPOSITORIES]
        self.empty_caches()
        chance, peak = random.Random(1), 0.0
        for _ in range(REQUESTS):
            command = chance.choices(["route", "search", "ask", "audit"], [50, 44, 5, 1])[0]
            prompt = [] if command == "audit" else [f"{chance.choice(QUESTIONS)} {next(self.numbers)}"]
            run(program("hybridflow"), command, *prompt, "--repo", chance.choice(folders), home=self.home)
            peak = max(peak, self.runner()[0].memory_info().rss / 1e6)
        cap = Settings.load(Home.locate()).runner_megabytes
        print(f"{REQUESTS:,} requests, {len(folders)} repositories: the runner held {peak:,.0f} MB of {cap:,.0f}.")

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
                print("   ", *(f"{run.seconds:.2f}" for run in self.measured[name]))
        print(f"The engine holds {self.engine_process().memory_info().rss / 1e6:,.0f} MB besides.")


def expect(holds: bool, problem: str) -> None:
    if not holds:
        sys.exit(f"{problem} Its time would mean nothing.")


PARTS = {name: getattr(Bench, name) for name in ("questions", "prompts", "audits", "growth", "memory")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("package", help="a folder of REPOSITORY")
    parser.add_argument("--codegraph", type=Path, help="the program of @colbymchenry/codegraph")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), given.repository.resolve(), given.package, given.runs, given.codegraph)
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
