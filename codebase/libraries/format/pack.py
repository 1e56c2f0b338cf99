"""All that is known of one library."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .capabilities import CapabilityName, CapabilityUse
from .conventions import Conventions
from .data import Data
from .entry import Entry
from .hops import Hops
from .hosting import Backend, StateKind
from .migrations import Migrations
from .names import Pattern, as_list
from .performance import Performance
from .security import Security
from .testing import Testing
from .texts import Texts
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
    testing: Testing = Field(default_factory=Testing)
    migrations: Migrations = Field(default_factory=Migrations)
    capabilities: dict[CapabilityName, CapabilityUse] = {}
    hops: Hops = Field(default_factory=Hops)
    backends: tuple[Backend, ...] = ()
    # Text that shows state which a second instance would not share.
    process_state: dict[StateKind, Texts] = {}
