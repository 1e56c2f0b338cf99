"""Where the parsed files of one family lie, and the matching of paths that stands in for a manifest."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from ...files.contents import Contents
from ...files.families import family_of
from ...syntax.reading import is_parsed


def folder_of(path: str) -> str:
    """The repository's root is the empty path."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(*parts: str) -> str:
    path = posixpath.normpath("/".join(part for part in parts if part))
    return "" if path == "." else path


def ancestors(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    found = [folder]
    while folder:
        found.append(folder := folder_of(folder))
    return found


def below(folder: str, path: str) -> str | None:
    """What is left of a path inside a folder. None if it lies elsewhere."""
    if not folder or path == folder:
        return path[len(folder) :]
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None


def is_relative(module: str) -> bool:
    return module.startswith(("./", "../")) or module in (".", "..")


def closest(importer: str, paths: Iterable[str]) -> str | None:
    """The path that shares the most folders with the importer, and of those the shallowest."""
    parts = folder_of(importer).split("/")

    def distance(path: str) -> tuple[int, int, str]:
        return -len(posixpath.commonprefix([parts, path.split("/")])), path.count("/"), path

    return min(paths, key=distance, default=None)


def tails(module: str) -> list[str]:
    """`a/b/c/d` gives `b/c/d` and `c/d`. A single name would match too much."""
    parts = module.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts) - 1)]


class Layout:
    def __init__(self, contents: Contents, family: str) -> None:
        self._contents, self._family = contents, family

    def __contains__(self, path: str) -> bool:
        return path in self._contents.files and family_of(path) == self._family and is_parsed(path)

    def first(self, candidates: Iterable[str]) -> list[str]:
        """The first candidate that exists, as a list of at most one."""
        return list(islice((path for path in candidates if path in self), 1))

    @cached_property
    def paths(self) -> list[str]:
        return sorted(path for path in self._contents.files if family_of(path) == self._family and is_parsed(path))

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        files: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            files[folder_of(path)].append(path)
        return dict(files)

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold a file at any depth."""
        return {ancestor for folder in self.by_folder for ancestor in ancestors(folder)}

    def roots(self, tail: str) -> list[str]:
        """The folders in which `tail` is a folder, or a file with or without its suffix."""
        places = self._by_name.get(name_of(tail), ())
        return sorted(place[: -len(tail)].rstrip("/") for place in places if f"/{place}".endswith(f"/{tail}"))

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        places: defaultdict[str, set[str]] = defaultdict(set)
        stems = (path.rpartition(".")[0].removesuffix(".d") for path in self.paths)
        for place in (*self.paths, *stems, *self.folders):
            places[name_of(place)].add(place)
        return places
