"""Reading Claude Code's transcripts. Their format is not stable, so whatever is not understood is counted."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from ...config.documents import Table, table_at
from ...config.errors import InputError
from ...config.prompts import is_from_a_machine
from ...config.text import decode
from .events import MOST_CHARACTERS, Event, EventKind, Place, Session
from .results import Sources

MOST_BYTES = 200_000_000
_TYPED_COMMAND = re.compile(r"<command-name>/?([\w:-]+)</command-name>")
_TYPED_SHELL = re.compile(r"<bash-input>(.*?)</bash-input>", re.DOTALL)
_KNOWN_ROWS = ("summary", "system", "file-history-snapshot", "queue-operation", "progress", "attachment")
_DOCUMENTATION_TOOL = re.compile(r"mcp__.*(?:docs?|documentation|context7)", re.IGNORECASE)
_UUID_LENGTH = 36
# By tool: what its use is, and the argument that says what was done.
_TOOLS: dict[str, tuple[EventKind, str]] = {
    "Bash": ("shell", "command"),
    "PowerShell": ("shell", "command"),
    "TaskCreate": ("task", "subject"),
    "WebFetch": ("lookup", "url"),
    "WebSearch": ("lookup", "query"),
    "Write": ("write", "content"),
    "SlashCommand": ("skill", "command"),
    "Skill": ("skill", "skill"),
}


@dataclass
class Transcripts:
    sessions: dict[str, Session] = field(default_factory=dict[str, Session])
    sources: Sources = field(default_factory=Sources)
    _turn: int = 0
    _seen: set[str] = field(default_factory=set[str])

    @classmethod
    def read(cls, given: Path) -> "Transcripts":
        if not given.exists():
            raise InputError(f"{given} does not exist. Give --transcripts a folder of .jsonl files.")
        found, closed = cls(), list[OSError]()
        paths = [Path(parent, name) for parent, _, names in os.walk(given, onerror=closed.append) for name in names]
        if given.is_file():
            paths, closed = [given], []
        for path in sorted(path for path in paths if path.suffix == ".jsonl" or path == given):
            name = path.name if path == given else path.relative_to(given).as_posix()
            found._read_file(path, name.encode(errors="replace").decode())
        found.sources.unreadable += [str(error.filename) for error in closed]
        found.sources.sessions = len(found.sessions)
        return found

    def _read_file(self, path: Path, name: str) -> None:
        try:
            text = decode(path.read_bytes()) if path.is_file() and path.stat().st_size <= MOST_BYTES else None
        except OSError:
            self.sources.unreadable.append(name)
            return
        if text is None:
            self.sources.skipped_files += 1
            return
        self.sources.transcripts += 1
        self._turn += 1
        for number, line in enumerate(text.split("\n"), start=1):
            try:
                row: object = json.loads(line) if line.strip() else None
            except (ValueError, RecursionError):
                self.sources.broken_lines += 1
                continue
            if line.strip() and not (isinstance(row, dict) and self._read_row(cast(Table, row), name, number)):
                self.sources.unknown_rows += 1

    def _read_row(self, row: Table, name: str, number: int) -> bool:
        content: object = table_at(row, "message").get("content")
        if row.get("type") not in ("user", "assistant") or not isinstance(content, str | list):
            return row.get("type") in _KNOWN_ROWS
        # A session that is resumed begins with a copy of the earlier one.
        if len(identifier := _text(row, "uuid")) == _UUID_LENGTH:
            if identifier in self._seen:
                return True
            self._seen.add(identifier)
        if row.get("isMeta") or row.get("isCompactSummary"):
            return True
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else _tables(content)
        session = self.sessions.setdefault(_text(row, "sessionId") or name, [])
        place = Place(name, number, _clean(_text(row, "timestamp")[:40]) or None)
        for block in blocks:
            # In a subagent's conversation, the "user" is the assistant that started it.
            if row["type"] == "user" and row.get("isSidechain"):
                continue
            said = _of_assistant(block) if row["type"] == "assistant" else _of_user(block)
            for kind, text, path in said:
                if kind == "prompt":
                    self._turn += 1
                session.append(Event(kind, _clean(text[:MOST_CHARACTERS]), place, self._turn, _clean(path)))
        return True


def _of_user(block: Table) -> Iterator[tuple[EventKind, str, str]]:
    text = _text(block, "text").strip() if block.get("type") == "text" else ""
    if found := _TYPED_COMMAND.search(text):
        yield "skill", found[1], ""
    elif found := _TYPED_SHELL.match(text):
        yield "shell", found[1], ""
    elif text and not is_from_a_machine(text):
        yield "prompt", text, ""


def _of_assistant(block: Table) -> Iterator[tuple[EventKind, str, str]]:
    tool, given = _text(block, "name"), table_at(block, "input")
    if block.get("type") == "text":
        yield "reply", _text(block, "text"), ""
    elif tool in _TOOLS:
        kind, argument = _TOOLS[tool]
        if text := _text(given, argument) or _text(given, "command"):
            yield kind, text, _text(given, "file_path")
    elif tool == "TodoWrite":
        yield "todo", "\n".join(f"- {_text(table, 'content')}" for table in _tables(given.get("todos"))), ""
    elif _DOCUMENTATION_TOOL.match(tool):
        yield "lookup", " ".join(value for value in given.values() if isinstance(value, str)), ""


def _tables(value: Any) -> list[Table]:  # noqa: ANN401
    items = cast(list[object], value) if isinstance(value, list) else []
    return [cast(Table, item) for item in items if isinstance(item, dict)]


def _text(table: Table, key: str) -> str:
    value: object = table.get(key)
    return value if isinstance(value, str) else ""


def _clean(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode().replace("\r\n", "\n")
