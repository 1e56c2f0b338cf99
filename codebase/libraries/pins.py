"""The packages that the manifests ask for, and which of them a text names."""

import re
from typing import NamedTuple

from ..files.contents import Contents
from ..files.evidence import Evidence
from ..semantic.modules.dependencies import dependencies
from ..semantic.modules.manifests import Manifests
from .stack import line_of, manifests

_PACKAGE_WORD = re.compile(r"@?\w[\w./-]*\w")
_MAJOR_VERSION = re.compile(r"/v\d+$")


class Pin(NamedTuple):
    name: str
    # As the manifest gives it, which may be a range or nothing.
    version: str
    evidence: Evidence


def named_pins(text: str, codebase: Contents) -> list[Pin]:
    """The pins of the packages that a text names, in the text's order."""
    said = [_plain(word) for word in _PACKAGE_WORD.findall(text)]
    found: list[tuple[int, Pin]] = []
    for path in manifests(codebase):
        for dependency in dict.fromkeys(dependencies(Manifests(codebase), path) or ()):
            positions = [said.index(spelling) for spelling in _spellings(dependency.name) if spelling in said]
            if positions and (line := line_of(dependency, codebase.lines(path))):
                found.append((min(positions), Pin(*dependency, codebase.evidence(path, line))))
    return [pin for _, pin in sorted(found, key=lambda pair: pair[0])]


def _spellings(package: str) -> set[str]:
    """People leave out a package's scope, vendor or host."""
    name = _MAJOR_VERSION.sub("", package)
    return {_plain(name), _plain(name.rpartition("/")[2])}


def _plain(name: str) -> str:
    return re.sub(r"[-_.@]", "", name.lower())
