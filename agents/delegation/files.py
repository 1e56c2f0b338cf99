"""Which Markdown files are agents, and reading them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...cache.snapshot import Skipped
from ...codebase.secrets import masked
from ...config.assistant import Definition
from ...config.limits import MAX_FILE_BYTES
from ...config.text import decode

UNCLOSED = "has a header that no `---` closes"
_NEVER_ENTERED = {".git", "node_modules", ".venv", "venv"}
_OTHER_COMPONENTS = {"commands", "skills"}
_OPENS_A_HEADER = re.compile(r"\s*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*[\w-]+:")


def as_agent(path: str, text: str) -> Definition | Skipped | None:
    """A file without a header, such as a README, is none. Nor is a page of documentation, whose header has a title."""
    found = Definition.parse(path, text)
    if not found.head and _OPENS_A_HEADER.match(text):
        return Skipped(path=path, reason=UNCLOSED, lasting=False)
    is_page = "title" in found.entries and ".claude/agents/" not in path and "tools" not in found.entries
    return found if found.entries.keys() & {"name", "description", "tools"} and not is_page else None


def read_agents(folder: Path, root: Path, *, anywhere: bool) -> Iterator[Definition | Skipped]:
    """Read the folders called `agents` below `folder`. With `anywhere` and none of those, read all of it."""
    closed: list[OSError] = []
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(set(folders) - _NEVER_ENTERED)
        # A link to a folder is not entered, and must not pass for an empty one.
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in sorted(names) if name.endswith(".md") and name != "SKILL.md"]
        found += [Path(parent, name) for name in links if "agents" in Path(parent, name).relative_to(root).parts]
    own = [path for path in found if "agents" in path.relative_to(folder).parts]
    if folder.name == "agents" and not own:
        own = found
    elif anywhere and not own:
        own = [path for path in found if not _OTHER_COMPONENTS.intersection(path.relative_to(folder).parts)]
    for error in closed:
        yield Skipped(
            path=_named(Path(error.filename), root), reason=f"cannot be read: {error.strerror}", lasting=False
        )
    yield from (_read(path, root) for path in own)


def _named(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix().encode(errors="replace").decode()


def _read(path: Path, root: Path) -> Definition | Skipped:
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
            return as_agent(name, masked(text, name).text) or Skipped(path=name, reason="has no agent's header")
    except (OSError, RuntimeError) as error:
        reason = f"cannot be read: {error.strerror if isinstance(error, OSError) else 'its links loop'}"
    return Skipped(path=name, reason=reason, lasting=False)
