"""Which imported findings stood at an earlier commit. No scanner ran there, so their lines have to tell."""

import os
from collections import Counter, defaultdict
from difflib import SequenceMatcher

from ....cache import git
from ....codebase.codebase import Codebase
from ....codebase.files.secrets import masked
from ....config.text import decode
from ...core.results import Finding
from ..results import Known
from .importing import Imports
from .packages import lines_naming
from .placing import lines_of


def standing_at(commit: str, imports: Imports, codebase: Codebase) -> list[Known]:
    """Those whose line the commit has too, or whose package it has in the same version.

    A package that its manifest does not name stood there if the whole manifest did. Of an image nothing is known.
    """
    by_path: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in imports.reported:
        by_path[finding.path].append(finding)
    known: list[Known] = []
    texts = {path: lines for path in by_path if (lines := lines_of(codebase, path))}
    for path, then in _texts_at(commit, set(texts), codebase).items():
        now = texts[path]
        known += [Known.of(finding) for finding in by_path[path] if finding.id in imports.unnamed and now == then]
        named = [finding for finding in by_path[path] if finding.id not in imports.unnamed]
        packages = {finding.id: imports.packages[finding.id] for finding in named if finding.id in imports.packages}
        # A manifest may give a range or a variable for the version. Then its line is all there is to go by.
        kept = {
            package: any(lines_naming(package, then).values())
            for package in set(packages.values())
            if any(lines_naming(package, now).values())
        }
        rest = {finding.line for finding in named if packages.get(finding.id) not in kept}
        unchanged = _unchanged(rest, now, then)
        known += [
            Known.of(finding)
            for finding in named
            if (kept[packages[finding.id]] if packages.get(finding.id) in kept else finding.line in unchanged)
        ]
    return known


def _texts_at(commit: str, paths: set[str], codebase: Codebase) -> dict[str, list[str]]:
    """By today's path, and masked as today's are."""
    # Comparing with the files on disk, and not the index, would run the repository's filters.
    options = ("--cached", "--relative", "--name-status", "--find-renames", "--diff-filter=R", "-z")
    renames = git.run(codebase.root, "diff", *options, commit, "--")[1].split("\0")
    earlier = dict(zip(renames[2::3], renames[1::3], strict=False))
    names = {path: earlier.get(path, path) for path in paths}
    contents = dict(git.files_at(codebase.root, commit, set(names.values()).__contains__))
    for path in paths - codebase.files.keys():
        contents[names[path]] = os.fsencode(git.run(codebase.root, "cat-file", "blob", f"{commit}:./{names[path]}")[1])
    texts = {path: decode(contents[name]) or "" for path, name in names.items() if name in contents}
    return {path: masked(text, path).text.split("\n") for path, text in texts.items()}


def _unchanged(numbers: set[int], now: list[str], then: list[str]) -> set[int]:
    """A line that was moved or indented is unchanged. Of a line that was copied, only the original is."""
    now, then = [line.strip() for line in now], [line.strip() for line in then]
    counts_now, counts_then = Counter(now), Counter(then)
    found = {number for number in numbers if counts_then[now[number - 1]]}
    copied = {number for number in found if counts_now[now[number - 1]] > counts_then[now[number - 1]]}
    blocks = SequenceMatcher(None, then, now).get_matching_blocks() if copied else []
    return found - {number for number in copied if not any(start < number <= start + size for _, start, size in blocks)}
