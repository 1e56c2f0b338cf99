"""Choosing among the lists that a question may mean."""

from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files.roles import is_tooling
from ....config.wording import code, listed
from ...core.request import Request
from ...core.results import Answer, Certainty
from .abilities import capability_listings
from .families import class_listings, folder_listings, table_listings
from .fit import Fit
from .listing import OF_LINES, Listing, Member
from .narrowing import narrowed
from .onward import with_callers, with_registry, with_what_runs
from .operations import operation_listing, with_entry_points
from .question import Question, read_question
from .spelled import spelled_listing
from .uses import use_listings, uses_of
from .votes import Votes
from .writing import without_list, written

_NARROWED = 12
# What is left of a list's score when search ranks none of its files.
_UNSUPPORTED = 0.3
# Below the first score a list is not worth giving. From the second on it is likely, unless it has a close rival.
_LEAST_SCORE, _LIKELY_SCORE = 0.14, 0.36
# A list with this share of the best score is a close rival. That share is enough beside a guess, and beside the uses
# of a name that is not just the question's words, since code often does one thing through several functions.
_CLOSE, _WORTH_NAMING = 0.85, 0.6
# A name with a smaller share of its words in the question is about something else.
_LEAST_ASKED = 0.5
_MOST_UNANSWERED, _LEAST_MEMBERS = 0.35, 3
_OF_USES = ("calls", "reads", "namesakes")

_Ranked = list[tuple[float, Listing]]


def inventory(request: Request, codebase: Codebase) -> Answer | None:
    subject = request.focus.subject
    question = read_question(subject, codebase)
    fit = Fit(question, codebase)
    listing = operation_listing(subject, fit, codebase) if question.wanted == "operations" else None
    if listing := listing or spelled_listing(subject, question, codebase):
        certainty: Certainty = "guess" if listing.doubt else "sure" if listing.is_exact else "likely"
        return written(_followed(listing, fit, codebase), None, certainty, codebase)
    if set(question.unknown).intersection(subject.absent):
        return None
    votes = Votes(question, codebase)
    ranked = _ranked(fit, votes, codebase)
    if not ranked or ranked[0][0] < _LEAST_SCORE:
        return None if question.unknown else without_list(votes.best_functions(), None, codebase)
    return _best(ranked, fit, votes, codebase)


def _best(ranked: _Ranked, fit: Fit, votes: Votes, codebase: Codebase) -> Answer | None:
    question, best, listing = fit.question, ranked[0][0], _with_twins(ranked, fit)
    if lacking := [word for word in question.unknown if word in question.noun or word[0].isupper()]:
        listing.doubt = f"No file has {listed(map(code, lacking))}. If the code calls it something else, use that name."
    is_answer = best >= _LIKELY_SCORE and _is_convincing(listing, fit)
    is_of_uses, asked = listing.source in _OF_USES, fit.asked_share(listing.name)
    is_loose = is_of_uses and (asked < 1 or fit.unanswered(listing) > 0)
    least = best * (_CLOSE if is_answer and not is_loose else _WORTH_NAMING)
    listing = _followed(_completed(listing, codebase), fit, codebase)
    rival = _rival(listing, [other for score, other in ranked[1:] if score >= least and _is_wanted(other, question)])
    if is_answer and not (rival or listing.doubt):
        return written(listing, None, "likely", codebase)
    if is_of_uses and asked < _LEAST_ASKED and not lacking:
        return without_list(votes.best_functions(), listing, codebase)
    return written(listing, rival, "guess", codebase)


def _ranked(fit: Fit, votes: Votes, codebase: Codebase) -> _Ranked:
    question = fit.question
    proposed = [
        *capability_listings(question, codebase),
        *class_listings(fit, codebase),
        *table_listings(fit, codebase),
        *folder_listings(fit, codebase),
        *use_listings(fit, codebase),
    ]
    # Words fit some single line or other in any repository.
    lists = [one for one in proposed if len(one.members) > 1 or one.source == "capability"]
    ranked = sorted(((fit.score(one), one) for one in lists), key=lambda pair: -pair[0])
    if question.wanted == "things" and question.is_selective:
        named = [at for at, (_, one) in enumerate(ranked) if _has_bodies(one, fit)]
        for at in named[:_NARROWED]:
            score, whole = ranked[at]
            part = narrowed(whole, fit, codebase, question.condition)
            ranked[at] = score * fit.gain(whole, part), part
    return sorted(((score * _backing(one, votes), one) for score, one in ranked), key=lambda pair: -pair[0])


def _has_bodies(listing: Listing, fit: Fit) -> bool:
    """Whether its members are pieces of code, in which a condition can be looked for."""
    if listing.source == "capability":
        return fit.is_head(listing) and all(one.spans[0].first < one.spans[0].last for one in listing.members)
    return listing.source not in OF_LINES or listing.source == "marks"


def _backing(listing: Listing, votes: Votes) -> float:
    """Code that uses a capability need have none of the question's words, so search has only half a say in it."""
    backing = _UNSUPPORTED + (1 - _UNSUPPORTED) * votes.support(listing)
    return (1 + backing) / 2 if listing.source == "capability" else backing


def _is_convincing(listing: Listing, fit: Fit) -> bool:
    """Two lines or two classes fit the words too easily."""
    is_list = listing.source == "capability" or len(listing.members) + len(listing.rest) >= _LEAST_MEMBERS
    return is_list and fit.unanswered(listing) <= _MOST_UNANSWERED and _is_wanted(listing, fit.question)


def _is_wanted(listing: Listing, question: Question) -> bool:
    """Whether its members are the kind of thing that was asked for."""
    if listing.source == "reads" and listing.noun != "call" and not question.is_of_reading:
        return False
    is_of_uses = listing.source in _OF_USES
    return is_of_uses if question.wanted == "operations" else question.wanted != "things" or not is_of_uses


def _with_twins(ranked: _Ranked, fit: Fit) -> Listing:
    """Calls of one name on receivers with the same words of the question, as two jobs' `dispatch`, are one list."""
    first = ranked[0][1]
    alike = ("calls", first.name, fit.terms_in(first.owner))
    twins = [one for _, one in ranked if (one.source, one.name, fit.terms_in(one.owner)) == alike]
    rules = list(dict.fromkeys(twin.rule.removeprefix("of ") for twin in twins))
    if first.source != "calls" or not fit.terms_in(first.owner) or len(rules) < 2:
        return first
    members = list({(member.path, member.line): member for twin in twins for member in twin.members}.values())
    return replace(first, members=members, rule=f"of {listed(rules, 3)}", definition=None)


def _rival(chosen: Listing, others: list[Listing]) -> Listing | None:
    """The next best list that leads to other files."""
    seen = {member.path for group in (chosen.members, chosen.rest, *chosen.beside.values()) for member in group}
    return next((other for other in others if 2 * len(seen.intersection(other.paths)) < len(other.paths)), None)


def _completed(listing: Listing, codebase: Codebase) -> Listing:
    """Uses were gathered by their spelling, and an import may rename what they use."""
    if listing.source not in ("calls", "reads") or listing.definition is None:
        return listing
    whole = uses_of(listing.definition, codebase)
    return whole if len(whole.members) >= len(listing.members) else listing


def _arranged(listing: Listing, fit: Fit, codebase: Codebase) -> Listing:
    """Set apart what lies outside the question, and put first the files of lines that fit it best."""
    question, members = fit.question, listing.members
    if listing.source in OF_LINES:
        best: dict[str, float] = {}
        for member in members:
            best[member.path] = max(best.get(member.path, 0.0), fit.of_member(member))
        members = sorted(members, key=lambda member: (-best[member.path], member.path, member.line))
    placed = [member._replace(aside=_aside(member, question) or member.aside) for member in members]
    return replace(listing, members=members if all(member.aside for member in placed) else placed)


def _followed(listing: Listing, fit: Fit, codebase: Codebase) -> Listing:
    listing = _arranged(listing, fit, codebase)
    if listing.source == "classes":
        return with_registry(listing, codebase)
    if listing.registers:
        return with_what_runs(listing, codebase)
    if listing.source not in OF_LINES or listing.source == "text":
        return listing
    if fit.question.wanted in ("entry points", "operations"):
        return with_entry_points(listing, codebase)
    return listing if listing.is_exact else with_callers(listing, fit, codebase)


def _aside(member: Member, question: Question) -> str:
    if not question.covers(member.path):
        return f"Outside the {question.scope} code"
    return "In scripts and tools" if is_tooling(member.path) else ""
