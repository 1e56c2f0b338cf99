"""What a repository has already: its components, its instructions and its documents."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...cache.working_tree import list_files
from ...config.assistant import Definition, agents_of, commands_of, read_definition
from ...config.errors import HybridflowError
from ...config.specialists import Catalogue
from . import technologies, texts
from .patterns import Pattern

_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_MOST_DOCUMENTS = 300
_MOST_PARTS = 0.75


class ExistingFiles:
    def __init__(self, root: Path, catalogue: Catalogue) -> None:
        self._root, self._catalogue = root, catalogue

    def covering(self, pattern: Pattern) -> str | None:
        """Return the file that does the job already."""
        for name, definition in self._components:
            title = f"{name} {definition.header.get('description', '')[:300]}"
            is_named = name == pattern.name or any(texts.mentions(title, phrase) for phrase in pattern.known_as)
            if (is_named and (name == pattern.name or _is_same_kind(pattern, definition))) or _has_parts(
                definition, pattern
            ):
                return definition.path
        # Instructions are always loaded, so they do a skill's job. They run no command.
        held = (file.path for file in self._instructions if pattern.type == "skill" and _has_parts(file, pattern))
        return next(held, None)

    def knows(self, topic: str) -> bool:
        """Whether it is the stack of one of the specialists who write code, or the instructions speak of it."""
        stacks = (
            name
            for specialist in self._catalogue.specialists.values()
            if specialist.side
            for name in specialist.technologies
        )
        aliases = technologies.ALIASES.get(topic, (topic,))
        said = any(texts.mentions(file.body, alias) for file in self._instructions for alias in aliases)
        return said or topic in stacks

    def documents(self) -> list[tuple[str, str]]:
        return self._documents

    @cached_property
    def _documents(self) -> list[tuple[str, str]]:
        paths: list[str] = []
        with suppress(HybridflowError):
            paths = [path for path in list_files(self._root).paths if path.endswith((".md", ".rst"))]
        nearest = sorted((path for path in paths if not path.startswith(".claude/")), key=lambda path: path.count("/"))
        found = (read_definition(self._root, self._root / path) for path in nearest[:_MOST_DOCUMENTS])
        return [(definition.path, definition.head + definition.body) for definition in found if definition]

    @cached_property
    def _components(self) -> list[tuple[str, Definition]]:
        return [*commands_of(self._root).items(), *agents_of(self._root).items()]

    @cached_property
    def _instructions(self) -> list[Definition]:
        return list(filter(None, (read_definition(self._root, self._root / name) for name in _INSTRUCTIONS)))


def _is_same_kind(pattern: Pattern, component: Definition) -> bool:
    """A command that deploys to Kubernetes teaches nothing about it."""
    return pattern.type != "skill" or not component.path.startswith(".claude/commands/")


def _has_parts(component: Definition, pattern: Pattern) -> bool:
    text = " ".join(component.body.lower().split())
    held = sum(" ".join(part.lower().split()) in text for part in pattern.parts)
    return held > _MOST_PARTS * len(pattern.parts)
