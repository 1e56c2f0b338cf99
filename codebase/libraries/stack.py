"""The frameworks that a repository uses, read from its manifests."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel

from ..files.contents import Contents
from ..files.evidence import Evidence
from ..files.roles import role_of
from ..semantic.modules import Dependency, Manifests, dependencies
from .loading import headings

# By the pattern of a manifest's name.
_LANGUAGES = {
    **dict.fromkeys(("requirements*.txt", "pyproject.toml", "Pipfile", "setup.py", "setup.cfg"), "python"),
    "package.json": "javascript",
    "composer.json": "php",
    "go.mod": "go",
    "pubspec.yaml": "dart",
    "Cargo.toml": "rust",
    **dict.fromkeys(("pom.xml", "build.gradle", "build.gradle.kts"), "java"),
}
# The kinds of pack that say what a program is built on, the most telling first.
_TELLING = ("standard library", "web framework", "orm", "framework")
_MANIFEST_NAME = re.compile("|".join(map(fnmatch.translate, _LANGUAGES)))
_NUMBERED = re.compile(r"[\^~<>=! ]*v?\d")
_WORD = re.compile(r"[@\w./-]+")


class Framework(BaseModel):
    name: str
    # As the manifest gives it, which may be a range. Empty when it gives none.
    version: str
    evidence: Evidence


def manifests(codebase: Contents) -> list[str]:
    """Return the manifests, outermost first."""
    found = [path for path in codebase.files if _MANIFEST_NAME.match(posixpath.basename(path))]
    return sorted((path for path in found if role_of(path) in ("config", "source")), key=lambda p: (p.count("/"), p))


def frameworks(codebase: Contents) -> list[Framework]:
    found: dict[str, Framework] = {}
    for path in manifests(codebase):
        for framework in declared(codebase, path):
            if framework.name not in found or (framework.version and not found[framework.name].version):
                found[framework.name] = framework
    return list(found.values())


def declared(codebase: Contents, path: str) -> Iterator[Framework]:
    name = posixpath.basename(path)
    known = _by_package(next(own for pattern, own in _LANGUAGES.items() if fnmatch.fnmatchcase(name, pattern)))
    lines = codebase.lines(path)
    asked = dependencies(Manifests(codebase), path)
    if asked is None:
        # A broken manifest still shows which packages it names.
        asked = [Dependency(package) for package in known]
    order = list(known.values())
    ours = [dependency for dependency in dict.fromkeys(asked) if dependency.name.lower() in known]
    for dependency in sorted(ours, key=lambda dependency: order.index(known[dependency.name.lower()])):
        for line in lines_of(dependency, lines)[:1]:
            version = dependency.version.removeprefix("==").strip() if _NUMBERED.match(dependency.version) else ""
            yield Framework(
                name=known[dependency.name.lower()], version=version, evidence=codebase.evidence(path, line)
            )


@cache
def _by_package(language: str) -> dict[str, str]:
    packs = [pack for kind in _TELLING for pack in headings() if (pack.language, pack.kind) == (language, kind)]
    return {package.lower(): pack.name for pack in packs for package in pack.packages}


def lines_of(dependency: Dependency, lines: list[str]) -> list[int]:
    """Parsers keep no positions. Of the lines that name a package, take those that look most like its entry."""
    name, version = dependency.name.lower(), set(_WORD.findall(dependency.version.lower()))
    scores: dict[int, tuple[bool, bool]] = {}
    for number, line in enumerate(lines, start=1):
        if name in line.lower() and not line.lstrip().startswith(("#", "//", "<!--")):
            words = _WORD.findall(line.lower())
            # A TOML key may be dotted, as in `tokio.workspace` and `[dependencies.tokio]`.
            if name in words or any(name in word.split(".") for word in words[:1]):
                is_other_field = words[0] in ("name", "keywords", "description") or line.rstrip().endswith("[")
                scores[number] = version <= set(words), not is_other_field
    return [number for number, score in scores.items() if score == max(scores.values())]


def packages_asked(codebase: Contents, packages: list[str]) -> set[str]:
    """Those that a manifest asks for."""
    found: set[str] = set()
    if packages:
        for path in manifests(codebase):
            asked = dependencies(Manifests(codebase), path)
            if asked is None:
                asked = [
                    Dependency(package) for package in packages if lines_of(Dependency(package), codebase.lines(path))
                ]
            found |= {dependency.name.lower() for dependency in asked}
    return {package for package in packages if package.lower() in found}
