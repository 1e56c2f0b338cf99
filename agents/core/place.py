"""The answer to a request that only asks where something is. It needs no agent."""

from ...codebase.codebase import Codebase
from ...config.wording import code
from .excerpts import excerpt
from .focus import Focus
from .results import Answer, Claim


def locate(focus: Focus, codebase: Codebase) -> Answer | None:
    for path, symbol in (definition for name in focus.subject.names for definition in name.definitions):
        place = codebase.evidence(path, symbol.line)
        return Answer(
            summary=f"{code(symbol.qualified)} is defined at {code(place.place)}.",
            certainty="sure",
            claims=[Claim(heading="Place", text=code(symbol.qualified), evidence=[place])],
            excerpts=[excerpt(path, symbol.line, codebase)],
        )
    return None
