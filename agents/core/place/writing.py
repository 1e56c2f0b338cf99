"""A place as an answer."""

from ....codebase.codebase import Codebase
from ....codebase.files.evidence import Evidence
from ....codebase.search.shown_text import ShownText
from ....config.wording import code, counted, listed
from ..excerpts import excerpt
from ..results import Answer, Certainty, Claim

MOST_PLACES = 8
_EXCERPT_LINES = 7
_FITS = {"whole": "is at", "part": "is part of the text at", "filled": "is made from the text at"}


def answer_at(summary: str, certainty: Certainty, claims: list[Claim], codebase: Codebase, advice: str = "") -> Answer:
    """It shows the code around the first place. No agent's check comes after it, so it makes its own."""
    kept = [claim for claim in claims if claim.evidence and all(map(codebase.confirms, claim.evidence))]
    return Answer(
        summary=summary,
        certainty=certainty,
        claims=kept,
        excerpts=[
            excerpt(place.path, place.line, codebase, _EXCERPT_LINES) for one in kept[:1] for place in one.evidence[:1]
        ],
        advice=advice,
        is_exhaustive=certainty == "sure",
    )


def quoted(heading: str, text: str, places: list[Evidence]) -> Claim:
    return Claim(heading=heading, text=text, evidence=places[:MOST_PLACES], form="quotes")


def others(count: int, noun: str) -> str:
    return f" There {'is' if count == 2 else 'are'} {counted(count - 1, f'more {noun}')}." if count > 1 else ""


def text_answer(found: list[ShownText], certainty: Certainty, codebase: Codebase) -> Answer:
    first = found[0]
    summary = f'"{first.text}" {_FITS[first.fit]} {code(first.written.place)}'
    if first.used:
        summary += f", and is shown by {listed((code(place.place) for place in first.used), 2)}"
    elif first.key:
        summary += ". No code spells its key, which may be put together at run time"
    claims = [quoted("Place", "The text", [shown.written for shown in found])]
    claims += [quoted("Shown by", code(shown.key), list(shown.used)) for shown in found[:MOST_PLACES]]
    return answer_at(f"{summary}.{others(len(found), 'such place')}", certainty, claims, codebase)
