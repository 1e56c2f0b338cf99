"""The built-in tools."""

from dataclasses import dataclass
from typing import Any

from ...agents.core import lookups
from ...agents.core.results import Brief
from ...codebase.codebase import Codebase
from ...config.errors import InputError, suggest
from ...routing.commands import BUILT_IN_SERVER, Command
from . import parameters

_TEXT, _COUNT = {"type": "string", "minLength": 1}, {"type": "integer", "minimum": 1}


@dataclass(frozen=True)
class Tool:
    purpose: str
    # The first is required.
    properties: dict[str, Any]

    @property
    def schema(self) -> parameters.Schema:
        return {"type": "object", "properties": self.properties, "required": list(self.properties)[:1]}

    def usage(self, name: str) -> str:
        return parameters.usage(f"{BUILT_IN_SERVER}.{name}", self.schema)


def call(brief: Brief, name: str, command: Command, codebase: Codebase) -> Brief:
    if name not in TOOLS:
        raise InputError(f"There is no tool called @{command.name}. {suggest(name, TOOLS)}")
    fields = lookups.BY_NAME[name](codebase, **parameters.checked(command, TOOLS[name].schema))._asdict()
    if name == "symbol":
        fields["notes"] = codebase.modules.notes
    gaps = [entry for entry in codebase.snapshot.skipped if not entry.lasting]
    return brief.model_copy(update=fields | {"complete": codebase.is_whole, "skipped": gaps})


TOOLS = {
    "search": Tool("rank files and symbols", {"query": _TEXT, "limit": _COUNT}),
    "symbol": Tool("where a name is defined and used", {"name": _TEXT}),
    "read": Tool("print a file", {"path": _TEXT, "start": _COUNT, "end": _COUNT}),
}
