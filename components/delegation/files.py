"""Which Markdown files are agents, and reading them."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...cache.snapshot import Skipped
from ...codebase.files.secrets import masked
from ...config.assistant import Definition
from ...config.limits import MAX_FILE_BYTES
from ...config.plugins import Plugins
from ...config.text import decode

UNCLOSED = "has a header that no `---` closes"
_NEVER_ENTERED = {".git", "node_modules", ".venv", "venv"}
_OTHER_COMPONENTS = {"commands", "skills"}
_OPENS_A_HEADER = re.compile(r"\s*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*[\w-]+:")


def as_agent(path: str, text: str, scope: str | None) -> Definition | Skipped | None:
    """None for a file without a header, such as a README, and for a page of documentation, which has a title."""
    found = replace(Definition.parse(path, text), scope=scope or "")
    if not found.head and _OPENS_A_HEADER.match(text):
        return Skipped(path=path, reason=UNCLOSED, lasting=False)
    is_page = "title" in found.entries and ".claude/agents/" not in path and "tools" not in found.entries
    return found if found.entries.keys() & {"name", "description", "tools"} and not is_page else None


def read_agents(folder: Path, root: Path, *, is_named: bool) -> Iterator[Definition | Skipped]:
    """Read what an assistant would load. In a folder that the user named: any folders called `agents`, or else all."""
    errors: list[OSError] = []
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        # Another checkout, such as a worktree, has copies of the same agents.
        folders[:] = sorted(name for name in set(folders) - _NEVER_ENTERED if not _is_worktree(Path(parent, name)))
        found += [Path(parent, name) for name in sorted(names) if name.endswith(".md") and name != "SKILL.md"]
        # A link to a folder is not entered, and must not pass for an empty one.
        links = (Path(parent, name) for name in folders if Path(parent, name).is_symlink())
        found += [path for path in links if "agents" in path.relative_to(root).parts]
    closed = {Path(error.filename): error.strerror for error in errors}
    parts = {path: path.relative_to(folder).parts for path in (*found, *closed)}
    plugins = Plugins(root)
    scopes = {path: plugins.scope_of(path) for path in parts}
    own = [path for path in parts if "agents" in parts[path] or scopes[path] or path in (folder, folder / ".claude")]
    if not is_named:
        own = [
            path for path in own if path in closed or scopes[path] or "/.claude/agents/" in f"/{_named(path, root)}/"
        ]
    elif not own or folder.match(".claude/agents"):
        own = [path for path in parts if folder.name == "agents" or _OTHER_COMPONENTS.isdisjoint(parts[path])]
    for path in own:
        if path in closed:
            yield Skipped(path=_named(path, root), reason=f"cannot be read: {closed[path]}", lasting=False)
        else:
            yield _read(path, root, scopes[path])


def _is_worktree(folder: Path) -> bool:
    return "worktrees" in folder.parent.name and os.path.lexists(folder / ".git")


def _named(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix().encode(errors="replace").decode()


def _read(path: Path, root: Path, scope: str | None) -> Definition | Skipped:
    name = _named(path, root)
    try:
        if not path.resolve().is_relative_to(root):
            reason = "is a link out of the repository, which is not followed"
        elif not path.is_file():
            reason = "is no file. If it links to a folder, name that folder"
        elif path.stat().st_size > MAX_FILE_BYTES:
            reason = f"is over {MAX_FILE_BYTES // 1_000_000} MB"
        elif (text := decode(path.read_bytes())) is None:
            reason = "is not text"
        else:
            agent = as_agent(name, masked(text, name).text, scope)
            return agent or Skipped(path=name, reason="has no agent's header")
    except (OSError, RuntimeError) as error:
        reason = f"cannot be read: {error.strerror if isinstance(error, OSError) else 'its links loop'}"
    return Skipped(path=name, reason=reason, lasting=False)
