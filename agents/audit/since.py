"""The findings that a repository had where the current branch left another."""

import tempfile
from pathlib import Path

from ...cache import git
from ...cache.keys import content_hash
from ...cache.snapshot import Snapshot
from ...codebase.codebase import Codebase
from ...config.errors import HybridflowError
from ...config.patterns import matches
from ...config.settings import Settings
from ...config.templates import AgentName
from .results import Known
from .scanning import scan
from .scope import is_styled_test, read_scope, reason_to_leave


def findings_at(
    commit: str, codebase: Codebase, settings: Settings, agents: list[AgentName], use_cache: bool
) -> list[Known]:
    """Audit a commit with today's rules and settings. Only the files that differ from today's have to be parsed."""

    def is_wanted(path: str) -> bool:
        is_styled = "pattern" in agents and is_styled_test(path, settings.audit)
        return (is_styled or reason_to_leave(path, settings.audit) is None) and not matches(settings.exclude, path)

    with tempfile.TemporaryDirectory(prefix="hybridflow-") as scratch:
        root, files = Path(scratch), dict[str, str]()
        for path, content in git.files_at(codebase.root, commit, is_wanted):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
            files[path] = content_hash(content)
        then = codebase.at(Snapshot(root, None, commit, dict(sorted(files.items())), []))
        paths = read_scope(then, settings.audit, use_cache).paths
        scans = [scan(agent, then, paths, settings.audit) for agent in agents]
    if not then.is_whole:
        raise HybridflowError(f"The files of {commit[:10]} could not be read back. Check the temporary folder.")
    return [Known.of(finding) for each in scans for finding in each.reported]
