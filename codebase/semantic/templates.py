"""Which template a name means."""

import posixpath
from collections import defaultdict
from functools import cached_property

from ..syntax.parsed import ParsedFiles


class TemplateNames:
    def __init__(self, codebase: ParsedFiles) -> None:
        self._codebase = codebase

    def named(self, name: str, near: str) -> str | None:
        """Of several with that name, the one nearest to the file that uses it."""
        return nearest(self._names.get(name.rpartition("::")[2].lstrip("./"), []), near)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """Frameworks know one as `books/show.html`, `books/show` or `books.show`."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._codebase.paths("template"):
            for tail in tails(path):
                folder, name = posixpath.split(tail)
                bare = posixpath.join(folder, name.partition(".")[0])
                for spelling in {tail, bare, bare.replace("/", ".")}:
                    names[spelling].append(path)
        return names


def nearest(paths: list[str], near: str) -> str | None:
    return max(paths, key=lambda path: (len(posixpath.commonprefix([path, near])), -len(path)), default=None)


def tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
