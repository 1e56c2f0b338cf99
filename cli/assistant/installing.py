"""The changes that put hybridflow into a repository's Claude Code settings, or take it out."""

import copy
import difflib
import json
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast

from ...config.credentials import hidden_in_json, shortened
from ...config.documents import Table, read_table, table_at
from ...config.errors import InputError
from ...config.home import write_result
from ...config.settings import OWN_FILE, repository_table
from ...config.text import decode
from . import SERVER_NAME

T = TypeVar("T", list[Any], Table)

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
_EVENT = "UserPromptSubmit"
_TIMEOUT_SECONDS = 10
_OUR_HOOK = re.compile(r"""(?:^|[\s/\\'"])hybridflow(?:\.exe)?['"]? +hook(?:\s|$)""")


@dataclass(frozen=True)
class Change:
    path: str
    # None for a file that is not there.
    before: str | None
    after: str | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "edit"

    @property
    def diff(self) -> str:
        """For showing: the lines around a change may hold other servers' credentials."""
        texts = (text or "" for text in (self.before, self.after))
        old, new = ((text if self.path == OWN_FILE else shortened(hidden_in_json(text))).splitlines() for text in texts)
        return "\n".join(difflib.unified_diff(old, new, self.path, self.path, n=2, lineterm=""))

    def apply(self, root: Path) -> None:
        path = root / self.path
        if self.after is None:
            path.unlink()
            with suppress(OSError):
                if path.parent != root:
                    path.parent.rmdir()
        else:
            path.parent.mkdir(exist_ok=True)
            has_crlf = self.before is not None and b"\r" in path.read_bytes()
            write_result(path, self.after.replace("\n", "\r\n") if has_crlf else self.after)


def additions(root: Path, program: str) -> list[Change]:
    """Every file is read before any is written, so that one which does not parse leaves all as they are."""

    def add_hook(table: Table) -> None:
        groups = _part(_part(table, "hooks", Table(), SETTINGS), _EVENT, list[Any](), SETTINGS)
        if not any(_is_ours(hook) for group in groups for hook in _hooks_of(group)):
            hook = {"type": "command", "command": f"{shlex.quote(program)} hook", "timeout": _TIMEOUT_SECONDS}
            groups.append({"hooks": [hook]})

    def add_server(table: Table) -> None:
        _part(table, "mcpServers", Table(), SERVERS).setdefault(SERVER_NAME, {"command": program, "args": ["mcp"]})

    changes = [_edited(root, SETTINGS, add_hook), _edited(root, SERVERS, add_server)]
    found = repository_table(root)
    # The new file would take the place of a table in `pyproject.toml`.
    if not (found and found[1]) and not (root / OWN_FILE).exists() and not (root / OWN_FILE).is_symlink():
        changes.append(Change(OWN_FILE, None, _template()))
    return list(filter(None, changes))


def removals(root: Path) -> list[Change]:
    """A settings file that the user has edited stays."""

    def remove_hook(table: Table) -> None:
        groups: object = table_at(table, "hooks").get(_EVENT)
        if not isinstance(groups, list):
            return
        for group in list(cast(list[Any], groups)):
            if any(map(_is_ours, hooks := _hooks_of(group))):
                hooks[:] = [hook for hook in hooks if not _is_ours(hook)]
                if not hooks:
                    table["hooks"][_EVENT].remove(group)
                    _prune(table["hooks"], _EVENT)
                    _prune(table, "hooks")

    def remove_server(table: Table) -> None:
        if table_at(table, "mcpServers").pop(SERVER_NAME, None) is not None and len(table) == 1:
            _prune(table, "mcpServers")

    changes = [_edited(root, SETTINGS, remove_hook), _edited(root, SERVERS, remove_server)]
    if (root / OWN_FILE).is_file() and decode((root / OWN_FILE).read_bytes()) == _template():
        changes.append(Change(OWN_FILE, _template(), None))
    return list(filter(None, changes))


def _template() -> str:
    return files(__package__ or "").joinpath("settings.toml").read_text(encoding="utf-8")


def _edited(root: Path, name: str, edit: Callable[[Table], None]) -> Change | None:
    path = root / name
    if not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is behind a link that leaves the repository. Edit that file by hand.")
    text = decode(path.read_bytes()) if path.is_file() else None
    is_empty = not path.exists() or (text is not None and not text.strip())
    before = {} if is_empty else read_table(path, advice="Nothing was changed. Correct the file.")
    edit(after := copy.deepcopy(before))
    if after == before:
        return None
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text or "")) else "  "
    written = json.dumps(after, indent=indent, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return Change(name, text, written + "\n" if after else None)


def _part(table: Table, key: str, empty: T, file: str) -> T:
    found: object = table.setdefault(key, empty)
    if type(found) is not type(empty):
        shape = "a list" if isinstance(empty, list) else "an object"
        raise InputError(f"{file}: {key!r} should be {shape}. Nothing was changed. Correct that entry.")
    return cast(T, found)


def _prune(table: Table, key: str) -> None:
    if not table[key]:
        del table[key]


def _hooks_of(group: object) -> list[Any]:
    hooks: object = cast(Table, group).get("hooks") if isinstance(group, dict) else None
    return cast(list[Any], hooks) if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_HOOK.search(str(cast(Table, hook).get("command"))))
