"""Putting an audit together: what is new, what remains, what is fixed, and what to remember for next time."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from ...cache.snapshot import Skipped
from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script, role_of
from ...codebase.search.unmatched import unmatched_entries
from ...codebase.web.application import Applications
from ...config.settings import SEVERITIES, Severity
from ...config.wording import code, counted, listed
from ..core.findings import fault_of, folded, merged
from ..core.identity import identified
from ..core.owasp import SECRETS
from ..core.results import Finding
from ..rules import RULES, tool_of
from .coverage import coverage_of
from .gaps import PartlyRead
from .imported.importing import Imports
from .matching import match
from .results import Audit, Comparison, Coverage, Gate, Known
from .scanning import Scan
from .scope import Scope, unread_notes


@dataclass(frozen=True)
class Earlier:
    """Findings to compare with."""

    comparison: Comparison
    known: list[Known]


class Tally:
    """All that the agents found, and which files they read: a known finding is fixed only if its agent looked."""

    def __init__(self, codebase: Codebase, scope: Scope, scans: Iterable[Scan], imports: Imports | None = None) -> None:
        self._codebase, self._scope, self._scans = codebase, scope, list(scans)
        self._imports = imports = imports or Imports()
        self._doubtful = [finding for scan in self._scans for finding in scan.doubtful]
        self._silenced = [finding for source in (*self._scans, imports) for finding in source.silenced]
        reported = [finding for source in (*self._scans, imports) for finding in source.reported]
        secrets = [finding for finding in (*reported, *self._doubtful, *self._silenced) if finding.cwe in SECRETS]
        # No excerpt may come from these, since a value may span many lines.
        self.secretive = {secret.path for secret in secrets}
        self._reported = _without_values(reported, secrets)
        self._gave_up = [limit for scan in self._scans for limit in scan.gave_up]
        self._read = {path for path in scope.paths if codebase.facts(path).parsed}
        self._partly_read = {
            path: PartlyRead(codebase.facts(path), codebase.lines(path)) for path in set(scope.paths) - self._read
        }
        self._unread: dict[str, list[str]] = {}
        for path in (codebase.files.keys() | codebase.snapshot.unread) - self._read:
            self._unread.setdefault(posixpath.basename(path), []).append(path)
        all_ran = all(scan.run.status == "ok" for scan in self._scans) and not any(run.error for run in imports.runs)
        self.complete = codebase.is_whole and all_ran

    def to_remember(self, earlier: Sequence[Known] = ()) -> list[Known]:
        """Today's findings, and the earlier ones about which today's audit could say nothing."""
        earlier = [known for known in earlier if not (known.rule in RULES and RULES[known.rule].retired)]
        present, doubtful = self._present(earlier), {finding.id for finding in self._doubtful}
        pairs, gone = match(present, earlier, self._is_in_sight)
        unjudged = [known for known in gone if not (self.complete and self._would_have_seen(known))]
        unjudged += [known for position, known in pairs.items() if present[position].id in doubtful]
        return sorted(
            [*map(Known.of, self._reported), *unjudged], key=lambda known: (known.path, known.line, known.rule)
        )

    def audit(self, earlier: Sequence[Earlier] = (), fail_on: Severity | None = None) -> Audit:
        """A finding is new when none of `earlier` knows it. What is fixed is judged against the last of them."""
        codebase, scope = self._codebase, self._scope
        present = self._present([known for before in earlier for known in before.known])
        matches = [match(present, before.known, self._is_in_sight) for before in earlier]
        pairs = ((present[position], known) for matched in matches for position, known in matched.pairs.items())
        # A known finding counts as new if it has moved to another file and has a higher severity there.
        old = {now.id for now, then in pairs if now.path == then.path or not _is_graver(now.severity, then.severity)}
        ranked = self._ranked(merged(self._reported))
        new = folded(finding for finding in ranked if finding.id not in old)
        gone = matches[-1].gone if matches and self.complete else []
        fixed: dict[tuple[str, int, int | str], Known] = {}
        # Duplicates are remembered one by one, since a later audit may run only one of their agents.
        for known in sorted(filter(self._would_have_seen, gone), key=lambda known: -SEVERITIES.index(known.severity)):
            fixed.setdefault(fault_of(known.path, known.line, known.rule, known.cwe), known)
        notes = [note for source in (*self._scans, self._imports) for note in source.notes] + codebase.modules.notes
        notes += unread_notes(codebase, scope.settings) + unmatched_entries(codebase, scope.paths)
        if codebase.changed:
            notes.append(f"{listed(map(code, sorted(codebase.changed)))} changed during the run. Run it again.")
        failing = [finding for finding in new if fail_on and not _is_graver(fail_on, finding.severity)]
        result = Audit(
            repository=codebase.root.name,
            branch=codebase.snapshot.branch,
            commit=codebase.snapshot.commit,
            at=datetime.now(UTC),
            complete=self.complete,
            agents=[scan.run for scan in self._scans],
            findings=new,
            remaining=folded(finding for finding in ranked if finding.id in old),
            fixed=list(fixed.values()),
            compared=earlier[-1].comparison if earlier else None,
            gate=Gate(fail_on=fail_on, failing=len(failing)) if fail_on else None,
            silenced=len(self._silenced),
            low_confidence=len(folded(merged([*ranked, *self._doubtful]))) - len(folded(ranked)),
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
            coverage=coverage_of(codebase, scope, [scan.run for scan in self._scans]),
            notes=notes,
        )
        return result.model_copy(update={"summary": _summary(result)})

    def _present(self, earlier: Sequence[Known]) -> list[Finding]:
        """Every finding in today's code, shown or not. Dormant ones are included only if `earlier` may hold them."""
        clues = {(known.rule, clue) for known in earlier for clue in (known.path, known.quote)}
        dormant = (finding for scan in self._scans for finding in scan.dormant)
        named = identified(
            (
                finding
                for finding in dormant
                if (finding.rule, finding.path) in clues or (finding.rule, finding.quote) in clues
            ),
            self._codebase,
        )
        return [*self._reported, *self._silenced, *self._doubtful, *named.reported, *named.silenced]

    def _would_have_seen(self, known: Known) -> bool:
        if tool_of(known.rule):
            return self._is_in_sight(known)
        own = (scan for scan in self._scans if scan.run.name == known.agent and scan.run.status == "ok")
        ran = any(known.rule not in scan.skipped_rules and known.path not in scan.skipped_paths for scan in own)
        # If its data passed through a file that was not read this time, the flow may still be there.
        is_traceable = all(self._is_read(path, known) or not self._is_there(path) for path in known.through)
        is_blind = self._gave_up_on(known) or self._may_rest_on_absent_code(known)
        return ran and is_traceable and self._is_in_sight(known) and not is_blind

    def _may_rest_on_absent_code(self, known: Known) -> bool:
        """Its line stands, and a sparse checkout may lack the route, the type or the sibling that made it a fault."""
        return family_of(known.path) in self._absent_families and known.quote in self._codebase.text(known.path)

    @cached_property
    def _absent_families(self) -> set[str]:
        snapshot = self._codebase.snapshot
        absent = (path for path in snapshot.unread if snapshot.is_absent(path) and role_of(path) == "source")
        return {family for path in absent if (family := family_of(path))}

    def _gave_up_on(self, known: Known) -> bool:
        own = (limit for limit in self._gave_up if limit.agent == known.agent)
        places = (at for limit in own for at in limit.evidence if at.path == known.path)
        symbols = (self._codebase.facts(at.path).symbol_at(at.line) for at in places)
        return any(symbol and symbol.qualified == known.symbol for symbol in symbols)

    def _is_read(self, path: str, known: Known) -> bool:
        if path == known.path and path in self._partly_read:
            return not self._partly_read[path].may_hide(known)
        return path in self._read or self._scope.is_also_read(path, known.agent, self._codebase)

    def _is_there(self, path: str) -> bool:
        return os.path.lexists(self._codebase.root / path) or self._codebase.snapshot.is_absent(path)

    def _is_in_sight(self, known: Known) -> bool:
        """Whether its file was read or is gone. An unread file of the same name and line may be that file, moved."""
        if tool_of(known.rule):
            return self._imports.could_report(known) and not self._codebase.snapshot.is_absent(known.path)
        if self._is_read(known.path, known):
            return True
        unread = self._unread.get(posixpath.basename(known.path), ())
        namesakes = (path for path in unread if not self._is_read(path, known))
        return not self._is_there(known.path) and not any(
            self._codebase.may_hold(path, known.quote) for path in namesakes
        )

    def _ranked(self, findings: list[Finding]) -> list[Finding]:
        """Gravest first. Then by who can reach it, with what no request runs and scripts last. Then the surest."""
        applications = Applications(self._codebase, self._scope.paths)

        def urgency(finding: Finding) -> tuple[int, int, bool, bool, float, str, int]:
            is_served = bool(finding.reach or applications.handlers_at(finding.path, finding.line))
            return (
                -SEVERITIES.index(finding.severity),
                finding.remoteness,
                not is_served,
                is_script(finding.path) or (not finding.sources and role_of(finding.path) == "test"),
                -finding.confidence,
                finding.path,
                finding.line,
            )

        return sorted(findings, key=urgency)


def _without_values(findings: list[Finding], secrets: list[Finding]) -> list[Finding]:
    """A secret's finding has its quote cut before the value. Any other that cites the line is cut there too."""
    cuts = {
        (secret.path, secret.line): secret.evidence
        for secret in sorted(secrets, key=lambda finding: -len(finding.quote))
    }

    def cut(finding: Finding) -> Finding:
        quote = cuts.get((finding.path, finding.line), finding).quote
        return finding.model_copy(
            update={"quote": quote, "trace": [cuts.get((at.path, at.line), at) for at in finding.trace]}
        )

    return list(map(cut, findings)) if cuts else findings


def _is_graver(one: Severity, other: Severity) -> bool:
    return SEVERITIES.index(one) > SEVERITIES.index(other)


def _summary(audit: Audit) -> str:
    counts = Counter(finding.severity for finding in audit.findings)
    by_severity = ", ".join(f"{counts[severity]:,} {severity}" for severity in reversed(SEVERITIES) if counts[severity])
    kind = "new finding" if audit.compared else "finding"
    found = f"{counted(len(audit.findings), kind)} ({by_severity})" if audit.findings else f"No {kind}s"
    if audit.compared is None:
        text = f"{found} in {counted(audit.files.analysed, 'file')}."
    else:
        fixed = f"{len(audit.fixed):,} fixed, " if audit.complete else ""
        text = f"{found} since {audit.compared.against}; {fixed}{len(audit.remaining):,} remaining."
    if audit.coverage.has_large_gap:
        text += f" {audit.coverage.in_words}"
    return text if audit.complete else f"Incomplete. {text}"
