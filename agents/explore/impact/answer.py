"""Wording what depends on the thing that changes."""

import re
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.search.usages import Grade
from ....config.wording import code, counted, listed
from ...core.request import Request
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import Lines, by_file, evidence_of, size_of
from .reach import Place, Reach, reaches

_IGNORED = re.compile(
    r"(?i)\b(?:ignor(?:e|ing)|excluding|except(?: for)?|apart from|leaving out|not counting) ([^,.?]+)"
)
_HOMES_SHOWN, _POSSIBLE_FILES, _POSSIBLE_QUOTED, _NAMESAKES_SHOWN = 4, 5, 12, 3


def impact(request: Request, codebase: Codebase) -> Answer | None:
    subject = request.focus.subject
    found = reaches(subject, codebase)
    if not found:
        return None
    ignored = {stem for phrase in _IGNORED.findall(subject.prose) for stem in words.stems(phrase)}

    def is_ignored(path: str) -> bool:
        return bool(ignored.intersection(words.stems(f"{path.partition('/')[0]} {path.rpartition('.')[2]}")))

    homes = [home for reach in found for home in reach.homes[:_HOMES_SHOWN] if not is_ignored(home[0])]
    overrides = [(path, symbol.line) for reach in found for path, symbol in reach.overrides]
    every = _graded(found, ("resolved", "named"), {*homes, *overrides})
    used, asides = listing.split(every, codebase)
    left_out = {path: used.pop(path) for path in list(used) if is_ignored(path)}
    possible = listing.split(_graded(found, ("possible",), set(homes)), codebase)[0]
    label, are_few = listed(reach.label for reach in found), sum(map(len, possible.values())) <= _POSSIBLE_QUOTED
    claims = [
        *_quoted("Definition" if found[0].is_defined else "Model", by_file(homes), label, codebase),
        *_quoted("Overrides and interfaces", by_file(overrides), label, codebase),
        *listing.layer_claims(used, codebase),
        *listing.file_claims("Possible uses", possible, codebase, _POSSIBLE_FILES, quotes=are_few),
        *listing.aside_claims(asides, codebase),
    ]
    if left_out:
        text = f"{counted(len(left_out), 'file')} that you left out:"
        claims.append(Claim(heading="Also in", text=text, evidence=evidence_of(left_out, codebase)))
    certainties = {reach.certainty for reach in found}
    return Answer(
        summary=_summary(found, homes, used, possible, asides),
        certainty="guess" if "guess" in certainties else "likely" if "likely" in certainties else "sure",
        claims=claims,
        unfollowed=list(_unfollowed(found, used, asides, codebase)),
        advice=found[0].advice,
        is_exhaustive="guess" not in certainties,
    )


def _graded(found: list[Reach], grades: tuple[Grade, ...], without: set[Place]) -> Lines:
    """Files in which the resolver confirms a use come first, and then those with the most lines."""
    usages = [usage for reach in found for usage in reach.usages if usage.grade in grades]
    using = {usage.path for usage in usages if not usage.is_import}
    usages = [usage for usage in usages if not (usage.is_import and usage.path in using)]
    lines = by_file(sorted({(usage.path, usage.line) for usage in usages} - without))
    confirmed = {usage.path for usage in usages if usage.grade == "resolved"}
    return {path: lines[path] for path in sorted(lines, key=lambda path: (path not in confirmed, -len(lines[path])))}


def _quoted(heading: str, lines: Lines, label: str, codebase: Codebase) -> Iterator[Claim]:
    if evidence := evidence_of(lines, codebase):
        holders = listing.holders_of(lines, codebase).removeprefix("in ")
        yield Claim(heading=heading, text=holders or label, evidence=evidence, form="quotes")


def _summary(found: list[Reach], homes: list[Place], used: Lines, possible: Lines, asides: dict[str, Lines]) -> str:
    label, first = listed(reach.label for reach in found), found[0]
    layers = listing.by_layer(used)
    spread = f" ({', '.join(f'{layer} {len(part)}' for layer, part in layers.items())})" if len(layers) > 1 else ""
    uses = f"used on {size_of(used)}{spread}"
    verb = "are" if len(found) > 1 else "is"
    if first.certainty == "guess":
        label, verb = f"You may mean {label}, which", "is"
    if homes:
        path, line = homes[0]
        home = f"{label} {verb} {'defined' if first.is_defined else 'named by its model'} at {code(f'{path}:{line}')}"
        home += f" and in {counted(len(homes) - 1, 'more place')}" if len(homes) > 1 else ""
        opening = f"{home}, and {uses}." if used else f"{home}. No certain use of it was found in the source."
    elif used:
        opening = f"{label} {verb} {uses}, starting with {code(next(iter(next(iter(layers.values())))))}."
    else:
        opening = f"{label} {verb} not certainly used anywhere in the source."
    overrides = sum(len(reach.overrides) for reach in found)
    besides = [f"{counted(overrides, 'other method')} must keep the same signature"] if overrides else []
    besides += [f"{counted(sum(map(len, possible.values())), 'more line')} may use it"] if possible else []
    besides += [f"it is also in {listing.asides_counted(asides)}"] if asides else []
    rest = "; ".join(besides)
    return f"{opening} {rest[0].upper()}{rest[1:]}." if rest else opening


def _unfollowed(found: list[Reach], used: Lines, asides: dict[str, Lines], codebase: Codebase) -> Iterator[Observation]:
    if namesakes := listing.split(_graded(found, ("namesake",), set()), codebase)[0]:
        shown = {path: lines[:1] for path, lines in list(namesakes.items())[:_NAMESAKES_SHOWN]}
        text = f"Left out: {size_of(namesakes)} where the name belongs to something else, such as"
        yield Observation(text=text, evidence=evidence_of(shown, codebase))
    if unread := sum(reach.unread for reach in found):
        yield Observation(
            text=f"The word is so common that {counted(unread, 'file')} with it went unread.", evidence=[]
        )
    if not any(reach.is_data for reach in found):
        yield Observation(
            text="Names and addresses that are put together at run time, and other repositories.", evidence=[]
        )
        return
    gaps = ["code that copies or serialises whole objects", "values that travel on under another name"]
    gaps += ["the rows already stored"] if "migration" in asides else []
    gaps += ["clients outside this repository"] if any(layer_of(path) == "API" for path in used) else []
    text = listed(gaps)
    yield Observation(text=f"{text[0].upper()}{text[1:]}.", evidence=[])
