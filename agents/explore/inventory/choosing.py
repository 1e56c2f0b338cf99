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
from .writing import written

_NARROWED, _MOST_OTHERS = 12, 2
# Below the first score a list is not worth giving. From the second on it is likely, unless it has a close rival.
_LEAST_SCORE, _LIKELY_SCORE = 0.1, 0.36
# A list with this share of the best score is named too, and one with that share is a close rival.
_WORTH_NAMING, _CLOSE = 0.72, 0.92
_BESIDE_A_GUESS, _MOST_UNANSWERED = 0.55, 0.35


def inventory(request: Request, codebase: Codebase) -> Answer | None:
    subject = request.focus.subject
    question = read_question(subject, codebase)
    fit = Fit(question, codebase)
    listing = operation_listing(subject, fit, codebase) if question.wanted == "operations" else None
    if listing := listing or spelled_listing(subject, question, codebase):
        certainty: Certainty = "guess" if listing.doubt else "sure" if listing.is_spelled else "likely"
        return written(_followed(listing, fit, codebase), [], certainty, codebase)
    ranked = [] if set(question.unknown).intersection(subject.absent) else _ranked(fit, codebase)
    if not ranked or ranked[0][0] < _LEAST_SCORE:
        return None
    ranked = _with_twins(ranked)
    best, listing = ranked[0]
    is_answer = best >= _LIKELY_SCORE and fit.unanswered(listing) <= _MOST_UNANSWERED and _is_wanted(listing, question)
    rivals = _rivals(ranked, _WORTH_NAMING if is_answer else _BESIDE_A_GUESS)
    if lacking := [word for word in question.unknown if word in question.noun or word[0].isupper()]:
        listing.doubt = f"No file has {listed(map(code, lacking))}. If the code calls it something else, use that name."
    is_contested = any(score >= _CLOSE * best for score, _ in rivals)
    is_likely = is_answer and not (is_contested or listing.doubt)
    listing = _followed(_completed(listing, codebase), fit, codebase)
    return written(listing, [rival for _, rival in rivals], "likely" if is_likely else "guess", codebase)


def _ranked(fit: Fit, codebase: Codebase) -> list[tuple[float, Listing]]:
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
        named = [at for at, (_, one) in enumerate(ranked) if one.source not in OF_LINES or one.source == "marks"]
        for at in named[:_NARROWED]:
            score, whole = ranked[at]
            part = narrowed(whole, fit, codebase, question.condition)
            ranked[at] = score * fit.gain(whole, part), part
    return sorted(ranked, key=lambda pair: -pair[0])


def _is_wanted(listing: Listing, question: Question) -> bool:
    """Whether its members are the kind of thing that was asked for."""
    if listing.source == "reads" and listing.noun != "call" and not question.is_of_reading:
        return False
    is_of_uses = listing.source in ("calls", "reads", "namesakes")
    return is_of_uses if question.wanted == "operations" else question.wanted != "things" or not is_of_uses


def _with_twins(ranked: list[tuple[float, Listing]]) -> list[tuple[float, Listing]]:
    """Calls of one name on several receivers that fit alike, such as two jobs' `dispatch`, are one list."""
    best, first = ranked[0]
    twins = [one for score, one in ranked if score >= _CLOSE * best and (one.source, one.name) == ("calls", first.name)]
    if first.source != "calls" or len({twin.rule for twin in twins}) < 2:
        return ranked
    members = list({(member.path, member.line): member for twin in twins for member in twin.members}.values())
    rule = f"of {listed((twin.rule.removeprefix('of ') for twin in twins), 3)}"
    return [(best, replace(first, members=members, rule=rule, definition=None)), *ranked[1:]]


def _rivals(ranked: list[tuple[float, Listing]], share: float) -> list[tuple[float, Listing]]:
    """The next best lists that lead to other files."""
    (best, first), found = ranked[0], list[tuple[float, Listing]]()
    seen = {*first.paths, *(member.path for member in first.rest)}
    for score, listing in ranked[1:]:
        is_new = 2 * len(seen.intersection(listing.paths)) < len(listing.paths)
        if score >= share * best and is_new and len(found) < _MOST_OTHERS:
            found.append((score, listing))
            seen.update(listing.paths)
    return found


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
    return listing if listing.is_spelled else with_callers(listing, fit, codebase)


def _aside(member: Member, question: Question) -> str:
    if not question.covers(member.path):
        return f"Outside the {question.scope} code"
    return "In scripts and tools" if is_tooling(member.path) else ""
