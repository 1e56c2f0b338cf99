"""Which of a repository's code no check reads."""

from collections import Counter
from collections.abc import Iterable

from ...codebase.codebase import Codebase
from ...codebase.files.families import unchecked_language, unparsed_language
from ...codebase.files.roles import role_of
from ...config.agents import AGENTS
from .results import AgentRun, Unread

# From this share of the code, a gap belongs in a report's first line.
_LARGE_SHARE = 0.2


def code_files(codebase: Codebase) -> list[str]:
    """The product's code in any language. A notebook with its outputs is often too large to be read at all."""
    paths = (*codebase.files, *(entry.path for entry in codebase.snapshot.skipped))
    return [
        path for path in paths if role_of(path) == "source" or (role_of(path) == "other" and unchecked_language(path))
    ]


def unread_among(paths: Iterable[str], runs: Iterable[AgentRun]) -> list[Unread]:
    """Commonest first. A language that is parsed is a gap only when faults were looked for."""
    is_check = any(AGENTS[run.name].looks_for for run in runs)
    counts = Counter(map(unchecked_language if is_check else unparsed_language, paths))
    return [Unread(language=language, files=count) for language, count in counts.most_common() if language]


def is_large(unread: list[Unread], total: int) -> bool:
    """`total` counts the files of code, read or not."""
    return bool(unread) and sum(gap.files for gap in unread) >= _LARGE_SHARE * total
