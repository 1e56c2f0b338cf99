"""Explore's answer to each kind of question."""

from collections.abc import Callable

from ...codebase.codebase import Codebase
from ...routing.kinds import RequestKind
from ..core.request import Request
from ..core.results import Answer
from .assess import assess
from .chains import explain
from .impact import impact
from .inventory import inventory
from .suspects import diagnose
from .upgrade import upgrade

# Each gives None when it has nothing better than the likely files. Plan answers a request for a change.
ANSWERS: dict[RequestKind, Callable[[Request, Codebase], Answer | None]] = {
    "explain": explain,
    "assess": assess,
    "diagnose": diagnose,
    "impact": impact,
    "inventory": inventory,
    "upgrade": upgrade,
}


def answer(request: Request, codebase: Codebase) -> Answer | None:
    """For a subject that the repository lacks there is none, and the brief says that it is not here."""
    focus = request.focus
    if focus.kind not in ANSWERS or (focus.subject.absent and focus.kind in ("explain", "impact")):
        return None
    return ANSWERS[focus.kind](request, codebase)
