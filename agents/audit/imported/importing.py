"""From a scanner's run to findings whose quotes come from the files."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ....cache import git
from ....codebase.codebase import Codebase
from ....codebase.files.evidence import Evidence
from ....codebase.files.secrets import quotable
from ....config.patterns import matches
from ....config.settings import SEVERITIES, Settings
from ....config.wording import code, counted, listed
from ...core.identity import fingerprint_of
from ...core.results import Finding
from ...rules import imported_rule, tool_of
from ..results import Imported, Known
from ..scanning import weighed
from .describing import sentence
from .locating import locate
from .packages import Package, package_of
from .placing import Placed, Placer
from .sarif import Result, Run

_ID_CHARACTERS = 12


@dataclass
class Imports:
    """What the scanners found, and where their silence proves nothing."""

    runs: list[Imported] = field(default_factory=list[Imported])
    reported: list[Finding] = field(default_factory=list[Finding])
    silenced: list[Finding] = field(default_factory=list[Finding])
    notes: list[str] = field(default_factory=list[str])
    # By a finding's id: the package that it is about.
    packages: dict[str, Package] = field(default_factory=dict[str, Package])
    # The ids of findings about a dependency that no line names.
    unnamed: set[str] = field(default_factory=set[str])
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


class _Importer:
    def __init__(self, codebase: Codebase, settings: Settings) -> None:
        self.imports = Imports()
        self._codebase, self._settings = codebase, settings
        self._placer = Placer(codebase)
        self._seen: set[tuple[str, str, int]] = set()
        self._copies: Counter[str] = Counter()

    def add(self, run: Run) -> None:
        root, prefix = self._codebase.root, tool_of(imported_rule(run.tool, ""))
        addresses = [spot.address for result in run.results for spot in (result.spot, *result.steps)]
        paths = locate([*addresses, *(address for _, address in run.errors)], root, git.prefix(root), run.file)
        found: list[Finding] = []
        unplaced: defaultdict[str, list[Finding]] = defaultdict(list)
        for result in run.results:
            path = paths.get(result.spot.address, "")
            if path and any(
                matches(patterns, path) for patterns in (self._settings.exclude, self._settings.audit.exclude)
            ):
                self.imports.blind.add((imported_rule(run.tool, result.rule_id), posixpath.basename(path)))
                continue
            placed = self._placer.place(run.tool, result, paths)
            finding, problem = placed.finding, placed.problem
            if not problem:
                (self.imports.silenced if result.is_suppressed else found).extend(self._named(placed, result))
                continue
            if not path.startswith("../"):
                self.imports.blind.add((finding.rule, posixpath.basename(finding.path)))
            unplaced[problem] += [] if result.is_suppressed else [finding]
        reported, silenced = weighed(found, self._settings.audit)
        self.imports.reported += reported
        self.imports.silenced += silenced
        self.imports.blind |= {(prefix, posixpath.basename(address.path)) for _, address in run.errors}
        self.imports.notes += [_note(run.tool, problem, findings) for problem, findings in unplaced.items() if findings]
        errors = (self._placer.without_secrets(text, [paths.get(address, "")]) for text, address in run.errors)
        said = next((sentence(text.strip().partition("\n")[0]) for text in errors if text.strip()), "")
        if run.errors and not run.failed:
            where = listed(code(address.path) for _, address in run.errors if address.path)
            count = f"{counted(len(run.errors), 'error')}{f' in {where}' if where else ''}"
            self.imports.notes.append(f"{code(run.tool)} met {count}, so it may have missed something. {said}".strip())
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

    def _named(self, placed: Placed, result: Result) -> list[Finding]:
        """Empty for a repeat. A package's version is left out, so that an upgrade which fixes nothing is not new."""
        finding, package = placed.finding, package_of(result)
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
        if placed.is_unnamed:
            self.imports.unnamed.add(name)
        quotes = {"quote": _cut(finding.evidence).quote, "trace": list(map(_cut, finding.trace))}
        return [finding.model_copy(update={"id": name, "fingerprint": fingerprint, **quotes})]


def _cut(place: Evidence) -> Evidence:
    """A quote ends before a secret, and is never empty."""
    return place.model_copy(update={"quote": quotable(place.quote) or place.quote[:1]})


def _note(tool: str, problem: str, findings: list[Finding]) -> str:
    gravest = max((finding.severity for finding in findings), key=SEVERITIES.index)
    files = listed((code(finding.path[-120:]) for finding in findings if finding.path), 2)
    severity = f"up to {gravest}" if len(findings) > 1 else gravest
    count = f"{counted(len(findings), 'result')} of {code(tool)} ({severity})"
    return f"Not shown: {count} {problem}{f': {files}' if files else ''}."
