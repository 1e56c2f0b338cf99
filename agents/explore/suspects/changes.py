"""The commits that last touched the first suspects."""

from datetime import UTC, datetime

from ....cache import git
from ....codebase.codebase import Codebase
from ....codebase.files.secrets import masked
from ....codebase.web.hops.units import Unit
from ....config.wording import code
from ...core.results import Claim

_COMMITS_SHOWN = 2
_ID_CHARACTERS, _SUBJECT_CHARACTERS = 8, 70
# Of a longer unit, only the lines this near to the telling one.
_LINES_AROUND = 30


def last_changes(places: list[tuple[Unit, int]], codebase: Codebase) -> list[Claim]:
    """For some units of one file, each with its telling line."""
    path = places[0][0].path
    if codebase.snapshot.commit is None:
        return []
    lines = codebase.lines(path)
    size = len(lines) - (lines[-1] == "")
    spans = [(max(unit.line, at - _LINES_AROUND), min(unit.end, at + _LINES_AROUND, size)) for unit, at in places]
    claims: list[Claim] = []
    for change in git.last_changes(codebase.root, path, spans):
        quotes = (codebase.evidence(path, line) for line in sorted(change.lines, key=lambda at: abs(at - places[0][1])))
        if evidence := next((place for place in quotes if place.quote.strip()), None):
            claims.append(Claim(heading="Last changes there", text=_described(change), evidence=[evidence]))
    return claims[:_COMMITS_SHOWN]


def _described(change: git.LastChange) -> str:
    if not change.id:
        return "Not yet committed"
    subject = git.Commit(change.id, masked(change.subject).text, ()).short_subject(_SUBJECT_CHARACTERS)
    return f"{code(change.id[:_ID_CHARACTERS])} {datetime.fromtimestamp(change.time, UTC):%Y-%m-%d} {subject}"
