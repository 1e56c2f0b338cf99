"""`specialists.json`: who may lead a task, and the words and files that call for each."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from .documents import Table, read_table, validate
from .errors import InputError, suggest
from .rules import OVERRIDES, SHIPPED, Phrase
from .settings import Patterns

Side = Literal["mobile", "frontend", "backend"]
# As an intent's lead or support: the specialists for the repository's own stacks, or for its back ends.
DEVELOPER, BACKEND = "developer", "backend"
FILE = "specialists.json"


class Intent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    keywords: tuple[Phrase, ...]
    unless: tuple[Phrase, ...] = ()
    lead: str
    support: Literal["developer", "backend"] | None = None
    # Whether a pasted error or traceback shows it, with no word said.
    pasted_errors: bool = False
    # Points for the tester, where the repository has tests.
    tests: int = 0


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    priority: int = 50
    # Set for a developer. The one for "any" stands in where no other fits the repository.
    side: Side | Literal["any"] | None = None
    technologies: tuple[Phrase, ...] = ()
    # Names of its technologies that are also everyday words.
    ordinary: tuple[Phrase, ...] = ()
    links: tuple[str, ...] = ()
    keywords: tuple[Phrase, ...] = ()
    domain: tuple[Phrase, ...] = ()
    declined_by: tuple[Phrase, ...] = ()
    unless: tuple[Phrase, ...] = ()
    # What shows it to be in use: a dependency, a file, or failing those, much of the source.
    frameworks: tuple[str, ...] = ()
    markers: Patterns = ()
    language: Patterns = ()
    # Files that are typical of it, and further ones that are its own within its project's folder.
    files: Patterns = ()
    code: Patterns = ()
    looks_at: Patterns = ()
    replaces: tuple[str, ...] = ()
    needs_interface: bool = False


class _Entries(BaseModel):
    always_active: tuple[str, ...] = ()
    intents: list[Table] = []
    sides: dict[Side, tuple[Phrase, ...]] = {}
    specialists: list[Table] = []


class Catalogue(BaseModel):
    model_config = ConfigDict(frozen=True)

    always_active: tuple[str, ...]
    intents: dict[str, Intent]
    # The domain words of all developers on one side.
    sides: dict[Side, tuple[str, ...]]
    specialists: dict[str, Profile]

    @classmethod
    def load(cls, user: Path, repository: Path) -> "Catalogue":
        """Lay the user's file over the shipped one and the repository's over both, field by field."""
        merged: Table = {"always_active": (), "intents": {}, "sides": {}, "specialists": {}}
        catalogue = cls.model_validate(merged)
        for path in filter(Path.exists, (SHIPPED / FILE, user / FILE, repository / OVERRIDES / FILE)):
            file = validate(_Entries, read_table(path), path)
            merged["always_active"] = file.always_active or merged["always_active"]
            merged["sides"] |= file.sides
            for kind, entries in (("intents", file.intents), ("specialists", file.specialists)):
                for entry in entries:
                    name = str(entry.get("name"))
                    merged[kind][name] = merged[kind].get(name, {}) | entry
            catalogue = validate(cls, merged, path)
            leads = {DEVELOPER, *catalogue.specialists}
            for intent in catalogue.intents.values():
                if intent.lead not in leads:
                    raise InputError(
                        f"{path}: {intent.name!r} has the unknown lead {intent.lead!r}. {suggest(intent.lead, leads)}"
                    )
        return catalogue
