"""Arguments: a literal, where nearly all calls give that parameter a translated text or a constant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...codebase.syntax.usage import OWN_OBJECT, Argument
from ...config.wording import code
from ..core.conventions import PREVAILING_SHARE, CodeSite, Departure, Norm, commonest
from . import catalogue
from .survey import Survey

# Every parameter of every function is tried, so some will agree by chance unless this many do.
AGREEING = 12
# No parameter is given translations by chance, so fewer will do.
TRANSLATED = 6
_LITERAL = "literal"
_TRANSLATOR = r"(?:_{1,2}l?|\$localize|\$?[tT][cr]?|trans(?:late)?|\w*gettext\w*|[lL]ang(?:\.|::)get)"
# A function that translates, or a member of a table of translations.
_TRANSLATES = re.compile(rf"(?:^|\.)(?:{_TRANSLATOR}$|\$strings\.)")
_CALLS_TRANSLATOR = re.compile(rf"(?<![\w$]){_TRANSLATOR}[(`]|\$strings\b")
_LABEL = re.compile(r"[A-Z][a-z]+[.!:]?")
# One word that these are given identifies something.
_LOOKS_UP = re.compile(r"(?i)get|find|filter|where")
_PROSE = re.compile(r"(?<![\w-])[A-Za-z][a-z]+,? [A-Za-z][a-z]+\b(?![-_=(])")
_QUOTED = re.compile(r"""(["'`])(.*?)\1""")
_PLACEHOLDER = re.compile(r"\{[^}]*\}|<[^>]*>")
_ON_PURPOSE = re.compile(r"(?i)(//|#).*(untranslated|not (be )?translat|on purpose|intentional)")
_ATTRIBUTE = re.compile(r'\s[\w-]+="[^"]*"')
_FOR_DEVELOPERS = re.compile(r"(?i)debug|developer|devtools")
_ARGUMENT_LINES = 2

_Given = Sequence[tuple[str, Argument]]


def departures(survey: Survey) -> Iterator[Departure]:
    for callee, given in _parameters(survey):
        translated = [(path, argument) for path, argument in given if _is_translated(argument)]
        if len(translated) >= TRANSLATED:
            yield from _untranslated(survey, callee, given, translated)
        # A text may stand for a type that is not defined yet.
        elif not survey.means(callee, "takes_type_names"):
            yield from _literals(survey, callee, given)


def _parameters(survey: Survey) -> Iterator[tuple[str, _Given]]:
    """The arguments of each parameter that is given some literals, and often a constant or a wrapped text."""
    by_name: defaultdict[str, list[tuple[str, tuple[Argument, ...]]]] = defaultdict(list)
    for path in survey.served:
        for call in survey.usage(path).calls:
            if call.arguments:
                by_name[call.name].append((path, call.arguments))
    by_callee: defaultdict[str, list[tuple[str, tuple[Argument, ...]]]] = defaultdict(list)
    for name, calls in by_name.items():
        by_callee[".".join(name.rsplit(".", 2)[-2:])] += calls
    for callee, calls in by_callee.items():
        if len(calls) <= TRANSLATED or "?" in callee:
            continue
        named = Counter(one.slot for _, arguments in calls for one in arguments if one.shape in ("constant", "wrapped"))
        for slot in (slot for slot, count in named.items() if count >= TRANSLATED):
            yield callee, [(path, one) for path, arguments in calls for one in arguments if one.slot == slot]


def _is_translated(argument: Argument) -> bool:
    return argument.shape in ("wrapped", "constant") and _TRANSLATES.search(argument.text) is not None


def _untranslated(survey: Survey, callee: str, given: _Given, translated: _Given) -> Iterator[Departure]:
    sites = ((CodeSite(path, argument.line, callee.rpartition(".")[2]), argument) for path, argument in given)
    plain = [site for site, argument in sites if _is_plain_prose(survey, site, argument)]
    norm = Norm("", "", [CodeSite(path, argument.line, "") for path, argument in translated], plain)
    packages = {survey.package(path) for path, _ in translated}
    for site in norm.outnumbered:
        message = f"This gives {code(callee)} a text that is not translated, while {norm.share('such texts')} are."
        is_due = norm.support >= PREVAILING_SHARE * norm.total and survey.package(site.path) in packages
        is_due = is_due and not _FOR_DEVELOPERS.search(site.path) and not _ON_PURPOSE.search(survey.text_up_to(site))
        fix = "Translate it as the others are."
        yield Departure(
            catalogue.ARGUMENT_FORM, site, norm, message, is_due, fix=fix, form=catalogue.UNTRANSLATED, cause=site.path
        )


def _is_plain_prose(survey: Survey, site: CodeSite, argument: Argument) -> bool:
    """A text that is built may have a translation among its parts, or no words of its own."""
    if argument.shape == "text":
        is_label = _LABEL.fullmatch(argument.text) and not _LOOKS_UP.match(site.word)
        return bool(is_label or _PROSE.search(argument.text))
    if argument.shape != "built" or _CALLS_TRANSLATOR.search(survey.text_at(site, _ARGUMENT_LINES)):
        return False
    quoted = _QUOTED.findall(_ATTRIBUTE.sub("", survey.text_at(site)))
    return any(_PROSE.search(_PLACEHOLDER.sub("#", text)) for _, text in quoted)


def _literals(survey: Survey, callee: str, given: _Given) -> Iterator[Departure]:
    """A variable may hold a constant, so it counts for neither side."""
    usual = commonest(
        "", [CodeSite(path, argument.line, "", way) for path, argument in given if (way := _form(argument))]
    )
    if usual.support <= len(given) / 2:
        return
    literals = [
        CodeSite(path, argument.line, callee.rpartition(".")[2], _LITERAL)
        for path, argument in given
        if argument.shape == "built" or (argument.shape in ("text", "number") and argument.text not in ("", "0", "1"))
    ]
    norm = Norm(usual.way, "", usual.following, literals)
    wrappers = {argument.text.rpartition(".")[2] for _, argument in given if argument.shape == "wrapped"}
    for site in norm.outnumbered:
        message = f"This gives {code(callee)} a literal, while {norm.share('such arguments')} are {norm.way}."
        # As in `url("home") + "?page=2"`.
        is_extended = any(wrapper in survey.text_at(site, 1) for wrapper in wrappers)
        yield Departure(
            catalogue.ARGUMENT_FORM, site, norm, message, norm.is_near_unanimous(AGREEING) and not is_extended
        )


def _form(argument: Argument) -> str:
    owner = argument.text.rpartition(".")[0]
    match argument.shape:
        case "constant":
            return f"constants of {code(owner)}" if owner else code(argument.text)
        case "wrapped":
            is_module = owner.isidentifier() and owner not in OWN_OBJECT and len(owner) > 1
            return f"passed through {code(owner if is_module else argument.text)}"
        case _:
            return ""
