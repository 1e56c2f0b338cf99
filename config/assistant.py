"""The agents, commands and skills that a repository keeps for its coding assistant, under `.claude/`."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .limits import MAX_FILE_BYTES
from .text import decode

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^([\w-]+):[ \t]*(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\$ARGUMENTS(?:\[(\d)\])?|\$(\d)(?![\d.,]?\d)")


@dataclass(frozen=True)
class Definition:
    # Relative to the repository.
    path: str
    header: dict[str, str]
    body: str

    @property
    def needs_words(self) -> bool:
        """`$ARGUMENTS` may stay empty, but a numbered word leaves a hole."""
        return any(
            found[1] or found[2] for found in _PLACEHOLDER.finditer(re.sub(r"(?s)```.*?```|`.*?`", "", self.body))
        )

    def expanded(self, arguments: str) -> str:
        """Fill in `$ARGUMENTS` and numbered words. The result is only ever text: nothing in it is run."""
        words = arguments.split()
        with suppress(ValueError):
            words = shlex.split(arguments)
        # Commands count from `$1`, and skills from `$0`.
        first = 0 if re.search(r"\$0(?![\d.])", self.body) else 1

        def fill(found: re.Match[str]) -> str:
            at = int(found[1]) if found[1] else int(found[2]) - first if found[2] else None
            return arguments if at is None else "".join(words[at : at + 1])

        text, count = _PLACEHOLDER.subn(fill, self.body)
        return (text if count else f"{arguments}\n\n{text}").strip()


def agents_of(root: Path) -> dict[str, Definition]:
    """A Markdown file without a header, such as a README, is no agent."""
    found = (_read(root, path) for path in sorted(root.glob(".claude/agents/**/*.md")))
    return {each.header.get("name") or Path(each.path).stem: each for each in found if each and each.header}


def commands_of(root: Path) -> dict[str, Definition]:
    """`commands/a/b.md` is `/a:b`, and also `/b` when nothing else is."""
    folder = root / ".claude/commands"
    files = sorted(folder.glob("**/*.md"))
    paths = {path.stem: path for path in files}
    paths |= {":".join(path.relative_to(folder).with_suffix("").parts): path for path in files}
    paths |= {path.parent.name: path for path in sorted(root.glob(".claude/skills/*/SKILL.md"))}
    return {name: found for name, path in paths.items() if (found := _read(root, path))}


def _read(root: Path, path: Path) -> Definition | None:
    """Headers are read by line, because many in use are not valid YAML. No link out of the repository is followed."""
    try:
        is_own = path.resolve().is_relative_to(root) and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES
        text = decode(path.read_bytes()) if is_own else None
    except (OSError, RuntimeError):
        return None
    if text is None:
        return None
    header = _HEADER.match(text)
    entries = _ENTRY.findall(header[1]) if header else []
    values = {key: " ".join(value.lstrip("|>-+").split()).strip("\"'") for key, value in entries}
    return Definition(path.relative_to(root).as_posix(), values, text[header.end() :] if header else text)
