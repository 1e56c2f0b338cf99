"""A list as an answer."""

from collections import Counter

from ....codebase.codebase import Codebase
from ....config.wording import code, counted, listed
from ...core.results import Answer, Certainty, Claim
from .listing import OF_LINES, WRAPPERS, Listing, Member, evidence_of

# A list of more members than this is given by file, and one of more lines than that without their text.
_ONE_BY_ONE, _QUOTED_LINES, _QUOTED_MEMBERS = 30, 24, 16
_NAMED_FILES, _NAMES_PER_FILE, _QUOTED_BESIDE, _NAMED_REST, _NAMED_APART = 2, 8, 12, 5, 4
# How many files are shown of a long list that is a guess, of its rival, and of what is set apart.
_LONG_LIST, _FILES_OF_GUESS, _FILES_OF_RIVAL, _FILES_APART = 12, 6, 4, 2
_NAME_IT = "name the function, the base class or the folder"
_ADVICE: dict[Certainty, str] = {
    "sure": "",
    "likely": f"If you mean another list, {_NAME_IT}.",
    "guess": f"Only words tie this list to the question. For a better one, {_NAME_IT}.",
}
_SINGULAR = {"have": "has", "are": "is", "do": "does"}


def written(listing: Listing, rival: Listing | None, certainty: Certainty, codebase: Codebase) -> Answer:
    by_heading: dict[str, list[Member]] = {"": [], WRAPPERS: []}
    for member in listing.members:
        by_heading.setdefault(member.aside, []).append(member)
    members = by_heading.pop("")
    if certainty == "guess" and len(_paths(members)) > _LONG_LIST:
        claims = _claims("The start of the list", _in_first_files(members, _FILES_OF_GUESS), listing, codebase)
    else:
        claims = _claims("The list", members, listing, codebase)
    if rival:
        claims.append(_alternative(rival, codebase))
    for heading, own in listing.beside.items():
        claims += _by_file(heading, own, codebase, is_quoted=len(own) <= _QUOTED_BESIDE)
    for heading, own in by_heading.items():
        if len(own) <= _NAMED_APART or heading == WRAPPERS or listing.source == "operations":
            claims += _claims(heading, own, listing, codebase)
        else:
            claims.append(_briefly(heading, counted(len(own), listing.noun), own, _FILES_APART, codebase))
    if listing.definition:
        path, symbol = listing.definition
        claims += _by_name("Defined at", [Member(symbol.qualified, path, symbol.line, ())], codebase)
    # The exceptions are worth knowing when they are few.
    if len(listing.rest) <= min(_NAMED_REST, len(members)):
        claims += _by_name("The others", listing.rest, codebase)
    is_of_operations = listing.source == "operations"
    return Answer(
        summary=_summary(listing, members, rival, certainty),
        certainty=certainty,
        claims=[claim for claim in claims if claim.evidence],
        unfollowed=listing.unfollowed,
        advice=listing.doubt or ("" if is_of_operations else _ADVICE[certainty]),
        is_exhaustive=certainty == "sure" or (certainty == "likely" and is_of_operations),
    )


def without_list(functions: list[Member], nearest: Listing | None, codebase: Codebase) -> Answer | None:
    if not (claims := _by_file("Closest in words", functions, codebase, is_quoted=False)):
        return None
    claims += [_alternative(nearest, codebase)] if nearest else []
    start = code(claims[0].evidence[0].path)
    summary = f"No list in the code fits the question. Perhaps start at {start}, which is closest to its words."
    return Answer(summary=summary, certainty="guess", claims=claims, advice=f"For a whole list, {_NAME_IT}.")


def _summary(listing: Listing, members: list[Member], rival: Listing | None, certainty: Certainty) -> str:
    apart = sum(member.aside not in ("", WRAPPERS) for member in listing.members)
    means = Counter(member.through for member in members if member.through)
    sentences = (
        "Perhaps this list:" if certainty == "guess" else "",
        _counted(listing, members) + _where(_paths(members), len(members)) + ".",
        f"Found by {listed((code(name) for name, _ in means.most_common()), 4)}." if means else "",
        listing.remark,
        f"{apart} more {'is' if apart == 1 else 'are'} set apart below." if apart else "",
        f"Or you may mean this one: {_counted(rival, rival.members)}." if rival else "",
    )
    return " ".join(filter(None, sentences))


def _paths(members: list[Member]) -> list[str]:
    return list(dict.fromkeys(member.path for member in members))


def _in_first_files(members: list[Member], most: int) -> list[Member]:
    shown = _paths(members)[:most]
    return [member for member in members if member.path in shown]


def _alternative(listing: Listing, codebase: Codebase) -> Claim:
    return _briefly("Or else", _counted(listing, listing.members), listing.members, _FILES_OF_RIVAL, codebase)


def _briefly(heading: str, text: str, members: list[Member], most_files: int, codebase: Codebase) -> Claim:
    shown = [member._replace(also=None) for member in _in_first_files(members, most_files)]
    ending = ":" if len(shown) == len(members) else ", such as"
    return Claim(heading=heading, text=text + ending, evidence=evidence_of(shown, codebase))


def _where(paths: list[str], members: int) -> str:
    if len(paths) <= _NAMED_FILES:
        return f", in {listed(map(code, paths))}" if paths else ""
    if len(paths) == members:
        return f", starting with {code(paths[0])}"
    return f", in {code(paths[0])} and {counted(len(paths) - 1, 'more file')}"


def _counted(listing: Listing, members: list[Member]) -> str:
    if not listing.condition:
        start, that, does = listing.rule.partition("that ")
        return f"{counted(len(members), listing.noun)} {start}{that}{_agreeing(does, len(members))}".strip()
    whole = f"{counted(len(listing.members) + len(listing.rest), listing.noun)} {listing.rule}".strip()
    return f"{len(members) or 'None'} of the {whole} {_agreeing(listing.condition, len(members))}"


def _agreeing(predicate: str, count: int) -> str:
    verb, space, rest = predicate.partition(" ")
    if count != 1 or not verb:
        return predicate
    singular = _SINGULAR.get(verb, f"{verb}es" if verb.endswith(("s", "ch")) else f"{verb}s")
    return singular + space + rest.replace("their ", "its ")


def _claims(heading: str, members: list[Member], listing: Listing, codebase: Codebase) -> list[Claim]:
    # The entries of a table have names of their own, also in a list of lines.
    is_of_lines = listing.source in OF_LINES and not any(member.also for member in members)
    if not is_of_lines and len(members) <= _ONE_BY_ONE:
        return _by_name(heading, members, codebase)
    return _by_file(heading, members, codebase, is_quoted=is_of_lines and len(members) <= _QUOTED_LINES)


def _by_file(heading: str, members: list[Member], codebase: Codebase, *, is_quoted: bool) -> list[Claim]:
    by_file: dict[str, list[Member]] = {}
    for member in members:
        by_file.setdefault(member.path, []).append(member._replace(also=None))
    return [
        Claim(
            heading=heading,
            text=listed((_label(member, is_quoted) for member in own if member.label), _NAMES_PER_FILE),
            evidence=places,
            form="quotes" if is_quoted else "places",
        )
        for own in by_file.values()
        if (places := evidence_of(own, codebase))
    ]


def _by_name(heading: str, members: list[Member], codebase: Codebase) -> list[Claim]:
    is_short = len(members) <= _QUOTED_MEMBERS
    return [
        Claim(heading=heading, text=_label(member, True), evidence=places, form="quotes" if is_quoted else "places")
        for member in members
        if (places := evidence_of([member], codebase))
        for is_quoted in [member.is_quoted and is_short]
    ]


def _label(member: Member, with_note: bool) -> str:
    note = f"({member.note})" if with_note and member.note else ""
    return f"{code(member.label) if member.label else ''} {note}".strip()
