"""Where a repository keeps the migrations of its database, and what the next one is called."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from ..files import words
from ..files.contents import Contents
from ..files.families import family_of, unparsed_language
from ..files.roles import role_of

# The number is in the file's name or, as with Prisma, in its folder's.
_NUMBERED = re.compile(r"(?<![^/])[Vv]?(?P<number>\d+)(?P<rest>[^/]*)(?P<inner>/[^/]+)?$")
_SQL_FOLDER = re.compile(r"(^|/)(drizzle|migrat\w+|changelogs?)/.*\d.*\.sql$")
_DATE_OR_VERSION = re.compile(r"\d+\.\d|\d{8}|\d{4}[-_]\d\d[-_]")
_JOINT = re.compile(r"[-_]*")
# By what its migrations or their paths have, the command with which a tool writes the next one.
_GENERATORS = (
    ("from django.db", "python manage.py makemigrations --name {name}"),
    ("from alembic", "alembic revision --autogenerate -m {name}"),
    ("Illuminate\\Database", "php artisan make:migration {name}"),
    ("ActiveRecord::Migration", "bin/rails generate migration {name}"),
    ("prisma/", "npx prisma migrate dev --name {name}"),
    ("drizzle/", "npx drizzle-kit generate --name {name}"),
    ("knex.", "npx knex migrate:make {name}"),
)


class NextMigration(NamedTuple):
    latest: str
    # Empty when all migrations are entries of a list in one file.
    folder: str
    # Empty when the name holds a time, a version or a random id, or the change has no name.
    path: str
    command: str | None


def is_migration(path: str) -> bool:
    return role_of(path) == "migration" or (role_of(path) == "source" and _SQL_FOLDER.search(path) is not None)


def next_migration(near: str, name: str, codebase: Contents) -> NextMigration | None:
    """The one to write for a change to the file `near`."""
    series = _series(near, codebase)
    if not series:
        return None
    latest = _alembic_head(series, codebase) or max(series, key=_natural_order)
    slug, text = "_".join(words.parts(name)), f"{latest} {codebase.text(latest)}"
    command = next((command.format(name=slug or "NAME") for sign, command in _GENERATORS if sign in text), None)
    found, folder = _NUMBERED.search(latest), _folder(latest)
    if found is None or "down_revision" in text:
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


def _series(near: str, codebase: Contents) -> list[str]:
    """The migrations of the nearest folder. A package with no numbered files only runs them, or imports other data."""
    folders: defaultdict[str, list[str]] = defaultdict(list)
    for path in filter(is_migration, codebase.files):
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


def _alembic_head(series: list[str], codebase: Contents) -> str | None:
    """Alembic's files are in no order. Each names the one before it, and nobody names the last."""
    if "down_revision" not in codebase.text(series[0]):
        return None
    texts = {path: codebase.text(path) for path in series}
    parents = " ".join(found for text in texts.values() for found in re.findall(r"(?m)^down_revision\b.*", text))
    revisions = {path: re.search(r"(?m)^revision\b.*?=\s*['\"](\w+)", text) for path, text in texts.items()}
    return next((path for path, found in revisions.items() if found and found[1] not in parents), None)
