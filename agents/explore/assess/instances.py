"""What stands in the way of running several instances."""

import re

from ....codebase.codebase import Codebase
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_script
from ....codebase.libraries.process_state import CONNECTIONS, LOCKS, MEMORY, TITLES, State, state_in
from ....config.wording import code, counted, listed
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import by_file

_SEVERAL = re.compile(
    r"(?i)\b(?:two|three|four|several|multiple|many|more|second|extra|\d+|than one)(?: [\w-]+){0,2}? "
    r"(?:instances?|replicas?|cop(?:y|ies)|pods?|nodes?|servers?|process(?:es)?|containers?|schedulers?|workers?)\b"
    r"|\b(?:load.balanc\w+|horizontal\w*|scal\w+ out|high.availability|active.active|stateless|serverless|on lambda"
    r"|multi.(?:instance|node)|replicas|(?-i:HA))\b"
)
_OF_USERS = re.compile(r"(?i)cache|session|client|connection|socket|pending|queue|token|online|user|job|task")
_FILES_READ, _MAPS_SHOWN, _FILES_SHOWN = 1500, 7, 4


def asks_for_instances(text: str) -> bool:
    return _SEVERAL.search(text) is not None


def instance_state(codebase: Codebase) -> Answer | None:
    paths = [path for path in codebase.paths("source") if layer_of(path) not in ("clients", "tests")]
    served = filter(_serves, paths[:_FILES_READ])
    states = {path: list(state_in(path, codebase.lines(path), codebase.libraries)) for path in served}
    states = {path: own for path, own in states.items() if own and not listing.aside_of(path, codebase)}
    # A map that is guarded by a lock, or that stands beside a socket, is surely shared by requests.
    order = sorted(states, key=lambda path: -_weight(states[path]))
    kinds = {
        kind: by_file((path, state.line) for path in order for state in states[path] if state.kind == kind)
        for kind in (MEMORY, *TITLES.values())
    }
    kinds = {kind: lines for kind, lines in kinds.items() if lines}
    if not kinds:
        return None
    claims: list[Claim] = []
    for kind, lines in kinds.items():
        most = _MAPS_SHOWN if kind == MEMORY else _FILES_SHOWN
        claims += listing.file_claims(kind, lines, codebase, most, quotes=True)
    counts = listed((f"{kind.lower()} {sum(map(len, lines.values()))}" for kind, lines in kinds.items()), len(kinds))
    first = next(iter(next(iter(kinds.values()))))
    gaps = ["These are found by how they are written. Some may be harmless, and state inside libraries is not seen."]
    gaps += [f"{counted(len(paths) - _FILES_READ, 'file')} went unread."] if len(paths) > _FILES_READ else []
    return Answer(
        summary=f"State that a second instance would not share is kept in {counted(len(states), 'file')}, "
        f"starting with {code(first)} ({counts}).",
        certainty="likely",
        claims=claims,
        unfollowed=[Observation(text=gap, evidence=[]) for gap in gaps],
        is_exhaustive=True,
    )


def _serves(path: str) -> bool:
    """A server's own start may be among the commands."""
    return not is_script(path) or re.search(r"(?i)daemon|serve|schedul|kernel|main\.", path) is not None


def _weight(states: list[State]) -> int:
    kinds = {state.kind for state in states}
    is_telling = any(_OF_USERS.search(state.name) for state in states)
    return len(kinds) + is_telling + 2 * (CONNECTIONS in kinds) + (LOCKS in kinds and MEMORY in kinds)
