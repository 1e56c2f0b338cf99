"""The findings that a repository had where the current branch left another."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from ...cache import git
from ...cache.keys import content_hash
from ...cache.snapshot import WITHHELD, Skipped, Snapshot, is_withheld
from ...codebase.codebase import Codebase
from ...codebase.semantic.modules import may_be_manifest
from ...config.agents import AgentName
from ...config.errors import HybridflowError
from ...config.patterns import matches
from ...config.settings import Settings
from ..core.left_out import reason_to_leave
from ..registry import AUDITORS
from .results import Known
from .scanning import scan
from .scope import read_scope


def findings_at(
    commit: str,
    codebase: Codebase,
    settings: Settings,
    agents: list[AgentName],
    use_cache: bool,
    cited: Collection[str] = (),
) -> list[Known]:
    """Audit a commit with today's rules and settings. Only the files that differ from today's have to be parsed.

    `cited` are the files that today's findings point at, which are wanted whatever their kind.
    """

    def is_wanted(path: str) -> bool:
        is_read = (
            path in cited
            or may_be_manifest(path)
            or reason_to_leave(path, settings.audit) is None
            or any(AUDITORS[agent].also_reads(path, codebase, settings.audit) for agent in agents)
        )
        return is_read and not matches(settings.exclude, path) and not codebase.snapshot.is_absent(path)

    with tempfile.TemporaryDirectory(prefix="hybridflow-") as scratch:
        root, files = Path(scratch), dict[str, str]()
        for path, content in git.files_at(codebase.root, commit, is_wanted):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
            files[path] = content_hash(content)
        withheld = [Skipped(path=path, reason=WITHHELD) for path in files if is_withheld(path)]
        kept = {path: digest for path, digest in sorted(files.items()) if not is_withheld(path)}
        then = codebase.at(Snapshot(root, None, commit, kept, withheld))
        paths = read_scope(then, settings.audit, use_cache).paths
        scans = [scan(agent, then, paths, settings.audit) for agent in agents]
    if not then.is_whole:
        raise HybridflowError(f"The files of {commit[:10]} could not be read back. Check the temporary folder.")
    return [Known.of(finding) for result in scans for finding in result.reported]
