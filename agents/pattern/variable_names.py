"""The name that nearly all variables of one type or one role have."""

from collections import defaultdict
from collections.abc import Iterator

from ...codebase.files.words import words_of
from ...codebase.syntax.usage import Argument
from ...config.wording import code
from ..core.conventions import CodeSite, Departure, Norm, commonest
from . import catalogue
from .survey import Survey

AGREEING = 15


def departures(survey: Survey) -> Iterator[Departure]:
    roles: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.served:
        for signature in survey.usage(path).signatures:
            kinds = [kind for _, kind in signature.parameters]
            for name, kind in signature.parameters:
                if kind and signature.name and kinds.count(kind) == 1:
                    roles[f"parameters of type {code(kind)}"].append(CodeSite(path, signature.line, name, name))
    for path in survey.tests:
        for line, match in survey.text_matches(survey.forms.test_parameter, path):
            roles[f"parameters of type {code(match[2])}"].append(CodeSite(path, line, match[1], match[1]))
    for callee, calls in survey.calls.items():
        if len(calls) <= AGREEING:
            continue
        for path, call in calls:
            if call.bound:
                roles[f"results of {code(callee)}"].append(CodeSite(path, call.line, call.bound, call.bound))
            match call.arguments:
                case [Argument(shape="text") as key, Argument(shape="variable") as value]:
                    roles[f"keys for {code(value.text)} in {code(callee)}"].append(
                        CodeSite(path, key.line, key.text, key.text)
                    )
                case _:
                    pass
            for argument in call.arguments:
                if argument.shape == "variable":
                    roles[f"variables in place {_place(argument.slot)} of {code(callee)}"].append(
                        CodeSite(path, argument.line, argument.text, argument.text)
                    )
    for noun, sites in roles.items():
        norm = commonest("", [site for site in sites if not site.way.startswith("_")])
        if norm.support > max(AGREEING / 2, len(norm.departing)):
            # One letter is at home in any short function.
            respelt = [site for site in norm.departing if len(site.way) > 1 and _is_respelling(site.way, norm.way)]
            for site in respelt:
                message = f"This is named {code(site.way)}, while {norm.share(noun)} are named {code(norm.way)}."
                is_due = (
                    norm.is_strong and norm.support >= AGREEING and len(respelt) == 1 and _is_among(survey, site, norm)
                )
                yield Departure(
                    catalogue.NAME_SPELLING, site, norm, message, is_due, fix=f"Rename it to {code(norm.way)}."
                )


def _place(slot: str) -> str:
    return str(int(slot) + 1) if slot.isdigit() else code(slot)


def _is_among(survey: Survey, site: CodeSite, norm: Norm) -> bool:
    """A package that has its own name throughout confuses nobody."""
    groups = set(survey.groups(site.path))
    return any(not groups.isdisjoint(survey.groups(other.path)) or other.path == site.path for other in norm.following)


def _is_respelling(one: str, other: str) -> bool:
    """`ctx` and `context`. A name with a further word, as `userCtx`, tells its variable from another."""
    short, long = sorted((one.lower(), other.lower()), key=len)
    letters = iter(long)
    return (
        len(words_of(one)) <= len(words_of(other)) + (len(other) == 1)
        and long != short + "s"
        and all(letter in letters for letter in short)
    )
