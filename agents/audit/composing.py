"""Putting an audit together: what is new, what remains, what is fixed, and what to remember for next time."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ...cache.snapshot import Skipped
from ...codebase.codebase import Codebase
from ...codebase.files.roles import is_script, role_of
from ...codebase.web.application import Applications
from ...config.settings import SEVERITIES, Severity
from ...config.wording import code, counted, listed
from ..core.findings import fault_of, merged
from ..core.identity import identified
from ..core.owasp import SECRETS
from ..core.results import Finding
from ..rules import tool_of
from .imported.importing import Imports
from .matching import match
from .results import Audit, Comparison, Coverage, Gate, Known
from .scanning import Scan
from .scope import Scope


@dataclass(frozen=True)
class Earlier:
    """Findings to compare with."""

    comparison: Comparison
    known: list[Known]


class Tally:
    """All that the agents found, and what they were in a position to find."""

    def __init__(self, codebase: Codebase, scope: Scope, scans: Iterable[Scan], imports: Imports | None = None) -> None:
        self._codebase, self._scope, self._scans = codebase, scope, list(scans)
        self._imports = imports = imports or Imports()
        self._doubtful = [finding for scan in self._scans for finding in scan.doubtful]
        self._silenced = [finding for each in (*self._scans, imports) for finding in each.silenced]
        reported = [finding for each in (*self._scans, imports) for finding in each.reported]
        secrets = [each for each in (*reported, *self._doubtful, *self._silenced) if each.cwe in SECRETS]
        self._secretive = {each.path for each in secrets}
        self._reported = _without_values(reported, secrets)
        self._gave_up = [each for scan in self._scans for each in scan.gave_up]
        self._read = {path for path in scope.paths if codebase.facts(path).parsed}
        self._unread: dict[str, list[str]] = {}
        for path in codebase.files.keys() - self._read:
            self._unread.setdefault(posixpath.basename(path), []).append(path)
        all_ran = all(scan.run.status == "ok" for scan in self._scans) and not any(run.error for run in imports.runs)
        self.complete = codebase.is_whole and all_ran

    def lines(self, path: str) -> list[str]:
        """A file's text, for excerpts. One that holds a secret gives none, since a value may span many lines."""
        return [] if path in self._secretive else self._codebase.lines(path)

    def to_remember(self, earlier: Sequence[Known] = ()) -> list[Known]:
        """Today's findings, and the earlier ones about which today's audit could say nothing."""
        present, doubtful = self._present(earlier), {each.id for each in self._doubtful}
        pairs, gone = match(present, earlier, self._is_in_sight)
        unjudged = [each for each in gone if not self._would_have_seen(each)]
        unjudged += [known for position, known in pairs.items() if present[position].id in doubtful]
        return sorted([*map(Known.of, self._reported), *unjudged], key=lambda each: (each.path, each.line, each.rule))

    def audit(self, earlier: Sequence[Earlier] = (), fail_on: Severity | None = None) -> Audit:
        """A finding is new when none of `earlier` knows it. What is fixed is judged against the last of them."""
        codebase, scope = self._codebase, self._scope
        present = self._present([known for each in earlier for known in each.known])
        matches = [match(present, each.known, self._is_in_sight) for each in earlier]
        pairs = ((present[position], known) for each in matches for position, known in each.pairs.items())
        # One that was accepted at a lower severity is new when it moves to where it counts for more.
        old = {now.id for now, then in pairs if now.path == then.path or not _is_graver(now.severity, then.severity)}
        ranked = self._ranked(merged(self._reported))
        new = [finding for finding in ranked if finding.id not in old]
        gone = matches[-1].gone if matches and self.complete else []
        fixed: dict[tuple[str, int, int | str], Known] = {}
        # Duplicates are remembered one by one, since a later audit may run only one of their agents.
        for each in sorted(filter(self._would_have_seen, gone), key=lambda each: -SEVERITIES.index(each.severity)):
            fixed.setdefault(fault_of(each.path, each.line, each.rule, each.cwe), each)
        notes = [note for each in (*self._scans, self._imports) for note in each.notes] + codebase.modules.notes
        if codebase.changed:
            notes.append(f"{listed(map(code, sorted(codebase.changed)))} changed during the run. Run it again.")
        failing = [each for each in new if fail_on and not _is_graver(fail_on, each.severity)]
        result = Audit(
            repository=codebase.root.name,
            branch=codebase.snapshot.branch,
            commit=codebase.snapshot.commit,
            at=datetime.now(UTC),
            complete=self.complete,
            agents=[scan.run for scan in self._scans],
            findings=new,
            remaining=[finding for finding in ranked if finding.id in old],
            fixed=list(fixed.values()),
            compared=earlier[-1].comparison if earlier else None,
            gate=Gate(fail_on=fail_on, failing=len(failing)) if fail_on else None,
            silenced=len(self._silenced),
            low_confidence=len(merged([*ranked, *self._doubtful])) - len(ranked),
            gave_up=self._gave_up,
            routes=[route for scan in self._scans for route in scan.routes],
            imports=self._imports.runs,
            files=Coverage(
                analysed=len(scope.paths),
                reused=scope.reused,
                skipped=codebase.skipped(scope.paths)
                + [Skipped(path=path, reason="generated") for path in scope.generated],
                left_out=scope.left_out,
            ),
            notes=notes,
        )
        return result.model_copy(update={"summary": _summary(result)})

    def _present(self, earlier: Sequence[Known]) -> list[Finding]:
        """The faults that are in the code, shown or not. Of the dormant ones, those that may be among `earlier`."""
        clues = {(each.rule, clue) for each in earlier for clue in (each.path, each.quote)}
        dormant = (each for scan in self._scans for each in scan.dormant)
        named = identified(
            (each for each in dormant if (each.rule, each.path) in clues or (each.rule, each.quote) in clues),
            self._codebase,
        )
        return [*self._reported, *self._silenced, *self._doubtful, *named.reported, *named.silenced]

    def _would_have_seen(self, known: Known) -> bool:
        if tool_of(known.rule):
            return self._is_in_sight(known)
        ran = any(scan.run.name == known.agent and scan.run.status == "ok" for scan in self._scans)
        # Data that came through a file which is out of sight now may still come that way.
        is_traceable = all(self._is_read(path, known) or not self._is_there(path) for path in known.through)
        return ran and is_traceable and self._is_in_sight(known) and not self._gave_up_on(known)

    def _gave_up_on(self, known: Known) -> bool:
        own = (each for each in self._gave_up if each.agent == known.agent)
        places = (at for each in own for at in each.evidence if at.path == known.path)
        symbols = (self._codebase.facts(at.path).symbol_at(at.line) for at in places)
        return any(each and each.qualified == known.symbol for each in symbols)

    def _is_read(self, path: str, known: Known) -> bool:
        return path in self._read or self._scope.is_also_read(path, known.agent, self._codebase)

    def _is_there(self, path: str) -> bool:
        return os.path.lexists(self._codebase.root / path)

    def _is_in_sight(self, known: Known) -> bool:
        """A file that is excluded now, or does not parse, may still hold its fault, also in another folder."""
        if tool_of(known.rule):
            return self._imports.could_report(known)
        if self._is_read(known.path, known):
            return True
        unread = self._unread.get(posixpath.basename(known.path), ())
        namesakes = (path for path in unread if not self._is_read(path, known))
        return not self._is_there(known.path) and not any(known.quote in self._codebase.text(p) for p in namesakes)

    def _ranked(self, findings: list[Finding]) -> list[Finding]:
        """Gravest first. Then what a request runs comes before the rest, and scripts last. Then the surest."""
        applications = Applications(self._codebase, self._scope.paths)

        def urgency(each: Finding) -> tuple[int, bool, bool, float, str, int]:
            is_served = bool(applications.handlers_at(each.path, each.line))
            return (
                -SEVERITIES.index(each.severity),
                not is_served,
                is_script(each.path) or (not each.sources and role_of(each.path) == "test"),
                -each.confidence,
                each.path,
                each.line,
            )

        return sorted(findings, key=urgency)


def _without_values(findings: list[Finding], secrets: list[Finding]) -> list[Finding]:
    """A secret's finding has its quote cut before the value. Any other that cites the line is cut there too."""
    cuts = {(each.path, each.line): each.evidence for each in sorted(secrets, key=lambda each: -len(each.quote))}

    def cut(each: Finding) -> Finding:
        quote = cuts.get((each.path, each.line), each).quote
        return each.model_copy(
            update={"quote": quote, "trace": [cuts.get((at.path, at.line), at) for at in each.trace]}
        )

    return list(map(cut, findings)) if cuts else findings


def _is_graver(one: Severity, other: Severity) -> bool:
    return SEVERITIES.index(one) > SEVERITIES.index(other)


def _summary(audit: Audit) -> str:
    counts = Counter(finding.severity for finding in audit.findings)
    by_severity = ", ".join(f"{counts[each]:,} {each}" for each in reversed(SEVERITIES) if counts[each])
    kind = "new finding" if audit.compared else "finding"
    found = f"{counted(len(audit.findings), kind)} ({by_severity})" if audit.findings else f"No {kind}s"
    if audit.compared is None:
        text = f"{found} in {counted(audit.files.analysed, 'file')}."
    else:
        fixed = f"{len(audit.fixed):,} fixed, " if audit.complete else ""
        text = f"{found} since {audit.compared.against}; {fixed}{len(audit.remaining):,} remaining."
    return text if audit.complete else f"Incomplete. {text}"
