"""Lists of what clients can call: routes, procedures and a socket's events."""

from collections import Counter
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of, stem_of
from ....codebase.libraries.conventions import spoken
from ....codebase.search.lookup import rarity
from ....codebase.search.query import Term
from ....codebase.semantic.sources import Definition
from ....codebase.web.application import Applications
from ....codebase.web.surface import Operation, Transport, operations, unlisted_routes
from ....config.wording import code, counted, listed
from ....routing.subject import Subject
from ...core.results import Observation
from . import vocabulary
from .abilities import asked_in
from .fit import Fit
from .listing import Listing, Member, Span, evidence_of
from .narrowing import narrowed
from .question import Question, terms_of, whole_expressions

_TRANSPORTS: dict[Transport, tuple[str, ...]] = {
    "procedure": ("procedure", "mutation"),
    "event": ("socket", "websocket"),
}
_CALLS_FOLLOWED, _MOST_CALLERS = 3, 30
# When more than this share has no guard, the likelier truth is one check for all that was not recognised.
_MOSTLY_OPEN = 0.6


def operation_listing(subject: Subject, fit: Fit, codebase: Codebase) -> Listing | None:
    question, named = fit.question, spoken(codebase.libraries)
    said = [kind for kind, cues in _TRANSPORTS.items() if any(map(question.says, (*cues, *named.get(kind, ()))))]
    chosen, rule = _chosen(subject, question, said, all_operations(codebase))
    if not chosen or ("event" in question.noun and chosen[0].transport != "event"):
        return None
    transports = {operation.transport for operation in chosen}
    noun = chosen[0].transport if len(transports) == 1 else "endpoint"
    listing = Listing("operations", noun, rule, [_member(operation) for operation in chosen], "")
    if unlisted := unlisted_routes(Applications(codebase, codebase.paths("source"))):
        places = evidence_of([Member("", path, line, ()) for path, line in unlisted], codebase)
        text = f"Left out, in scripts or in routers that nest too deeply: {counted(len(unlisted), 'route')}."
        listing.unfollowed.append(Observation(text=text, evidence=places))
    sentence = vocabulary.END_OF_CONDITION.split(question.sentence)[0]
    if vocabulary.OPEN.search(sentence) or (vocabulary.NEGATION.search(sentence) and vocabulary.LOGIN.search(sentence)):
        return _open(listing, chosen, codebase)
    given = f"{question.noun} {question.condition}".split()
    plain = vocabulary.METHOD.sub("", " ".join(word for word in given if not word.startswith("/")))
    usual = vocabulary.ABOUT_OPERATIONS.union(*named.values())
    asked = " ".join(word for word in plain.split() if word.lower().strip(",").removesuffix("s") not in usual)
    if found := _guarded(listing, chosen, asked, question, codebase):
        return found
    if not terms_of(asked, codebase):
        return None if question.unknown or vocabulary.LOGIN.search(asked) else replace(listing, is_exact=True)
    by_name = _named(listing, chosen, asked, question, codebase)
    if by_name and not by_name.doubt and not asked_in(asked, codebase):
        return by_name
    # What a handler does is better told by its code than by one word of its URL.
    by_code = narrowed(_with_surroundings(listing, codebase), fit, codebase, asked)
    return by_code if by_code.condition else by_name


def all_operations(codebase: Codebase) -> list[Operation]:
    return codebase.remembered(operations, lambda: operations(Applications(codebase, codebase.paths("source"))))


def with_entry_points(listing: Listing, codebase: Codebase) -> Listing:
    """Say of each member from which operations it is reached."""
    members: list[Member] = []
    for member in listing.members:
        reaching = _reaching(member, codebase) if len(listing.members) <= _MOST_CALLERS else []
        note = f"from {listed((code(operation.label) for operation in reaching), 3)}" if reaching else member.note
        also = (reaching[0].path, reaching[0].line) if reaching and reaching[0].path != member.path else None
        members.append(member._replace(note=note, also=also or member.also))
    return replace(listing, members=members)


def _reaching(member: Member, codebase: Codebase) -> list[Operation]:
    every, places = all_operations(codebase), [(member.path, member.line)]
    for _ in range(_CALLS_FOLLOWED + 1):
        if found := [one for path, line in places for one in every if one.path == path and one.line <= line <= one.end]:
            return found
        holders = [Definition(path, at) for path, line in places if (at := codebase.facts(path).symbol_at(line))]
        users = (user for holder in dict.fromkeys(holders) for user in codebase.uses.users(*holder))
        places = [(path, use.line) for path, use in users if role_of(path) == "source"][:_MOST_CALLERS]
    return []


def _chosen(
    subject: Subject, question: Question, said: list[str], every: list[Operation]
) -> tuple[list[Operation], str]:
    """Those of the transport, the methods and the prefix that the question gives."""
    chosen = [one for one in every if one.transport in said] or [one for one in every if one.transport != "event"]
    rule = ""
    if methods := vocabulary.METHOD.findall(question.sentence):
        chosen = [one for one in chosen if not one.method or any(method in one.method for method in methods)]
        rule = f"for {listed(methods)} "
    if prefixes := [url.rstrip("/*") for _, url in subject.urls if url in question.sentence]:
        chosen = [one for one in chosen if any(f"{prefix}/" in f"{one.address}/" for prefix in prefixes)]
        rule += f"under {listed(map(code, prefixes))}"
    return chosen, rule.strip()


def _member(operation: Operation, note: str = "", aside: str = "") -> Member:
    path, line = operation.path, operation.line
    label = operation.label
    if operation.transport == "procedure":
        label = operation.address if "." in operation.address else f"{stem_of(path)}.{operation.address}"
    also = operation.registered if operation.registered[0] != path else None
    handler = code(operation.handler) if operation.handler not in ("", operation.method) else ""
    return Member(
        label, path, line, (Span(path, line, operation.end),), ", ".join(filter(None, (handler, note))), also, aside
    )


def _open(listing: Listing, chosen: list[Operation], codebase: Codebase) -> Listing:
    accesses = [(operation, operation.access()) for operation in chosen]
    members = [_member(one, code(access.names[0])) for one, access in accesses if access.state == "waived"]
    members += [_member(one) for one, access in accesses if access.state == "open"]
    aside = "No known guard, but their code refuses some callers"
    members += [_member(one, aside=aside) for one, access in accesses if access.state == "own"]
    rest = [_member(one) for one, access in accesses if access.state in ("guarded", "unknown")]
    listing = replace(listing, members=members, rest=rest, condition="need no login")
    states = {access.state for _, access in accesses}
    listing.is_exact = states == {"guarded", "waived"} and not listing.unfollowed
    guards = Counter(name for _, access in accesses if access.state == "guarded" for name in access.names)
    if guards:
        listing.remark = f"The others are guarded by {listed((code(name) for name, _ in guards.most_common()), 3)}."
    if sum(access.state == "open" for _, access in accesses) > _MOSTLY_OPEN * len(chosen):
        listing.doubt = "So many have none that a check for the whole application may have been missed."
    if unknown := [_member(one) for one, access in accesses if access.state == "unknown"]:
        text = f"{counted(len(unknown), listing.noun)} whose handler or middleware was not found may be open too:"
        listing.unfollowed.append(Observation(text=text, evidence=evidence_of(unknown, codebase)))
    return listing


def _guarded(
    listing: Listing, chosen: list[Operation], asked: str, question: Question, codebase: Codebase
) -> Listing | None:
    """Those with the guard whose name has most words of the question, or with any if that only speaks of logging in."""
    is_demand, is_of_login = (pattern.search(asked) is not None for pattern in (vocabulary.DEMAND, vocabulary.LOGIN))
    terms = [term for term in terms_of(vocabulary.DEMAND.sub("", asked), codebase) if len(term.own) == 1]
    if question.is_negated or not (is_demand or len(terms) > 1):
        return None
    accesses = (operation.access() for operation in chosen)
    guards = [access.names if access.state == "guarded" else () for access in accesses]
    held = {name: sum(term.strength_in(words.stems(name)) > 0 for term in terms) for own in guards for name in own}
    least = 0 if is_demand and is_of_login and len(terms) <= 1 else max(1 if is_demand else 2, *held.values(), 0)
    names = [name for name, count in held.items() if count >= least]
    wording = listed(map(code, names), 3).replace(" and ", " or ")
    is_spelled = len(names) == 1 and len(words.parts(names[0])) > 1 and names[0] in question.sentence
    listing = replace(listing, is_exact=is_spelled and not listing.unfollowed)
    return _split(listing, [any(name in names for name in own) for own in guards], f"are guarded by {wording}")


def _named(
    listing: Listing, chosen: list[Operation], asked: str, question: Question, codebase: Codebase
) -> Listing | None:
    """Those whose URL or handler has the question's rarest word that any has."""
    names = [
        words.stems(f"{operation.address} {operation.handler} {' '.join(operation.layers)}") for operation in chosen
    ]
    keys, passed_over = list[Term](), list[Term]()
    for alternative in [] if question.is_negated else vocabulary.ALTERNATIVES.split(asked):
        terms = whole_expressions(terms_of(alternative, codebase))
        held = [term for term in terms if any(map(term.strength_in, names))]
        keys += sorted(held, key=lambda term: (-len(term.own), -rarity(codebase, term)))[:1]
        passed_over += [
            term for term in terms if len(term.own) == 1 and not any(term.own[0] in key.own for key in keys)
        ]
    said = " or ".join(f'"{term.label}"' for term in keys)
    kept = [any(term.strength_in(own) for term in keys) for own in names]
    if len(passed_over) >= len(keys):
        listing = replace(
            listing, doubt="Only one of the question's words chose them. Name the function that they call."
        )
    return _split(listing, kept, f"are named for {said}")


def _split(listing: Listing, kept: list[bool], condition: str) -> Listing | None:
    members = [member for member, is_kept in zip(listing.members, kept, strict=True) if is_kept]
    rest = [member for member, is_kept in zip(listing.members, kept, strict=True) if not is_kept]
    return replace(listing, members=members, rest=rest, condition=condition) if members else None


def _with_surroundings(listing: Listing, codebase: Codebase) -> Listing:
    """A handler's code begins with its decorators, and includes the line that registers it."""
    members: list[Member] = []
    for member in listing.members:
        facts, (path, first, last) = codebase.facts(member.path), member.spans[0]
        decorators = (use for use in facts.uses if use.kind == "decorator" and use.within >= 0)
        top = min((use.line for use in decorators if facts.symbols[use.within].line == first), default=first)
        registering = [Span(member.also[0], member.also[1], member.also[1])] if member.also else []
        members.append(member._replace(spans=(Span(path, min(top, first), last), *registering)))
    return replace(listing, members=members)
