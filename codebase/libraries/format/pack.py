"""All that is known of one library."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .conventions import Conventions
from .data import Data
from .entry import Entry
from .names import Pattern, as_list
from .performance import Performance
from .security import Security
from .web import Web

# A family of languages. With "any", a pack holds in all.
Language = Literal["python", "javascript", "go", "php", "java", "dart", "rust", "any"]


class Heading(Entry):
    """What stands before a pack's first table. It can be read without the rest."""

    name: str = ""
    language: Language
    kind: Literal["web framework", "orm", "framework", "library", "standard library"] = "library"
    # As a manifest names them.
    packages: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()


class Pack(Heading):
    # The type of what a name or a call gives, such as `"gorm.io/gorm.Open()" = "gorm.io/gorm.DB"`.
    types: dict[Pattern, Pattern] = {}
    security: Security = Field(default_factory=Security)
    web: Web = Field(default_factory=Web)
    data: Data = Field(default_factory=Data)
    performance: Performance = Field(default_factory=Performance)
    conventions: Conventions = Field(default_factory=Conventions)
