"""Which folders of a repository are plugins for its coding assistant, and which files are their agents."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from .documents import Table, read_table, table_at
from .errors import InputError

_MANIFEST, _MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
# A plugin needs no manifest. Then a marketplace lists it, it lies in `plugins/`, or it has one of these too.
_OTHER_PARTS = ("commands/*.md", "skills/*/SKILL.md", "hooks/hooks.json")
# Documentation and other assistants' folders have the same layout.
_LOOK_ALIKE = re.compile(r"(^|/)(docs?|documentation|\.(?!claude/)[^/]+)(/|$)")


class _Plugin(NamedTuple):
    name: str
    # Files and folders.
    agents: list[Path]


def shows_a_plugin(path: str) -> bool:
    """Whether a file can decide that a folder is a plugin."""
    return path.endswith((".md", ".json")) and any(map(Path(path).match, (_MANIFEST, _MARKETPLACE, *_OTHER_PARTS)))


class Plugins:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._at, self._listed = cache(self._plugin_at), cache(self._listed_by)

    def scope_of(self, file: str | Path) -> str | None:
        """For a plugin's agent, what stands before its name: `billing`, or in a subfolder, `billing:review`."""
        path = self._root / file
        for plugin in filter(None, map(self._at, self._folders_around(path))):
            for place in filter(path.is_relative_to, plugin.agents):
                return ":".join([plugin.name, *path.relative_to(place).parts[:-1]])
        return None

    def _folders_around(self, path: Path) -> list[Path]:
        return [folder for folder in path.parents if folder.is_relative_to(self._root)]

    def _plugin_at(self, folder: Path) -> _Plugin | None:
        listings = (self._listed(around).get(folder) for around in (folder, *self._folders_around(folder)))
        listing = next(filter(None, listings), Table())
        if not (listing or os.path.lexists(folder / _MANIFEST) or self._is_laid_out_as_one(folder)):
            return None
        given = listing | self._table(folder / _MANIFEST)
        name, agents = given.get("name"), _as_list(given.get("agents", "agents"))
        places = [_inside(folder, place) for place in agents if isinstance(place, str)]
        return _Plugin(name if name and isinstance(name, str) else folder.name, places)

    def _is_laid_out_as_one(self, folder: Path) -> bool:
        inside = folder.relative_to(self._root)
        if not os.path.lexists(folder / "agents") or (inside.parts and _LOOK_ALIKE.search(inside.as_posix())):
            return False
        return inside.parent.name == "plugins" or any(any(folder.glob(part)) for part in _OTHER_PARTS)

    def _listed_by(self, folder: Path) -> dict[Path, Table]:
        """The entries of the folder's marketplace, for those plugins that the repository holds."""
        market = self._table(folder / _MARKETPLACE)
        base = _inside(folder, str(table_at(market, "metadata").get("pluginRoot", "")))
        entries = (cast(Table, entry) for entry in _as_list(market.get("plugins")) if isinstance(entry, dict))
        return {
            _inside(folder if source.startswith(".") else base, source): entry
            for entry in entries
            if isinstance(source := entry.get("source"), str)
        }

    def _table(self, path: Path) -> Table:
        """A broken file is the assistant's to report. Its plugin's agents are still read, from the usual place."""
        with suppress(InputError, OSError):
            if path.is_file() and path.resolve().is_relative_to(self._root.resolve()):
                return read_table(path)
        return {}


def _as_list(value: object) -> list[object]:
    return cast(list[object], value) if isinstance(value, list) else [value]


def _inside(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))
