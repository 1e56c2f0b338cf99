"""The words with which people ask for lists."""

import re
from functools import cache

from ....codebase.files import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPENERS = _set("which what what's where list every everything everywhere all each enumerate many who")
KIND_WORDS = _set("kind kinds type types sort sorts")
BEFORE_HEAD = (
    (OPENERS - {"everything", "everywhere"})
    | KIND_WORDS
    | _set(
        """a an the of our my its are is do does did we me us different various possible available existing current own
        give show find name get need want i please full complete single other exactly in"""
    )
)
AFTER_HEAD = _set(
    """that which who where when with without do does don't doesn't can can't could is are has have we you i it the a
    an in on of for from to under by and or someone there this they will would get"""
)
NARROWERS = _set("that which who with without where")

# Heads, in the singular.
PLACES = _set("place spot everything everywhere code feature part caller call usage use file function location one")
DOERS = _set("consumer producer publisher subscriber sender emitter reader writer")
WAYS_IN = _set("point way path door flow")
OPERATIONS = _set("route endpoint url procedure mutation api view")
OF_OPERATIONS = _set("http api socket websocket request route io")
ABOUT_OPERATIONS = OPERATIONS | OF_OPERATIONS | _set("handler event method expose rest")
KNOWN_HEADS = (PLACES - _set("feature file call function")) | WAYS_IN | (OPERATIONS - {"api", "url", "view"})

SCOPES = {
    **dict.fromkeys(("backend", "server"), "backend"),
    "frontend": "frontend",
    **{family: family for family in ("php", "python", "rust", "java")},
}
# They say nothing of which list is meant.
EMPTY_WORDS = _set(
    """kind kinds sort sorts list enumerate place places spot spots point points ways features parts app apps app's
    someone's application someone anyone backend frontend php python define defined implemented exist exists
    available included including altogether complete full currently today box ship supported gets let lets set
    behind often come comes built live lives itself i'm we're don't doesn't where's what's there's can't isn't
    aren't i'd i've one ones actually"""
)
# Search takes these for words of asking. In a question for a list they are its subject.
NOT_EMPTY = _set("add build change issue project repository")
LIGHT_WORDS = frozenset(
    map(words.stems, "check call run create add change read trigger happen type method file server".split())
)
# With these, a place may only read a value.
READING = _set("check read gate depend respect honour honor consult look reference access use")
IRREGULAR = {"sent": "send", "written": "write", "wrote": "write", "thrown": "throw", "shown": "show", "ran": "run"}

END_OF_CONDITION = re.compile(
    r"(?i)[?;(]|, (?:and|so|but)\b|\b(?:when|while|because|since|and (?:where|what|which|how))\b"
)
RULED_OUT = re.compile(
    r"(?i)(?:, not|\b(?:but not|rather than|excluding|except|as opposed to)|(?<=[.?!] )(?:ignore|skip|not))\b"
    r"(?:etc\.|[^.?!;,])*"
)
BUILT_IN = re.compile(r"(?i)\b(?:built.?in|out of the box)\b")
REFERS_BACK = re.compile(r"(?i)\b(?:ones?|they|them|those|these)\b")
ALTERNATIVES = re.compile(r"(?i),|\bor\b")
NEGATION = re.compile(r"(?i)n['\u2019]t\b|\b(?:not|no|never|without|lacks?|missing|skips?|bypass(?:es)?|ignores?)\b")

# About operations: that anyone may call them, that a login is meant, and that an administrator's rights are.
OPEN = re.compile(
    r"(?i)\b(?:public(?:ly)?|anonymous(?:ly)?|un(?:authenticated|protected|guarded)|(?:logged|signed).out)\b"
)
LOGIN = re.compile(
    r"(?i)\b(?:auth|authenticat\w+|authori[sz]\w+|log(?:ged|ging)?.?in(?:to)?|sign(?:ed|ing).in|guard\w*|protected)\b"
)
DEMAND = re.compile(r"(?i)\b(?:requir\w+|needs?|behind|only|protected|guarded|restricted)\b")
METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)\b|\b(?:mutation|subscription)(?=s?\b)")
INHERITING = re.compile(r"(?i)\b(?:subclass|implement|extend|inherit|deriv)")

# Beyond search's synonyms: what a request and a name may each call one act or one thing.
_KIN = """
    fire, emit, dispatch, trigger, publish, broadcast, push, send, notify
    listen, subscribe, receive, consume, register handler, add handler
    quota, cap, limit
    provider, driver, adapter, integration, plugin, connector
    service, integration
    job, task, worker
    check, verify, validate, require, ensure, assert, has, can
    kick, start, run, launch, trigger
    write, save, store, record, insert, create, add, new
    invalidate, evict, clear, flush, purge, forget
    enqueue, queue, delay, dispatch
    raise, throw
    exception, error
    audit, activity
"""
_SHORT_FORMS = {
    "permiss": "perm",
    "repositor": "repo",
    "organi": "org",
    "transact": "tx",
    "command": "cmd",
    "director": "dir",
    "config": "cfg",
}


@cache
def kin(phrase: tuple[str, ...]) -> list[tuple[str, ...]]:
    groups = ([words.stems(word) for word in line.split(",")] for line in _KIN.strip().split("\n"))
    return [other for group in groups if phrase in group for other in group]


def forms(word: str) -> list[tuple[str, ...]]:
    """What the stemmer keeps apart: `build` and `builder`, `mailable` and `mail`, `permission` and `perm`."""
    if len(stems := words.stems(word)) != 1:
        return []
    stem = stems[0]
    bare = re.sub(r"(?<=\w{4})(?:er|or|abl)$", "", stem)
    spellings = [
        bare,
        f"{bare}er",
        f"{bare}or",
        *(short for long, short in _SHORT_FORMS.items() if stem.startswith(long)),
    ]
    return list(dict.fromkeys(map(words.stems, spellings)))
