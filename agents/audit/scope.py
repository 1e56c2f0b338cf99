"""Which files an audit reads."""

from collections import Counter
from dataclasses import dataclass

from ...cache.snapshot import BINARY
from ...cache.working_tree import NOT_CHECKED_OUT, SPARSE
from ...codebase.codebase import Codebase
from ...codebase.syntax.extract import FACTS
from ...config.patterns import matches
from ...config.settings import AuditSettings
from ...config.wording import code, listed
from ..core.left_out import GENERATED, is_copied_script, reason_to_leave
from ..registry import AUDITORS

_REMEDIES = {
    SPARSE: "`git sparse-checkout disable` brings all files back.",
    NOT_CHECKED_OUT: "`git submodule update --init --recursive` fetches submodules.",
    BINARY: "If it is code, save it as UTF-8.",
}


@dataclass(frozen=True)
class Scope:
    paths: list[str]
    reused: int
    left_out: dict[str, int]
    # Left out because their text, and not their path, shows them to be generated.
    generated: list[str]
    settings: AuditSettings

    def is_also_read(self, path: str, agent: str, codebase: Codebase) -> bool:
        """Whether an agent looks for faults in a file that is left out as source, such as a test or a template."""
        exists = path in codebase.files or path in codebase.withheld
        is_left_out = reason_to_leave(path, self.settings) is not None
        if not exists or not is_left_out or agent not in AUDITORS or matches(self.settings.exclude, path):
            return False
        return AUDITORS[agent].also_reads(path, codebase, self.settings)


def read_scope(codebase: Codebase, settings: AuditSettings, use_cache: bool) -> Scope:
    """Parse what has to be parsed. After this the agents read no file, except to quote it."""
    reasons = {path: reason_to_leave(path, settings) for path in codebase.files}
    candidates = [path for path, reason in reasons.items() if reason is None]
    judged = {path for path in candidates if not matches(settings.include, path)}
    copied = {path for path in judged if is_copied_script(codebase, path)}
    analyses = dict.fromkeys([FACTS, *(analysis for auditor in AUDITORS.values() for analysis in auditor.analyses)])
    own = [path for path in candidates if path not in copied]
    reused = codebase.prepare(own, tuple(analyses), use_cache=use_cache, keep_trees=True)
    generated = [path for path in candidates if path in copied or (path in judged and codebase.facts(path).generated)]
    reasons |= dict.fromkeys(generated, GENERATED)
    paths = [path for path in candidates if reasons[path] is None]
    left_out = dict(Counter(filter(None, reasons.values())).most_common())
    return Scope(paths, len(reused.intersection(paths)), left_out, generated, settings)


def unread_notes(codebase: Codebase, settings: AuditSettings) -> list[str]:
    """Name the code that a reader would expect an audit to have seen."""
    notes: list[str] = []
    for reason, remedy in _REMEDIES.items():
        paths = [
            entry.path
            for entry in codebase.snapshot.skipped
            if entry.reason == reason
            and not matches(settings.exclude, entry.path)
            and (reason != BINARY or reason_to_leave(entry.path, settings) is None)
        ]
        if paths:
            notes.append(f"Not read, so nothing there counts as fixed: {listed(map(code, paths))} ({reason}). {remedy}")
    return notes
