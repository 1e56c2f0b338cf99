"""Results about vulnerable dependencies: which package, and the line that names it."""

import re
from typing import NamedTuple

from ...core.findings import ADVISORY
from .sarif import Result

# As osv-scanner, Trivy, Grype and Snyk word it.
_NAMINGS = tuple(
    map(
        re.compile,
        (
            r"^Package '(\S+)@(\S*)' is vulnerable",
            r"^Package: (\S+)\nInstalled Version: (\S*)",
            r"vulnerability in \S+ package: (\S+), version (\S*)",
            r"^The path .* reports (\S+) at version (\S*)",
            r"introduces a vulnerable (\S+) package()",
        ),
    )
)
_FIXED = re.compile(r"^Fix(?:ed)? Version: *(\S.*)", re.MULTILINE)
# A lock file gives the version this many lines below the name, at most.
_ENTRY_LINES = 7


class Package(NamedTuple):
    name: str
    version: str


def package_of(result: Result) -> Package | None:
    named = next(filter(None, (naming.search(result.message) for naming in _NAMINGS)), None)
    return Package(named[1], named[2]) if named else None


def is_about_dependency(result: Result) -> bool:
    return package_of(result) is not None or ADVISORY.search(result.rule_id) is not None


def fixed_versions(result: Result, package: Package) -> str:
    advice = result.rule.text("help", "text")
    # A rule may be about several packages, so its advice counts only when the message has no such line.
    if stated := _FIXED.search(result.message if "Fixed Version:" in result.message else advice):
        return stated[1].strip()
    row = re.search(rf"\| *{re.escape(package.name)} *\| *([^|\n]+?) *\|", advice.partition("### Fixed Versions")[2])
    return row[1] if row else ""


def lines_naming(package: Package, lines: list[str]) -> dict[int, bool]:
    """By number, each with whether it gives that version. A lock file's own entry comes before those that need it."""
    # Maven's `group:artifact` stands on two lines, and Go's standard library goes by the `go` directive.
    name = "go" if package.name == "stdlib" else package.name.rpartition(":")[2].lower()
    pieces = re.split(r"[-_.]", name)
    spelled = "[-_.]".join(map(re.escape, pieces))
    named = re.compile(rf"(?:(?<=node_modules/)|(?<![\w.@-])(?<!\w/)){spelled}(?![\w/-]|\.\w)")
    version = re.compile(rf"(?<![\d.]){re.escape(package.version.removeprefix('v').removeprefix('go'))}(?!\.?\d)")
    clue, ranks = max(pieces, key=len), dict[int, int]()
    for number, line in enumerate(map(str.lower, lines), start=1):
        if clue in line and named.search(line) and not line.lstrip().startswith(("#", "//")):
            below = next((line for line in lines[number : number + _ENTRY_LINES] if "version" in line), "")
            is_entry = version.search(below) and not re.search(r"\d\.\d", line.partition("@")[0].replace(name, ""))
            ranks[number] = 0 if is_entry else 1 if version.search(lines[number - 1]) else 2
    return {number: ranks[number] < 2 for number in sorted(ranks, key=ranks.__getitem__)}
