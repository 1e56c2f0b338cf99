"""Files that are alike by their names or their folders', such as all `**/views.py` or all in `**/Controllers/`."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...codebase.files.roles import stem_of
from .conventions import folders

# A name that this many files or folders share is a kind of file.
KIND_MEMBERS = 3
_SAYS_NOTHING = frozenset({"__init__", "index", "mod", "main", "src", "lib", "internal"})


class FileGroups:
    """A group is named by its folder or by a pattern of paths."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def kinds(self, path: str) -> list[str]:
        """The groups that a file belongs to by its name or its folder's."""
        return self._kinds.get(path, [])

    def groups(self, path: str) -> list[str]:
        """A file's kinds and its own folder."""
        return [*self.kinds(path), folders(path)[0]]

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The files of each group."""
        found: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            for group in self.groups(path):
                found[group].append(path)
        return dict(found)

    @cached_property
    def _kinds(self) -> dict[str, list[str]]:
        candidates = {path: dict(_candidate_kinds(path)) for path in self.paths}
        counts = Counter(kind for kind, _ in {pair for own in candidates.values() for pair in own.items()})
        return {path: [kind for kind in own if counts[kind] >= KIND_MEMBERS] for path, own in candidates.items()}


def file_ending(path: str) -> str:
    """The last word of a file's name as a pattern, such as `*Controller.php` or `*.service.ts`."""
    name, suffix = posixpath.splitext(posixpath.basename(path))
    last = re.search(r"(?<=[^\W_])([_.-][A-Za-z]+|(?<![A-Z])[A-Z][a-z]+)$", name)
    return f"*{last[0]}{suffix}" if last else ""


def _candidate_kinds(path: str) -> Iterator[tuple[str, str]]:
    """Each with the member that the file stands for, since all files of one folder say its name only once."""
    folder = posixpath.dirname(path)
    if stem_of(path) not in _SAYS_NOTHING:
        yield f"**/{posixpath.basename(path)}", path
    if folder and posixpath.basename(folder) not in _SAYS_NOTHING:
        yield f"**/{posixpath.basename(folder)}/", folder
    if ending := file_ending(path):
        yield f"**/{ending}", path
