"""The agents, commands and skills that a repository keeps for its coding assistant, under `.claude/`."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .limits import MAX_FILE_BYTES
from .text import decode

PLUGIN = ".claude-plugin/plugin.json"
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^([\w-]+)[ \t]*:[ \t]*(.*(?:\n[ \t\]#-].*)*)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\$ARGUMENTS(?:\[(\d)\])?|\$(\d)(?![\d.,]?\d)")


class Entry(NamedTuple):
    """A value of a header, as it is written."""

    line: int
    text: str


@dataclass(frozen=True)
class Definition:
    # Relative to the repository.
    path: str
    # All before the body, dashes included.
    head: str
    entries: dict[str, Entry]
    body: str

    @classmethod
    def parse(cls, path: str, text: str) -> "Definition":
        """Headers are read by line, because many in use are not valid YAML."""
        header = _HEADER.match(text)
        if header is None:
            return cls(path, "", {}, text)
        entries: dict[str, Entry] = {}
        line, done = 1, 0
        for found in _ENTRY.finditer(text, *header.span(1)):
            line, done = line + text.count("\n", done, found.start()), found.start()
            entries[found[1]] = Entry(line, found[2])
        return cls(path, header[0], entries, text[header.end() :])

    @property
    def header(self) -> dict[str, str]:
        bare = {key: re.sub(r"\n#.*", "", entry.text) for key, entry in self.entries.items()}
        return {key: " ".join(text.lstrip("|>-+").split()).strip("\"'") for key, text in bare.items()}

    @property
    def name(self) -> str:
        return self.header.get("name", "").partition(" #")[0].strip("\"'") or Path(self.path).stem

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
    found = (read_definition(root, path) for path in sorted(root.glob(".claude/agents/**/*.md")))
    return {definition.name: definition for definition in found if definition and definition.entries}


def commands_of(root: Path) -> dict[str, Definition]:
    """`commands/a/b.md` is `/a:b`, and also `/b` when nothing else is."""
    folder = root / ".claude/commands"
    files = sorted(folder.glob("**/*.md"))
    paths = {path.stem: path for path in files}
    paths |= {":".join(path.relative_to(folder).with_suffix("").parts): path for path in files}
    paths |= {path.parent.name: path for path in sorted(root.glob(".claude/skills/*/SKILL.md"))}
    return {name: found for name, path in paths.items() if (found := read_definition(root, path))}


def read_definition(root: Path, path: Path) -> Definition | None:
    """No link out of the repository is followed."""
    try:
        is_own = path.resolve().is_relative_to(root) and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES
        text = decode(path.read_bytes()) if is_own else None
    except (OSError, RuntimeError):
        return None
    return None if text is None else Definition.parse(path.relative_to(root).as_posix(), text)
