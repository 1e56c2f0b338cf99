"""A list as an answer."""

from collections import Counter

from ....codebase.codebase import Codebase
from ....config.wording import code, counted, listed
from ...core.results import Answer, Certainty, Claim
from .listing import OF_LINES, WRAPPERS, Listing, Member, evidence_of

# A list of more members than this is given by file, and one of more lines than that without their text.
_ONE_BY_ONE, _QUOTED_LINES, _QUOTED_MEMBERS = 30, 24, 16
_NAMED_FILES, _NAMES_PER_FILE, _NAMED_REST, _NAMED_APART = 2, 8, 12, 4
_ADVICE: dict[Certainty, str] = {
    "sure": "",
    "likely": "If that is not the rule you mean, name the function, the base class or the folder.",
    "guess": "Only words tie this list to the question. Name the function, the base class or the folder.",
}


def written(listing: Listing, others: list[Listing], certainty: Certainty, codebase: Codebase) -> Answer:
    by_heading: dict[str, list[Member]] = {"": [], WRAPPERS: []}
    for member in listing.members:
        by_heading.setdefault(member.aside, []).append(member)
    claims = _claims("The list", by_heading[""], listing, codebase)
    for heading, members in list(by_heading.items())[1:]:
        if len(members) > _NAMED_APART and heading != WRAPPERS and listing.source != "operations":
            claims.append(Claim(heading=heading, text="", evidence=evidence_of(members, codebase)))
        else:
            claims += _claims(heading, members, listing, codebase)
    for heading, members in listing.beside.items():
        claims += _by_file(heading, members, codebase, is_quoted=len(members) <= _NAMED_REST)
    if listing.definition:
        path, symbol = listing.definition
        claims += _by_name("Defined at", [Member(symbol.qualified, path, symbol.line, ())], codebase)
    if 0 < len(listing.rest) <= _NAMED_REST:
        claims += _by_name("The others", listing.rest, codebase)
    claims += [
        Claim(heading="Other lists that may be meant", text=f"{_counted(other, other.members)}:", evidence=places)
        for other in others
        if (places := evidence_of([member._replace(also=None) for member in other.members], codebase))
    ]
    return Answer(
        summary=_summary(listing, by_heading[""], certainty),
        certainty=certainty,
        claims=claims,
        unfollowed=listing.unfollowed,
        advice=listing.doubt or ("" if listing.source == "operations" else _ADVICE[certainty]),
        is_exhaustive=certainty != "guess",
    )


def _summary(listing: Listing, members: list[Member], certainty: Certainty) -> str:
    paths = list(dict.fromkeys(member.path for member in members))
    apart = len(listing.members) - len(members)
    means = Counter(member.through for member in members if member.through)
    sentences = (
        "Perhaps this list:" if certainty == "guess" else "",
        _counted(listing, members) + _where(paths, len(members)) + ".",
        f"Found by {listed((code(name) for name, _ in means.most_common()), 4)}." if means else "",
        listing.remark,
        f"{apart} more {'is' if apart == 1 else 'are'} listed apart." if apart else "",
    )
    return " ".join(filter(None, sentences))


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
    return ("has" if verb == "have" else f"{verb}es" if verb.endswith(("s", "ch", "o")) else f"{verb}s") + space + rest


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
