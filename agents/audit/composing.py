"""Putting an audit together: what is new, what remains, what is fixed, and what to remember for next time."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ...cache.snapshot import Skipped
from ...codebase.codebase import Codebase
from ...codebase.references import References
from ...codebase.roles import is_script
from ...config.settings import SEVERITIES, Severity
from ..findings import merged
from ..focus import is_within
from ..identity import identified
from ..results import Finding
from ..wording import code, counted, listed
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

    def __init__(self, codebase: Codebase, scope: Scope, scans: Iterable[Scan]) -> None:
        self._codebase, self._scope, self._scans = codebase, scope, list(scans)
        self._reported = [finding for scan in self._scans for finding in scan.reported]
        self._read = {path for path in scope.paths if codebase.facts(path).parsed}.union(scope.tests)
        self._unread: dict[str, list[str]] = {}
        for path in codebase.files.keys() - self._read:
            self._unread.setdefault(posixpath.basename(path), []).append(path)
        self.complete = codebase.is_whole and all(scan.run.status == "ok" for scan in self._scans)

    def to_remember(self, earlier: Sequence[Known] = ()) -> list[Known]:
        """Today's findings, and the earlier ones about which today's audit could say nothing."""
        gone = match(self._present(earlier), earlier, self._is_in_sight).gone
        unjudged = [each for each in gone if not self._would_have_seen(each)]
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
            fixed.setdefault((each.path, each.line, each.cwe or each.rule), each)
        notes = [note for scan in self._scans for note in scan.notes]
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
            silenced=sum(len(scan.silenced) for scan in self._scans),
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
        silenced = [each for scan in self._scans for each in scan.silenced]
        return [*self._reported, *silenced, *named.reported, *named.silenced]

    def _would_have_seen(self, known: Known) -> bool:
        ran = any(scan.run.name == known.agent and scan.run.status == "ok" for scan in self._scans)
        return ran and self._is_in_sight(known)

    def _is_in_sight(self, known: Known) -> bool:
        """A file that is excluded now, or does not parse, may still hold its fault, also in another folder."""
        if known.path in self._read:
            return True
        namesakes = self._unread.get(posixpath.basename(known.path), ())
        is_there = os.path.lexists(self._codebase.root / known.path)
        return not is_there and not any(known.quote in self._codebase.text(path) for path in namesakes)

    def _ranked(self, findings: list[Finding]) -> list[Finding]:
        """Gravest first. Then what a request runs comes before the rest, and scripts last. Then the surest."""
        paths = self._scope.paths if findings else []
        handlers: dict[str, list[tuple[int, int]]] = {}
        for endpoint in References(self._codebase, among=paths).endpoints(paths):
            span = endpoint.handler or endpoint.route
            handlers.setdefault(endpoint.handler_path, []).append((span.line, span.end))

        def urgency(each: Finding) -> tuple[int, bool, bool, float, str, int]:
            is_served = is_within(handlers, each.path, each.line)
            return (
                -SEVERITIES.index(each.severity),
                not is_served,
                is_script(each.path),
                -each.confidence,
                each.path,
                each.line,
            )

        return sorted(findings, key=urgency)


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
