"""The words with which people ask for a change, name a model for it, and say what sort of thing they want."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

Intent = Literal["add", "change", "fix", "rename", "remove", "split", "review"]
Sort = Literal["setting", "option", "field"]


def _any_of(phrases: str) -> str:
    return rf"\b(?:{'|'.join(phrase.strip() for phrase in phrases.split(', '))})\b"


# What follows one of these is the thing that is added, removed or renamed.
_NAMING_VERBS: dict[Intent, str] = {
    "add": "add(?:s|ed|ing)?, create, implement, build, introduce, support, integrate, offer",
    "remove": "remov(?:e|ing), delete, drop, get rid of, rip out, take out, retire",
    "rename": "renam(?:e|ing)",
}
_VERBS: dict[Intent, str] = {
    "add": "allow, expose, let(?!'s| us\\b| me\\b)",
    "split": "split, extract, move, pull out, break up, break out, factor out, separate",
    "change": "restructure, reorgani[sz]e, rewrite, migrate, change, update, replace, switch, make, use, turn",
    "fix": "fix(?:e[sd])?, debug, bug, crash(?:es)?, fails?, broken",
    "review": "why, where, audit, review, investigate, explain, check (?:if|whether|that|for), how (?:does|do|is|are),"
    " ^is, ^are",
}
# In a request for a change, this is as good as "add".
_WISH = re.compile(r"(?i)\b(?:needs?|wants?|(?<=d )like)(?= an? )")
_PATTERNS: list[tuple[Intent, bool, re.Pattern[str]]] = [
    (intent, table is _NAMING_VERBS, re.compile(_any_of(verbs), re.IGNORECASE))
    for table in (_NAMING_VERBS, _VERBS)
    for intent, verbs in table.items()
]
# A verb asks for something when only such words come before it in its clause: "Let's remove", not "People delete".
_LEAD_INS = frozenset(
    """
    i we you d s m re ll am are can could would should please pls let lets want wanna need like love to how do what
    where so ok just now also then time it take best the way help me us going plan refactor and
    """.split()
)
_CLAUSE_START = re.compile(r"[.?!:;,]\s|\n| so ")

_BEFORE_MODEL = _any_of(
    "(?:(?:just|much|exactly) )?like, similar(?:ly)? to, (?:in )?the (?:same )?way(?: as| that)?(?! to| of),"
    " same (?:\\w+ )?as, modell?ed (?:on|after), based on, follow(?:ing)?(?= the| what| how), mirroring, as with,"
    " as we (?:do|did|have), next to, alongside, beside, analogous to, (?:equivalent|counterpart) (?:of|to)"
)
_NO_COMPARISON = (
    r"(?<!'d )(?<!\u2019d )(?<!would )(?<!looks )(?<!seems )(?<!\bI )(?<!\bwe )(?<!\bby )(?<!thing )(?<!things )"
    r"(?:(?<!look )(?<!feel )|(?!like an? ))"
)
_UP_TO_PAUSE = r"(?:(?!\s(?:but|so|when|which|that|because)\s|\sand\s(?:[a-z]+\s){2})(?:[^,;?!.\n]|\.(?=\w))){1,120}"
_MODELS = (
    re.compile(rf"{_NO_COMPARISON}{_BEFORE_MODEL}\s+(?!(?:it|this|that)\b\W*(?:[.,;?!]|$))({_UP_TO_PAUSE})", re.I),
    # "Slack already has one", "we already support Slack".
    re.compile(rf"((?:[\w`-]+ ){{1,4}}already (?:ha(?:s|ve)|do(?:es)?|supports?|offers?)\b{_UP_TO_PAUSE})", re.I),
)

# "Make the column longer" is about one that is there.
_A_NEW = r"(?:an?|new|add(?:ed)?|another|extra) (?:(?!(?:to|in|on|of|the) )[\w`\"-]+ ){0,4}"
_BY_WAY_OF = r"(?:an?|new|add|via|through|from|by|with|in|using) (?:the |our )?(?:[\w`-]+ )?"
_CONFIGURATION = r"config(?:uration)?(?= (?:option|flag|setting|key|value|file|and|so|to)\b|`|[.,;?]|$)"
# The first row with a phrase that the request has decides.
_SORTS: dict[str, tuple[Sort, ...]] = {
    f"{_BY_WAY_OF}(?:env|environment variables?|{_CONFIGURATION})": ("setting",),
    f"{_A_NEW}(?:cli|command.line) (?:flag|option|switch|argument)": ("option",),
    f"{_A_NEW}(?:field|column|attribute|property|date(?= (?:to|on) )), (?:\\w+able|setting|option) per": ("field",),
    "(?:admin|global|instance|server|site)(?:.wide)? (?:setting|option|toggle), configurable,"
    " (?:let|allow|want) (?:the )?(?:admin|operator)s? (?:to )?(?:be able to )?"
    "(?:restrict|require|set|choose|list|turn|disable|limit|configure)": ("setting",),
    f"{_A_NEW}(?:setting|toggle|preference), its own setting": ("setting", "field"),
    f"{_A_NEW}(?:option|flag), opt.(?:in|out)": ("setting", "field", "option"),
    f"{_A_NEW}per(?! (?:second|minute|hour|day|page|request)), (?:have|get|set) (?:its|their) own": ("field",),
}
_HOW_IT_IS_SET = re.compile(
    _any_of(
        "env(?:ironment)?(?: var(?:iable)?s?)?(?: flag)?, config(?:uration)? (?:option|flag|setting), configurable,"
        " an? (?:option|setting|flag|toggle), (?:field|column)(?= (?:to|on|for|in) )"
    ),
    re.IGNORECASE,
)
_RULING_OUT = re.compile(
    r"[^.;!?\n]*(?:\bleave\b[^.;!?\n]{1,60}\b(?:alone|as (?:it )?is|untouched)|\b(?:don'?t|do not) touch|\bout of scope"
    r"|\b(?:can|will) (?:come later|wait))\b[^.;!?\n]*",
    re.IGNORECASE,
)
_REPLACING = re.compile(
    _any_of("replac(?:e|ing), swap(?:ping)?, ditch, instead of, in favou?r of, (?:mov|migrat|switch)\\w* (?:away|off)")
    + r"|\bfrom `?(?!v?\d)([\w@./-]+)`? (?:over )?to `?(?!\1|v?\d|the\b|latest)",
    re.IGNORECASE,
)
_FIELD = re.compile(r"(?i)(\w+)[`\"']? (?:field|column|attribute|property)\b")
_OPTION = re.compile(r"(?<![\w-])--[a-z]")

_CHARACTERS_READ = 1500


class Verb(NamedTuple):
    intent: Intent
    start: int
    end: int
    takes_object: bool


class ModelClause(NamedTuple):
    start: int
    end: int
    model: str


def asking_clause(text: str) -> Verb | None:
    """The first verb that stands as an order or a wish."""
    for verb in _verbs(text, is_change=True):
        before = _CLAUSE_START.split(text[: verb.start])[-1]
        if verb.intent != "review" and _LEAD_INS.issuperset(re.findall(r"\w+", before.lower())):
            return verb
    return None


def first_intent(text: str, is_change: bool) -> Verb | None:
    """In a request for a change, a verb in mid-sentence more often tells what users do than what is wanted."""
    return next(
        (verb for verb in _verbs(text, is_change) if not is_change or verb.intent in ("add", "fix", "rename")), None
    )


def model_clauses(text: str) -> list[ModelClause]:
    """In the text's order. None overlaps another."""
    found = sorted(
        ModelClause(match.start(), match.end(), match[1].strip()) for model in _MODELS for match in model.finditer(text)
    )
    kept: list[ModelClause] = []
    for clause in found:
        if not kept or kept[-1].end <= clause.start:
            kept.append(clause)
    return kept


def sorts_in(own: str, whole: str) -> tuple[Sort, ...]:
    """`own` is the request without its model."""
    found = (
        sorts for text in (own, whole) for phrases, sorts in _SORTS.items() if re.search(_any_of(phrases), text, re.I)
    )
    sorts = next(found, ())
    return ("option",) if _OPTION.search(whole) and sorts != ("setting",) else sorts


def head_of_field(text: str) -> str:
    """In "an optional token field", "token"."""
    found = _FIELD.search(text[:_CHARACTERS_READ])
    return found[1] if found else ""


def is_replacement(text: str) -> bool:
    """Whether one library is to give way to another, and not to a newer version of itself."""
    return _REPLACING.search(text[:_CHARACTERS_READ]) is not None


def without_sorts(text: str) -> str:
    """An "env var" says how something is set, and nothing of the code in which it takes effect."""
    return _HOW_IT_IS_SET.sub(" , ", text)


def without_exclusions(text: str) -> str:
    """Less the sentences that say what to leave alone, unless those are all."""
    kept = _RULING_OUT.sub("", text[:_CHARACTERS_READ]) + text[_CHARACTERS_READ:]
    return kept if any(map(str.isalpha, kept)) else text


def _verbs(text: str, is_change: bool) -> Iterable[Verb]:
    found = (
        Verb(intent, match.start(), match.end(), takes_object)
        for intent, takes_object, pattern in _PATTERNS
        for match in pattern.finditer(text)
    )
    wishes = (Verb("add", match.start(), match.end(), True) for match in _WISH.finditer(text) if is_change)
    return sorted([*found, *wishes], key=lambda verb: verb.start)
