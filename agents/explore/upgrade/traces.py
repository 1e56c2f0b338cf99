"""Where a package is named other than by an import: settings, build files, templates and code that is not parsed."""

import re

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.package_names import EVERYDAY_WORDS, IN_PAGES, ecosystem_of, plain
from ....codebase.libraries.pins import Package
from ....codebase.search.usages import lines_with
from ..listing import Lines, by_file

_FOR_BOTS = re.compile(r"ignore$|dependabot|renovate|^\.(idea|vscode)/")
_NAMES_SEARCHED, _DEEPEST, _MOST_SETTINGS = 6, 3, 20


def configuration_files(names: list[str], codebase: Codebase) -> Lines:
    """The files that are named for it, such as `vite.config.ts` and `.eslintrc`, each with its first line of text."""
    stems = {plain(name) for name in names}
    found: Lines = {}
    for path in sorted(codebase.files, key=lambda path: (path.count("/"), path)):
        first = plain(re.split(r"[.]", path.rpartition("/")[2].lstrip("."))[0])
        is_named = first in stems or first.removesuffix("rc").removesuffix("config") in stems
        if is_named and layer_of(path) == "configuration" and path.count("/") <= _DEEPEST and "/workflows/" not in path:
            filled = [number for number, text in enumerate(codebase.lines(path), start=1) if text.strip()]
            found |= {path: filled[:1]} if filled else {}
    return found


def traces_of(packages: list[Package], names: list[str], codebase: Codebase) -> Lines:
    """Settings first. In parsed code a name counts only as a module's in a string, or as a qualified name's start."""
    names = list(dict.fromkeys(names))[:_NAMES_SEARCHED]
    telling = [name for name in names if plain(name) not in EVERYDAY_WORDS]
    spelled = "|".join(r"[-_./\\:]{0,2}".join(map(re.escape, words.parts(name))) for name in names)
    exact = "|".join(re.escape(name).replace("/", r"[/\\]+") for name in names)
    anywhere = re.compile(rf"(?i)(?<![a-z\d])(?:{spelled})(?![a-z\d])")
    end = "[\"'./]" if telling else "[./][a-z_]+[./]"
    as_module = re.compile(rf"""["'~](?:{exact}){end}|\\(?:{exact})\\""")
    ecosystems = {package.ecosystem for package in packages}
    found: list[tuple[str, int]] = []
    for path, line in lines_with(codebase, anywhere, [*names, *map(str.lower, names)]):
        text, family = codebase.lines(path)[line - 1], family_of(path)
        is_elsewhere = (ecosystem_of(path) or family) not in ("", *ecosystems) and "" not in ecosystems
        is_of_a_page = role_of(path) in ("template", "style") and IN_PAGES in ecosystems
        is_setting = layer_of(path) == "configuration" or is_of_a_page
        is_unparsed = role_of(path) == "source" and not family
        is_loose = telling and (is_setting or is_unparsed or "" in ecosystems)
        if not is_elsewhere and role_of(path) != "other" and "lock" not in path.rpartition("/")[2]:
            found += [(path, line)] if is_loose or as_module.search(text) else []
    lines = {path: own for path, own in by_file(found).items() if not _is_incidental(path, own)}
    return {path: lines[path] for path in sorted(lines, key=lambda p: (layer_of(p) != "configuration", -len(lines[p])))}


def _is_incidental(path: str, lines: list[int]) -> bool:
    """A list of files to ignore, a bot's settings, or a tool's report."""
    return _FOR_BOTS.search(path) is not None or (path.endswith(".json") and len(lines) > _MOST_SETTINGS)
