"""The list for a request that spells its subject: the subclasses or the uses of a name, or the lines with a text."""

import re
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....config.wording import code
from ....routing.subject import Name, Subject
from . import vocabulary
from .abilities import asked_in, users
from .families import subclasses
from .listing import Listing, Member, Span
from .question import Question
from .uses import uses_of

# What stands in brackets or after these words is an example, and not the subject.
_EXAMPLES = re.compile(r"\([^()]+\)|\b(?:like|such as|e\.g\.|besides|apart from|other than)\s.*")
_MARKERS = re.compile(r"\b(?:TODO|FIXME|HACK|XXX)\b|@deprecated\b")
_QUOTED = re.compile(r'"([^"\n]{3,80})"')
# A name with a star for its end or its middle, such as `APP_*`.
_PATTERN = re.compile(r"\b[A-Za-z][\w.:-]+[_.:-]\*\w*")


def spelled_listing(subject: Subject, question: Question, codebase: Codebase) -> Listing | None:
    sentence = _EXAMPLES.sub("", question.sentence)
    if texts := _MARKERS.findall(sentence) or _QUOTED.findall(sentence):
        return _lines_with(texts, codebase)
    if (patterns := _PATTERN.findall(question.topic)) and (listing := _lines_with(patterns, codebase)):
        return _of_pattern(listing, question, codebase)
    is_about_classes = vocabulary.INHERITING.search(sentence) is not None
    for name in (name for name in subject.names if name.text in sentence):
        if is_about_classes:
            bases = [found for found in name.definitions if found.symbol.kind == "class"]
            listing = next((listing for base in bases for listing in subclasses(base, codebase)), None)
        else:
            listing = _uses(name, sentence, codebase) if question.wanted in ("places", "entry points") else None
        if listing and listing.members:
            return replace(listing, is_exact=len(name.definitions) <= 1)
    return None


def _of_pattern(listing: Listing, question: Question, codebase: Codebase) -> Listing:
    """Where a capability is asked for too, the lines that use it are the list."""
    asked = asked_in(question.topic, codebase)
    used = {(user.path, user.line) for capability in asked for user in users(capability, codebase)}
    members = [
        member if (member.path, member.line) in used else member._replace(aside="Other lines with such a name")
        for member in listing.members
    ]
    is_narrowed = not all(member.aside for member in members)
    return replace(listing, members=members if is_narrowed else listing.members, is_exact=False)


def _uses(name: Name, sentence: str, codebase: Codebase) -> Listing | None:
    # One plain word may be prose or a product's name, which something in the code happens to bear too.
    if len(words.parts(name.text)) == 1 and not re.search(
        rf"`{name.word}|{name.word}\(|callers of {name.word}", sentence
    ):
        return None
    parsed = [definition for definition in name.definitions if family_of(definition.path)]
    if len(parsed) == 1 and (listing := uses_of(parsed[0], codebase)).members:
        return listing
    return _lines_with([name.word], codebase) if name.definitions or "_" in name.word or name.owner else None


def _lines_with(texts: list[str], codebase: Codebase) -> Listing | None:
    spelling = re.compile("|".join(rf"(?<!\w){_as_expression(text)}(?!\w)" for text in texts))
    starts = (words.stems(text.partition("*")[0]) for text in texts)
    holders = {path for stems in starts if stems for path in codebase.index.holding("body", stems)}
    members = [
        Member(holder.qualified if holder else "", path, number, (Span(path, number, number),))
        for path in sorted(holders)
        if role_of(path) in ("source", "template")
        for number, line in enumerate(codebase.lines(path), start=1)
        if spelling.search(line)
        for holder in [codebase.outline(path).symbol_at(number)]
    ]
    rule = f"with {' or '.join(map(code, texts))}"
    return Listing("text", "line", rule, members, " ".join(texts), is_exact=True) if members else None


def _as_expression(text: str) -> str:
    return r"[\w.-]+".join(map(re.escape, text.split("*"))) if _PATTERN.fullmatch(text) else re.escape(text)
