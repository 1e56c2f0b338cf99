"""The frameworks that a repository uses, read from its manifests, and the command that runs its tests."""

import fnmatch
import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel

from ..files.contents import Contents
from ..files.evidence import Evidence
from ..files.families import family_of
from ..files.roles import role_of
from ..semantic.modules import Dependency, Manifests, dependencies
from .loading import headings

_CYPRESS = re.compile(r"(^|/)cypress/|\.cy\.\w+$")
_BROWSER = "@playwright/test"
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


def test_command(codebase: Contents, tests: list[str], like: str) -> str | None:
    """Return the shell command that runs some test files, which are run as the existing test `like` is."""

    def nearest(*names: str) -> str | None:
        folders = [like[: at + 1] for at, character in enumerate(like) if character == "/"]
        return next((f + n for f in [*reversed(folders), ""] for n in names if f + n in codebase.files), None)

    def within(manifest: str | None, *command: str, arguments: list[str] | None = None) -> str:
        folder = posixpath.dirname(manifest or "")
        local = [posixpath.relpath(test, folder or ".") for test in tests if test.startswith(folder)]
        prefix = f"cd {shlex.quote(folder)} && " if folder else ""
        return prefix + shlex.join([*command, *(local if arguments is None else arguments)])

    uses = {framework.name for framework in frameworks(codebase)}
    text = codebase.text(like)
    has_playwright = nearest("playwright.config.ts", "playwright.config.js") is not None

    def is_for_playwright(test: str) -> bool:
        """Such a test may take all that it needs from the project's own fixtures."""
        return _BROWSER in codebase.text(test) or (has_playwright and "/e2e/" in f"/{test}")

    # One command has one runner, and browser tests have their own.
    tests = [test for test in tests if test not in codebase.files or is_for_playwright(test) == is_for_playwright(like)]
    tests = [test for test in tests if bool(_CYPRESS.search(test)) == bool(_CYPRESS.search(like))]
    match family_of(like):
        case "python" if (script := nearest("manage.py", "runtests.py")) and "pytest" not in uses:
            folder, name = posixpath.split(script)
            modules = [posixpath.relpath(test, folder or ".").removesuffix(".py").replace("/", ".") for test in tests]
            command = [name, "test"] if name == "manage.py" else [name]
            return within(script, "python", *command, arguments=modules)
        case "python" if (
            "pytest" in uses or nearest("pytest.ini", "conftest.py") or re.search(r"^def test_", text, re.M)
        ):
            return within(nearest("pyproject.toml", "pytest.ini"), "pytest")
        case "python" if "import unittest" in text:
            return within(None, "python", "-m", "unittest")
        case "go":
            module = nearest("go.mod")
            packages = {
                "./" + posixpath.relpath(posixpath.dirname(t) or ".", posixpath.dirname(module or "") or ".")
                for t in tests
            }
            return within(module, "go", "test", arguments=sorted(packages))
        case "php" if "PHPUnit" in uses:
            return within(nearest("composer.json"), "vendor/bin/phpunit")
        case "dart":
            return within(nearest("pubspec.yaml"), "flutter" if "Flutter" in uses else "dart", "test")
        case "rust":
            return within(nearest("Cargo.toml"), "cargo", "test", arguments=[])
        case "java" if project := nearest("pom.xml"):
            return within(
                project, "mvn", "test", arguments=["-Dtest=" + ",".join(posixpath.basename(t)[:-5] for t in tests)]
            )
        case "javascript" if _CYPRESS.search(like):
            manifest = nearest("package.json")
            specs = (posixpath.relpath(test, posixpath.dirname(manifest or "") or ".") for test in tests)
            return within(manifest, "npx", "cypress", "run", "--spec", arguments=[",".join(specs)])
        case "javascript":
            runners = (
                ("node:test" in text, ("node", "--test")),
                (is_for_playwright(like), ("npx", "playwright", "test")),
                ("Vitest" in uses, ("npx", "vitest", "run")),
                ("Jest" in uses, ("npx", "jest")),
                ("Mocha" in uses, ("npx", "mocha")),
            )
            return next((within(nearest("package.json"), *command) for fits, command in runners if fits), None)
        case _:
            return None
