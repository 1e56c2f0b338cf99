"""Security, Bandit and ruff with their default settings, each as a function from a folder to its alarms."""

import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bandit.core import extension_loader, issue

from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.core.findings import merged
from hybridflow.agents.core.results import Finding
from hybridflow.config.agents import AgentName
from hybridflow.routing.workspace import Workspace


class Alarm(NamedTuple):
    path: str
    line: int
    cwe: int | None


def audited(root: Path, agent: AgentName = "security") -> tuple[list[Finding], dict[str, int]]:
    """An agent's findings with empty caches, and the number of lines in each source file."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HYBRIDFLOW_HOME"] = home
        workspace = Workspace.open(root.resolve())
        codebase, settings = workspace.codebase, workspace.settings.audit
        codebase.processes = True
        paths = read_scope(codebase, settings, use_cache=False).paths
        result = scan(agent, codebase, paths, settings)
        if result.run.status != "ok":
            raise SystemExit(f"{agent} was {result.run.status} on {root}: {result.run.error}")
        return merged(result.reported), {path: codebase.text(path).count("\n") for path in paths}


def hybridflow(root: Path) -> list[Alarm]:
    return [Alarm(finding.path, finding.line, finding.cwe) for finding in audited(root)[0]]


def bandit(root: Path) -> list[Alarm]:
    report = json.loads(_output(root, "bandit", "-r", "-q", "-f", "json", ".") or "{}")
    if unread := report.get("errors"):
        print(f"Bandit could not read {len(unread)} files. It needs a Python as new as their syntax.", file=sys.stderr)
    results = report.get("results", [])
    return [
        Alarm(os.path.normpath(result["filename"]), result["line_number"], result["issue_cwe"]["id"])
        for result in results
    ]


def ruff(root: Path) -> list[Alarm]:
    """ruff names no CWE. Its `S` rules are Bandit's, so each gets that of the Bandit test with its number."""
    options = ("--isolated", "--no-cache", "--select", "S", "--target-version", "py313", "--output-format", "json")
    results, weaknesses = json.loads(_output(root, "ruff", "check", *options)), _bandit_weaknesses()
    return [
        Alarm(os.path.relpath(result["filename"], root.resolve()), result["location"]["row"], weaknesses.get(code[1:]))
        for result in results
        if (code := result["code"] or "").startswith("S")
    ]


def _bandit_weaknesses() -> dict[str, int]:
    manager = extension_loader.MANAGER
    found = {name[1:]: entry["cwe"] for name, entry in manager.blacklist_by_id.items()}
    for name, plugin in manager.plugins_by_id.items():
        sources = inspect.getsource(plugin.plugin) + inspect.getsource(inspect.getmodule(plugin.plugin))
        if named := re.search(r"Cwe\.([A-Z_]+)", sources):
            found[name[1:]] = getattr(issue.Cwe, named[1])
    return found


def _output(root: Path, *command: str) -> str:
    # Both exit with 1 when they have found something.
    done = subprocess.run([sys.executable, "-m", *command], cwd=root, capture_output=True, text=True, check=False)
    if done.returncode > 1 or (done.returncode and not done.stdout):
        raise SystemExit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


SCANNERS: dict[str, Callable[[Path], list[Alarm]]] = {"hybridflow": hybridflow, "bandit": bandit, "ruff": ruff}
