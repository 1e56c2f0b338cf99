"""From a scanner's run to findings whose quotes come from the files."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache, partial

from ....cache import git
from ....codebase.codebase import Codebase
from ....codebase.files.contents import load
from ....codebase.files.evidence import Evidence
from ....config.limits import MAX_QUOTE_CHARACTERS
from ....config.patterns import matches
from ....config.settings import SEVERITIES, Settings
from ....config.wording import code, counted, listed
from ...core.identity import fingerprint_of
from ...core.results import Finding
from ...rules import imported_rule, tool_of
from ..results import Imported, Known
from ..scanning import weighed
from .describing import finding_of, sentence
from .locating import locate
from .packages import Package, lines_naming, package_of
from .sarif import Address, Result, Run, Spot

_ID_CHARACTERS = 12
_WITHHELD = re.compile(r"requires login|redacted|\*\*\*", re.IGNORECASE)


@dataclass
class Imports:
    """What the scanners found, and where their silence proves nothing."""

    runs: list[Imported] = field(default_factory=list[Imported])
    reported: list[Finding] = field(default_factory=list[Finding])
    silenced: list[Finding] = field(default_factory=list[Finding])
    notes: list[str] = field(default_factory=list[str])
    # By a finding's id: the package that it is about.
    packages: dict[str, Package] = field(default_factory=dict[str, Package])
    # (Rule or tool, file name) pairs for which results were excluded, could not be placed, or the scanner failed.
    blind: set[tuple[str, str]] = field(default_factory=set[tuple[str, str]])

    def could_report(self, known: Known) -> bool:
        tool, name = tool_of(known.rule), posixpath.basename(known.path)
        return any(run.prefix == tool for run in self.runs) and not self.blind & {(tool, name), (known.rule, name)}


def import_runs(runs: list[Run], codebase: Codebase, settings: Settings) -> Imports:
    importer = _Importer(codebase, settings)
    for run in runs:
        importer.add(run)
    return importer.imports


def lines_of(codebase: Codebase, path: str) -> list[str]:
    """A lock file may be too large for the snapshot, and is still where a dependency is named."""
    is_large = path not in codebase.files and any(
        skipped.path == path and skipped.reason.startswith("over ") for skipped in codebase.snapshot.skipped
    )
    return load(codebase.root, path)[0].split("\n") if is_large else codebase.lines(path)


class _Importer:
    def __init__(self, codebase: Codebase, settings: Settings) -> None:
        self.imports = Imports()
        self._codebase, self._settings = codebase, settings
        self._lines = cache(partial(lines_of, codebase))
        self._naming = cache(self._lines_naming)
        self._seen: set[tuple[str, str, int]] = set()
        self._copies: Counter[str] = Counter()

    def add(self, run: Run) -> None:
        root, prefix = self._codebase.root, tool_of(imported_rule(run.tool, ""))
        addresses = [spot.address for result in run.results for spot in (result.spot, *result.steps)]
        paths = locate(addresses, root, git.prefix(root), run.file)
        found: list[Finding] = []
        unplaced: defaultdict[str, list[Finding]] = defaultdict(list)
        for result in run.results:
            path = paths.get(result.spot.address, "")
            if path and any(
                matches(patterns, path) for patterns in (self._settings.exclude, self._settings.audit.exclude)
            ):
                self.imports.blind.add((imported_rule(run.tool, result.rule_id), posixpath.basename(path)))
                continue
            finding, problem = self._placed(run.tool, result, paths)
            if not problem:
                (self.imports.silenced if result.is_suppressed else found).extend(self._named(finding, result))
                continue
            if not path.startswith("../"):
                self.imports.blind.add((finding.rule, posixpath.basename(finding.path)))
            unplaced[problem] += [] if result.is_suppressed else [finding]
        reported, silenced = weighed(found, self._settings.audit)
        self.imports.reported += reported
        self.imports.silenced += silenced
        self.imports.blind |= {(prefix, posixpath.basename(address.path)) for _, address in run.errors}
        self.imports.notes += [_note(run.tool, problem, findings) for problem, findings in unplaced.items() if findings]
        said = next((sentence(text.strip().partition("\n")[0]) for text, _ in run.errors if text.strip()), "")
        if run.errors and not run.failed:
            where = listed(code(address.path) for _, address in run.errors if address.path)
            errors = f"{counted(len(run.errors), 'error')}{f' in {where}' if where else ''}"
            self.imports.notes.append(f"{code(run.tool)} met {errors}, so it may have missed something. {said}".strip())
        self.imports.runs.append(
            Imported(
                tool=run.tool,
                prefix=prefix,
                file=run.file.name.encode(errors="replace").decode(),
                results=len(reported),
                unplaced=sum(map(len, unplaced.values())),
                error=(said or "Its SARIF does not say why.") if run.failed else None,
            )
        )

    def _placed(self, tool: str, result: Result, paths: dict[Address, str]) -> tuple[Finding, str]:
        """Return the finding and, if the files do not bear it out, why not."""
        path, package = paths.get(result.spot.address, ""), package_of(result)
        lines, line = self._lines(path), result.spot.line
        if package:
            naming = self._naming(package, path)
            # Line 1 is what scanners say when they do not know.
            given = line if line and line > 1 else 0
            line = next(
                (number for number in naming if given and 0 <= number - given <= 2), naming[0] if naming else given
            )
        elif not line:
            line = next((number for number, text in enumerate(lines, start=1) if text.strip()), 0)
        place = self._evidence(path, line)
        steps = [self._evidence(paths.get(step.address, ""), step.line or 0) for step in result.steps]
        finding = finding_of(tool, result, package, place, [step for step in steps if step.quote])
        if not lines:
            is_skipped = path and any(skipped.path == path for skipped in self._codebase.snapshot.skipped)
            problem = "in files that are not read" if is_skipped else "in no file of the audited folder"
            return finding.model_copy(update={"path": path or result.spot.address.path}), problem
        if not place.quote:
            return finding, "about packages that their file does not name" if package else "on blank or missing lines"
        if not package and _has_changed(result.spot, lines):
            return finding, "on lines that have changed since the scan"
        return finding, ""

    def _lines_naming(self, package: Package, path: str) -> list[int]:
        return list(lines_naming(package, self._lines(path)))

    def _evidence(self, path: str, line: int) -> Evidence:
        text = "".join(self._lines(path)[line - 1 : line]) if line > 0 else ""
        return Evidence(path=path, line=line, quote=text.strip()[:MAX_QUOTE_CHARACTERS])

    def _named(self, finding: Finding, result: Result) -> list[Finding]:
        """Empty for a repeat. A package's version is left out, so that an upgrade which fixes nothing is not new."""
        package = package_of(result)
        fingerprint = fingerprint_of(finding.rule, package.name if package else re.sub(r"[\s,;'\"]", "", finding.quote))
        if not result.is_suppressed:
            if (fingerprint, finding.path, finding.line) in self._seen:
                return []
            self._seen.add((fingerprint, finding.path, finding.line))
        name = fingerprint_of(fingerprint, finding.path)[:_ID_CHARACTERS]
        self._copies[name] += 1
        name += f"-{self._copies[name]}" if self._copies[name] > 1 else ""
        if package:
            self.imports.packages[name] = package
        return [finding.model_copy(update={"id": name, "fingerprint": fingerprint})]


def _has_changed(spot: Spot, lines: list[str]) -> bool:
    """For a statement of several lines, Bandit's snippet may be some other line nearby."""
    snippet = "".join(spot.snippet.strip().partition("\n")[0].split())
    candidates = lines[spot.line - 1 : spot.line] if spot.line and spot.is_one_line else lines
    return not _WITHHELD.search(snippet) and not any(snippet in "".join(line.split()) for line in candidates)


def _note(tool: str, problem: str, findings: list[Finding]) -> str:
    gravest = max((finding.severity for finding in findings), key=SEVERITIES.index)
    files = listed((code(finding.path[-120:]) for finding in findings if finding.path), 2)
    severity = f"up to {gravest}" if len(findings) > 1 else gravest
    count = f"{counted(len(findings), 'result')} of {code(tool)} ({severity})"
    return f"Not shown: {count} {problem}{f': {files}' if files else ''}."
