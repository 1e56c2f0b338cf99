"""The agents, commands and skills that a repository keeps for its coding assistant, under `.claude/`."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .limits import MAX_FILE_BYTES
from .text import decode

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^([\w-]+)[ \t]*:[ \t]*(.*(?:\n[ \t\]#-].*)*)", re.MULTILINE)
# `$100` and `$1.50` are prices.
_PLACEHOLDERS = r"ARGUMENTS\[(?P<index>\d{1,3})\]|(?P<all>ARGUMENTS)|(?P<digit>\d)(?![\d.,]?\d)"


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
    # For a plugin's agent, what stands before its name.
    scope: str = ""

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
    def scoped_name(self) -> str:
        return f"{self.scope}:{self.name}" if self.scope else self.name

    @property
    def needs_words(self) -> bool:
        """`$ARGUMENTS` and named arguments may stay empty, but a numbered one leaves a hole."""
        placeholders = self._placeholder().finditer(re.sub(r"(?s)```.*?```|`.*?`", "", self.body))
        return any((found["index"] or found["digit"]) and not found["escape"] for found in placeholders)

    def expanded(self, arguments: str) -> str:
        """Fill in the arguments, which count from `$0`. The result is only ever text: nothing in it is run."""
        words = arguments.split()
        with suppress(ValueError):
            words = shlex.split(arguments)
        names, unused = self._argument_names(), set(range(len(words)))

        def fill(found: re.Match[str]) -> str:
            if found["escape"]:
                return found[0][1:]
            if found["all"]:
                unused.clear()
                return arguments
            at = names.index(found["name"]) if found["name"] else int(found["index"] or found["digit"])
            unused.discard(at)
            return words[at] if at < len(words) else "" if found["name"] else found[0]

        text = self._placeholder().sub(fill, self.body)
        return (f"{arguments}\n\n{text}" if unused else text).strip()

    def _argument_names(self) -> list[str]:
        """The header lists them with spaces, or in either of YAML's ways."""
        entry = self.entries.get("arguments")
        return re.findall(r"\w[\w-]*", re.sub(r"#.*", "", entry.text)) if entry else []

    def _placeholder(self) -> re.Pattern[str]:
        """One backslash before it makes it text, and two do not."""
        names = "|".join(map(re.escape, sorted(self._argument_names(), key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?P<escape>(?<!\\)\\)?\$(?:{_PLACEHOLDERS}|(?P<name>{names})(?!\w))")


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
