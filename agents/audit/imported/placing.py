"""Which line a result is about, and whether the file bears it out."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files.contents import load
from ....codebase.files.evidence import Evidence
from ....codebase.files.secrets import MASK, Original, masked
from ....config.limits import MAX_QUOTE_CHARACTERS
from ...core.owasp import SECRETS
from ...core.results import Finding
from .describing import finding_of
from .packages import Package, is_about_dependency, lines_naming, package_of
from .sarif import Address, Result, Spot

_WITHHELD = re.compile(r"requires login|redacted|\*\*\*", re.IGNORECASE)
# No report shows more of a scanner's message.
_MOST_CHARACTERS = 4000


class Placed(NamedTuple):
    finding: Finding
    # Why the files do not bear it out, if they do not.
    problem: str = ""
    # Set for a dependency that no line names.
    is_unnamed: bool = False


def lines_of(codebase: Codebase, path: str) -> list[str]:
    """Also of two kinds of file that the snapshot lacks: a large lock file names packages, and `.env` has secrets."""
    is_large = path not in codebase.files and any(
        skipped.path == path and skipped.reason.startswith("over ") for skipped in codebase.snapshot.skipped
    )
    return load(codebase.root, path)[0].split("\n") if is_large or path in codebase.withheld else codebase.lines(path)


class Placer:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._lines = cache(partial(lines_of, codebase))
        self._original = cache(partial(Original, codebase.root))
        self._naming = cache(self._lines_naming)

    def place(self, tool: str, result: Result, paths: dict[Address, str]) -> Placed:
        path, package = paths.get(result.spot.address, ""), package_of(result)
        steps = [(paths.get(step.address, ""), step.line or 0) for step in result.steps]
        trace = [self._evidence(*step) for step in steps if step[0] not in self._codebase.withheld]
        describe = partial(
            finding_of,
            tool,
            result,
            trace=[step for step in trace if step.quote],
            without_secrets=partial(self.without_secrets, paths={path, *(step[0] for step in steps)}),
        )
        is_readable = bool(self._lines(path)) and path not in self._codebase.withheld
        # A vulnerable package counts wherever it is installed, except in another project of the same repository.
        if is_about_dependency(result) and not (is_readable and self._first_line(path)) and not path.startswith("../"):
            quote = " ".join(package).strip() if package else result.rule_id
            place = Evidence(path=path or _as_path(result.spot.address), line=1, quote=quote[:MAX_QUOTE_CHARACTERS])
            return _unnamed(describe(place), "The scanner found it outside the audited files, as in an image.")
        line = self._line_of(package, path, result.spot.line) if package else result.spot.line
        finding = describe(self._evidence(path, line or self._first_line(path)))
        if not (is_readable or (self._lines(path) and finding.cwe in SECRETS)):
            is_skipped = path and any(skipped.path == path for skipped in self._codebase.snapshot.skipped)
            problem = "in files that are not read" if is_skipped else "in no file of the audited folder"
            return Placed(finding.model_copy(update={"path": path or result.spot.address.path}), problem)
        if not finding.quote:
            return Placed(finding, "on blank or missing lines")
        if package and not line:
            return _unnamed(finding, "This file does not name it, so another package may bring it in.")
        if not package and self._has_changed(result.spot, path):
            return Placed(finding, "on lines that have changed since the scan")
        return Placed(finding)

    def without_secrets(self, words: str, paths: Iterable[str]) -> str:
        """A scanner saw the files unmasked, and may repeat what it saw."""
        words = masked(words[:_MOST_CHARACTERS]).text
        for path in filter(self._lines, paths):
            words = self._original(path).without_secrets(words)
        return re.sub(f"{MASK}+", MASK * 3, words)

    def _line_of(self, package: Package, path: str, stated: int | None) -> int | None:
        naming = self._naming(package, path)
        # Line 1 is what scanners say when they do not know.
        given = stated if stated and stated > 1 else None
        near = (number for number in naming if given and 0 <= number - given <= 2)
        return next(near, naming[0] if naming else given if given and self._evidence(path, given).quote else None)

    def _first_line(self, path: str) -> int:
        return next((number for number, text in enumerate(self._lines(path), start=1) if text.strip()), 0)

    def _lines_naming(self, package: Package, path: str) -> list[int]:
        return list(lines_naming(package, self._lines(path)))

    def _evidence(self, path: str, line: int) -> Evidence:
        text = "".join(self._lines(path)[line - 1 : line]) if line > 0 else ""
        return Evidence(path=path, line=line, quote=text.strip()[:MAX_QUOTE_CHARACTERS])

    def _has_changed(self, spot: Spot, path: str) -> bool:
        """For a statement of several lines, Bandit's snippet may be some other line nearby."""
        snippet = spot.snippet.strip().partition("\n")[0]
        if not snippet or _WITHHELD.search(snippet):
            return False
        return not self._original(path).has(snippet, spot.line if spot.is_one_line else None)


def _unnamed(finding: Finding, why: str) -> Placed:
    return Placed(finding.model_copy(update={"message": f"{finding.message} {why}"}), is_unnamed=True)


def _as_path(address: Address) -> str:
    """An image's name or a file in it, in the form of a finding's path: relative, and never leading upwards."""
    return posixpath.normpath(f"/{address.path}").lstrip("/") or "unknown"
