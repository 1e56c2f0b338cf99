"""Where a repository keeps the migrations of its database, and what the next one is called."""

import posixpath
import re
import shlex
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ..files import words
from ..files.contents import Contents
from ..files.families import family_of, unparsed_language
from ..files.roles import role_of
from .format.migrations import Migrations, Revisions
from .format.texts import expanded
from .selection import Selection

# The number is in the file's name or in its folder's.
_NUMBERED = re.compile(r"(?<![^/])[Vv]?(?P<number>\d+)(?P<rest>[^/]*)(?P<inner>/[^/]+)?$")
_DATE_OR_VERSION = re.compile(r"\d+\.\d|\d{8}|\d{4}[-_]\d\d[-_]")
_JOINT = re.compile(r"[-_]*")


class NextMigration(NamedTuple):
    latest: str
    # Empty when all migrations are entries of a list in one file.
    folder: str
    # Empty when the name holds a time, a version or a random id, or the change has no name.
    path: str
    command: str | None


def is_migration(path: str, libraries: Selection) -> bool:
    is_sql = role_of(path) == "source" and path.endswith(".sql")
    return role_of(path) == "migration" or (is_sql and _numbered_sql(libraries).search(path) is not None)


@lru_cache(maxsize=10)
def _numbered_sql(libraries: Selection) -> re.Pattern[str]:
    named = (re.escape(folder) for tool in _tools(libraries) for folder in expanded(tool.folders))
    folders = "|".join([r"migrat\w+", "changelogs?", *named])
    return re.compile(rf"(^|/)({folders})/.*\d.*\.sql$")


def _tools(libraries: Selection) -> list[Migrations]:
    return [pack.migrations for pack in libraries.all()]


def next_migration(near: str, name: str, codebase: Contents, libraries: Selection) -> NextMigration | None:
    """The one to write for a change to the file `near`."""
    series, tools = _series(near, codebase, libraries), _tools(libraries)
    if not series:
        return None
    chains = (tool.revisions for tool in tools if tool.revisions)
    chain = next((chain for chain in chains if chain.previous in codebase.text(series[0])), None)
    latest = (chain and _head(series, chain, codebase)) or max(series, key=_natural_order)
    slug, text = "_".join(words.parts(name)), f"{latest} {codebase.text(latest)}"
    commands = (tool.command for tool in tools if tool.command and any(sign in text for sign in expanded(tool.signs)))
    command = next((shlex.join(own.replace("{name}", slug or "NAME").split()) for own in commands), None)
    found, folder = _NUMBERED.search(latest), _folder(latest)
    if found is None or chain:
        return NextMigration(latest, folder if len(series) > 1 or command else "", "", command)
    is_bare = found["rest"] == posixpath.splitext(latest)[1]
    if not (slug or is_bare) or _DATE_OR_VERSION.match(latest, found.start("number")):
        return NextMigration(latest, folder, "", command)
    number = str(int(found["number"]) + 1).zfill(len(found["number"]))
    described = "" if is_bare else ("".join(_JOINT.findall(found["rest"])[:1]) or "_") + slug
    ending = found["inner"] or "".join(found["rest"].partition(".")[1:])
    return NextMigration(latest, folder, f"{latest[: found.start('number')]}{number}{described}{ending}", command)


def register_of(found: NextMigration, codebase: Contents) -> str | None:
    """The file beside them that lists the migrations, where they are not found by their names."""
    beside = (path for path in codebase.files if path.startswith(f"{found.folder}/migrations."))
    return next((path for path in beside if path != found.latest), None)


def _series(near: str, codebase: Contents, libraries: Selection) -> list[str]:
    """The migrations of the nearest folder. A package with no numbered files only runs them, or imports other data."""
    folders: defaultdict[str, list[str]] = defaultdict(list)
    for path in (path for path in codebase.files if is_migration(path, libraries)):
        is_code = family_of(path) or unparsed_language(path) or path.endswith(".sql")
        is_one = (
            _NUMBERED.search(path) or "/versions/" in f"/{path}" or posixpath.basename(path).startswith("migrations.")
        )
        if is_code and is_one and not path.endswith("__init__.py"):
            folders[_folder(path)].append(path)

    def nearness(folder: str) -> tuple[bool, int, int]:
        shared = posixpath.commonpath([posixpath.dirname(near), folder])
        return any(map(_NUMBERED.search, folders[folder])), len(shared), len(folders[folder])

    return folders[max(sorted(folders), key=nearness)] if folders else []


def _folder(path: str) -> str:
    found = _NUMBERED.search(path)
    return path[: found.start()].rstrip("/") if found else posixpath.dirname(path)


def _natural_order(path: str) -> tuple[bool, list[str]]:
    found = _NUMBERED.search(path)
    return found is not None, [part.zfill(20) for part in re.split(r"(\d+)", found[0] if found else path)]


def _head(series: list[str], names: Revisions, codebase: Contents) -> str | None:
    """Of files that are in no order, each names the one before it, and nobody names the last."""
    texts, own, previous = (
        {path: codebase.text(path) for path in series},
        re.escape(names.own),
        re.escape(names.previous),
    )
    parents = " ".join(found for text in texts.values() for found in re.findall(rf"(?m)^{previous}\b.*", text))
    revisions = {path: re.search(rf"(?m)^{own}\b.*?=\s*['\"](\w+)", text) for path, text in texts.items()}
    return next((path for path, found in revisions.items() if found and found[1] not in parents), None)
