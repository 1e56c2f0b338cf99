"""Where a report's messages are written, and which code could raise its errors."""

import re
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.evidence import Evidence
from ....codebase.files.roles import role_of
from ....codebase.search.faults.bodies import SUSPECT_ROLES, Likeness
from ....codebase.search.faults.errors import Error, is_check, shapes_in
from ....codebase.search.faults.symptoms import usual_causes
from ....codebase.search.lookup import definitions
from ....codebase.search.shown_text import ShownText, places_of_text
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import Unit
from ....config.wording import code
from .clues import Clue, title

_MOST_MESSAGES, _MOST_PLACES, _MOST_CALLERS = 6, 15, 6
_CONSTANT_LINES = 3
# A shorter text is a label, or too common to be found among other words.
_MESSAGE_WORDS = 3
_PHRASE_WORDS, _MOST_PHRASES, _FEW_ORIGINS, _SHORTER_PHRASE = 5, 120, 2, 0.5
_STRING = re.compile(r"""["'`](.*)["'`]""")
_TYPED = re.compile(r"`[^`\n]*`")
_SHOWN_CHARACTERS = 60


def shown_places(quoted: list[ShownText], errors: list[Error], codebase: Codebase) -> dict[str, list[tuple[str, int]]]:
    """By text, the lines of code that show it. One that many show points nowhere."""
    messages = list(dict.fromkeys(message for error in errors for message in error.messages))[:_MOST_MESSAGES]
    fresh = [message for message in messages if not any(message in shown.text for shown in quoted)]
    places: dict[str, list[tuple[str, int]]] = {}
    for shown in [*quoted, *(shown for message in fresh for shown in places_of_text(message, codebase))]:
        # An error quotes names and values.
        is_label = shown.fit == "whole" and not any(shown.text in error.text for error in errors)
        if is_label or len(shown.text.split()) >= _MESSAGE_WORDS:
            lines = (place for place in shown.used or [shown.written] if role_of(place.path) in SUSPECT_ROLES)
            places.setdefault(shown.text, []).extend(own for place in lines for own in _givers(place, codebase))
    return {text: list(dict.fromkeys(lines)) for text, lines in places.items() if 0 < len(set(lines)) <= _MOST_PLACES}


def _givers(place: Evidence, codebase: Codebase) -> list[tuple[str, int]]:
    """A message that is kept in a constant is given by whoever uses that."""
    holder = codebase.outline(place.path).symbol_at(place.line)
    is_kept = holder is not None and holder.kind == "constant" and holder.end - holder.line < _CONSTANT_LINES
    users = codebase.uses.users(place.path, holder) if holder and is_kept else []
    own = [(user.path, user.use.line) for user in users if role_of(user.path) in SUSPECT_ROLES]
    return own or [(place.path, place.line)]


def origins(text: str, places: list[tuple[str, int]], graph: HopGraph) -> Iterator[Clue]:
    """What decides that a message is given is often one call above the line that words it."""
    checks = [(path, line) for path, line in places if is_check(graph.units[path].text(line))]
    for path, line in checks:
        yield Clue("has a phrase", graph.units[path].at(line), line, f"it checks for {quoted(text)}", 1 / len(places))
    lines = {graph.units[path].at(line): line for path, line in reversed(places) if (path, line) not in checks}
    for unit, line in lines.items():
        reason = f"it is the only place that writes {quoted(text)}" if len(lines) == 1 else f"it writes {quoted(text)}"
        # One of them did write it, so each stays far likelier than any other code.
        yield Clue("writes the message", unit, line, reason, len(lines) ** -0.25)
        callers = graph.into(unit) if len(lines) == 1 and unit.kind in ("function", "table") else []
        for hop in callers if len(callers) <= _MOST_CALLERS else []:
            reason = f"it uses {title(unit)}, which writes {quoted(text)}"
            yield Clue("calls the message's writer", hop.source, hop.line, reason, len(callers) ** -0.5)


def phrases(prose: str, graph: HopGraph, codebase: Codebase) -> Iterator[Clue]:
    """People repeat a message without quoting it. A command that they typed is no message, though help repeats it."""
    stems = words.stems(_TYPED.sub("", prose))
    runs = [stems[at : at + _PHRASE_WORDS] for at in range(len(stems) - _PHRASE_WORDS + 1)][:_MOST_PHRASES]
    found: dict[tuple[str, int], tuple[int, float]] = {}
    for run in runs:
        hits = codebase.index.find("piece", [{run: 1.0}], 3, ("source",))
        for hit in hits if len(hits) < 3 else []:
            file = graph.units[hit.path]
            for line in range(hit.line, hit.end + 1):
                if (string := _STRING.search(file.text(line))) and words.contains(words.stems(string[1]), run):
                    count, strength = found.get((hit.path, line), (0, 0.0))
                    found[hit.path, line] = count + 1, max(strength, 1 / len(hits))
    # Two messages may begin alike, and the one that the report repeats more of is meant.
    repeated = {place for place, (count, _) in found.items() if count == max(own for own, _ in found.values())}
    for (path, line), (_, strength) in found.items():
        unit, share = graph.units[path].at(line), 1.0 if (path, line) in repeated else _SHORTER_PHRASE
        yield Clue("has a phrase", unit, line, "it has a text that the report repeats", strength * share)
        callers = graph.into(unit) if (path, line) in repeated and len(repeated) <= _FEW_ORIGINS else []
        for hop in callers if len(callers) <= _MOST_CALLERS else []:
            reason = f"it uses {title(unit)}, which has a text that the report repeats"
            yield Clue("calls the message's writer", hop.source, hop.line, reason, strength * len(callers) ** -0.5)


def raisers(errors: list[Error], graph: HopGraph, codebase: Codebase) -> Iterator[Clue]:
    """The lines that raise an exception of the repository's own."""
    for kind in dict.fromkeys(error.kind for error in errors if error.kind):
        users = [
            user
            for path, symbol in definitions(codebase, kind, 2)
            for user in codebase.uses.users(path, symbol)
            if user.use.kind in ("raise", "call") and role_of(user.path) == "source"
        ]
        for path, use in users if len(users) <= _MOST_PLACES else []:
            unit = graph.units[path].at(use.line)
            yield Clue("raises the error", unit, use.line, f"it raises {code(kind)}", 1 / len(users))


def fitting(text: str, units: list[Unit], likeness: Likeness) -> Iterator[Clue]:
    """The lines that could fail as an error of the language says."""
    for pattern, name in shapes_in(text):
        reason = f"it uses {code(name)}, which the error names" if name else "it takes an item at a fixed index"
        for unit in units:
            lines = (line for line, written in likeness.bodies[unit].code.items() if pattern.search(written))
            if line := next(lines, 0):
                yield Clue("could raise the error", unit, line, reason, 1.0 if name else 0.5)


def causing(prose: str, units: list[Unit], likeness: Likeness) -> Iterator[Clue]:
    for cause in usual_causes(prose):
        stems = words.stems(cause.code)
        for unit in units:
            if count := sum(likeness.bodies[unit].code_words.counts[stem] for stem in stems):
                reason = f"it deals with {cause.topic}, a usual cause of such a symptom"
                yield Clue("usual cause", unit, 0, reason, count / (count + 1))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _SHOWN_CHARACTERS else f'"{text[:_SHOWN_CHARACTERS].rstrip()}\u2026"'
