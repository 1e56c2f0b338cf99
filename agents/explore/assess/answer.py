"""Choosing what to count for a question of feasibility."""

from ....codebase.codebase import Codebase
from ....config.wording import code
from ...core.request import Request
from ...core.results import Answer, Claim
from .. import listing
from .instances import asks_for_instances, instance_state
from .ties import ties

_NO_VERDICT = "Whether it is feasible or worth it is not judged: that takes a model."
_FILES_SHOWN = 8


def assess(request: Request, codebase: Codebase) -> Answer | None:
    focus = request.focus
    found = instance_state(codebase) if asks_for_instances(focus.subject.prose) else None
    found = found or ties(focus, codebase) or _nearest(request, codebase)
    return found and found.model_copy(update={"summary": f"{found.summary} {_NO_VERDICT}"})


def _nearest(request: Request, codebase: Codebase) -> Answer | None:
    matches = [match for match in request.focus.sources if not listing.aside_of(match.path, codebase)]
    places = {match.path: place for match in matches[:_FILES_SHOWN] if (place := match.file.evidence) and place.quote}
    if not places:
        return None
    names = {match.path: ", ".join(code(symbol.qualified) for symbol in match.symbols) for match in matches}
    layers = listing.by_layer({path: [place.line] for path, place in places.items()})
    order = list(places)
    claims = [
        Claim(heading=f"To read: {layer}", text=names[path], evidence=[places[path]])
        for layer, part in sorted(layers.items(), key=lambda pair: order.index(next(iter(pair[1]))))
        for path in part
    ]
    return Answer(
        summary=f"Nothing could be counted for this question. As a guess, its words lead to {code(order[0])}.",
        certainty="guess",
        claims=claims,
        advice="Name what the code uses today, such as a library, a class or a setting, to have its uses counted.",
        is_exhaustive=True,
    )
