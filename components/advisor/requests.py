"""The user's own words, such as "I'd like a command for ..."."""

import re
from collections.abc import Iterator

from . import texts
from .events import Event, Session
from .patterns import Pattern, slug
from .results import Component

_WISH = (
    r"(?:I|we)(?:['\u2019]d| would)(?: really)? (?:like|love)(?: to have)?|I wish (?:there w(?:as|ere)|(?:I|we) had)"
    r"|it(?:['\u2019]d| would) be \w+ to have|(?:I|we) want|(?:can|could) (?:I|we) (?:have|get)"
)
_PURPOSE = r" (?:for|to|that|which) (?P<purpose>[^\n.?!]{3,200})"
# "Add a command that exports users" and "I need a command to list files" ask for code, and not for a component.
_REQUESTS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\b(?:{_WISH}) (?:an?|one) (?:(?:new|single|custom|slash|reusable) )*(?P<type>command|skill|(?:sub-?)?agent)"
        + _PURPOSE,
        r"\b(?:create|make|write|add|need)(?: me| us)? an? (?:new |custom )*(?P<type>slash command|skill|sub-?agent)"
        + _PURPOSE,
        r"\b(?:turn|make) (?P<purpose>this|that|these|those)(?: steps)? (?:into )?an? (?:slash )?"
        r"(?P<type>command|skill|(?:sub-?)?agent)\b",
    )
]
_DECLINED = re.compile(r"\b(?:don't|do not|never|not)\s+$", re.IGNORECASE)
_POINTS_BACK = re.compile(r"(?:\w+ ){0,3}(?:this|that|these|those|it)\b(?: steps| for me| again| \w+ time)*\W*$", re.I)
_NAME_WORDS = 3


def merged(patterns: list[Pattern], sessions: list[Session]) -> list[Pattern]:
    """A request adds to the pattern that it is about, or is one of its own."""
    patterns = list(patterns)
    for session in sessions:
        for event, kind, purpose in _requests(session):
            own = [pattern for pattern in patterns if pattern.type == kind]
            if _POINTS_BACK.match(purpose):
                found = _last_before(event, session, own)
            else:
                found = next((pattern for pattern in own if _is_about(purpose, pattern)), None)
                if found is None and (name := slug(*texts.content_words(purpose)[:_NAME_WORDS])):
                    found = Pattern(
                        kind, name, purpose, known_as=(name,), sections={"Purpose": f"As asked: {purpose}."}
                    )
                    found.benefits.append("It is one call, where now it has to be explained each time.")
                    patterns.append(found)
            if found:
                found.reasons["explicit_request"] = f"You asked for a {kind}."
                found.saw([event])
    return patterns


def _requests(session: Session) -> Iterator[tuple[Event, Component, str]]:
    for event in session:
        if event.kind != "prompt":
            continue
        text = texts.prose(event.text)
        found = next(filter(None, (form.search(text) for form in _REQUESTS)), None)
        if found and not _DECLINED.search(text[: found.start()]):
            noun = found["type"].lower()
            yield (
                event,
                "command" if "command" in noun else "skill" if noun == "skill" else "subagent",
                found["purpose"],
            )


def _is_about(purpose: str, pattern: Pattern) -> bool:
    asked = texts.stems(purpose)
    shared = asked & texts.stems(f"{pattern.name} {pattern.subject}")
    return 2 * len(shared) >= len(asked) > 0 or any(texts.mentions(purpose, phrase) for phrase in pattern.known_as)


def _last_before(request: Event, session: Session, patterns: list[Pattern]) -> Pattern | None:
    seen = {place: pattern for pattern in patterns for place, _ in pattern.occurrences}
    earlier = reversed(session[: session.index(request)])
    return next((seen[event.place] for event in earlier if event.place in seen), None)
