"""The answer to a request about something that the repository lacks."""

from ...codebase.codebase import Codebase
from ...config.wording import code, listed
from .focus import Focus
from .results import Answer, Claim

_LOOKED_UP = 3


def not_here(focus: Focus, codebase: Codebase) -> Answer | None:
    absent = focus.subject.absent[:_LOOKED_UP]
    if not absent:
        return None
    nearest = list(dict.fromkeys(found for wanted in absent for found in focus.subject.nearest(wanted)))
    names = listed((code(symbol.qualified) for _, symbol in nearest), _LOOKED_UP)
    return Answer(
        summary=f"Not here: no file has {listed(map(code, absent))}." + (f" The nearest: {names}." if names else ""),
        certainty="likely",
        claims=[
            Claim(heading="Nearest names", text=code(symbol.qualified), evidence=[codebase.evidence(path, symbol.line)])
            for path, symbol in nearest
        ],
        advice="If the code calls it something else, ask again with that name, or name a file.",
        is_exhaustive=True,
    )
