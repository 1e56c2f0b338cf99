"""Secrets recognised by context: literals assigned to a name such as `password`, or passed to `jwt.sign`."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from .values import DOUBTFUL, LIKELY, PLAUSIBLE, Kind, Span, is_stand_in, look_of, words_of

_STRING = r"""(?:\[\]byte\(|[brBR]|@)?(?P<quote>["'`])(?P<value>(?>(?:(?!(?P=quote))[^\\\n]|\\.){1,1000}))(?P=quote)"""
_SETTINGS = r"(?i:env|config|define|default|propert|setting)"
_READ = rf"(?=[\w.:$]{{0,30}}?{_SETTINGS})" + r"""[\w.:$]{1,40}+[(\[]\s{0,40}+["'][\w.-]{1,80}+["']"""
_OTHERWISE = r"\s{0,40}+(?:\|\||\?\?|\?:|or\b|\.unwrap_or\()"
# The ways in which a value is given to a name: a fallback, an argument, a setter or an assignment. The first wins.
_GIVING = re.compile(
    r"""["'`]?\]?(?:"""
    rf"""(?P<otherwise>\)?(?<!["'`]){_OTHERWISE})"""
    r"""|(?P<argument>(?<=["']),(?:\s{0,40}+default(?:Value)?\s?[=:])?)"""
    r"|(?P<setter>\()"
    r"|\s{1,40}+value\s?[:=]"
    r"|[ \t]{0,40}+(?:(?:\??: ?[\w&'| \[\]]{1,30}?| string )=(?!=)|:=|=>|[!=]==?|[:=])"
    rf"(?P<default>\s{{0,40}}+(?:{_READ}(?:,(?:\s?default=)?|[)\]]{_OTHERWISE})|process\.env\.\w{{1,80}}+{_OTHERWISE}))?"
    r"(?: ?(?:Field|SecretStr|Buffer\.from)\((?:default=)?| \((?=\n))?"
    rf")\s{{0,80}}+{_STRING}"
)
_BARE = re.compile(
    r"""(?:(?P<otherwise>:-?(?=[^\s}]{1,200}+\}))|\s{1,40}+value: |(?P<shell>(?<=[A-Z])=)"""
    r"|[ \t]{0,40}+[:=][ \t]{0,40}+|(?P<spaced> ))"
    r"""(?P<value>[^\s"'`{}\[][^\s"'`{}]{0,1000}+)"""
    r"""(?=\}|["']?[ \t]{0,80}+$|[ \t]{1,80}+(?(shell)|(?:[#\\]|[\w.-]{1,80}+=)))""",
    re.MULTILINE,
)
# In a query or a connection string, and in an XML element.
_EMBEDDED = re.compile(r"""=(?P<value>[\w!@#%^*+/=.~-]{1,500}+)(?=[;&"'`\s]|$)|>(?P<element>[^\s<>]{1,500}+)</""")
_ENDING = rb"(?:[_.-]?(?:base|prod|production|live|staging|dev|value|\d))?"
_FOLLOWED = rb"""(?=["'`]?[\])]?\s{0,40}+(?:[:=|?!>]|or\b|value|string|\.unwrap)|["'],|\(["']| [^\s]{5,200}+$)"""
# One pattern for each word, since a pattern that begins with plain text is searched for many times faster.
_WORDS = tuple(
    re.compile(word + _ENDING + _FOLLOWED, re.MULTILINE)
    for word in (rb"p(?:ass(?:word|wd|phrase)?|wd)", rb"secret", rb"token", rb"key(?<=[\w.-]key)")
)
_IN_A_NAME = f"{string.ascii_letters}{string.digits}_.-"
_SECRET_NAME = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|\b(?:db)?(?:pass|pwd))"
    r"|(?P<signing>secret ?key|(?:jwt|session|cookie|app|auth|signing|token|hmac) ?secret|(?:signing|jwt) ?key)"
    r"|(?P<secret>secret)|token"
    r"|(?:api|private|access|encryption|crypto|aes|auth|master|app|licen[cs]e|hmac|account|service|admin|deploy) ?key)"
    r"(?: (?:base|prod|production|live|staging|dev|value))?$"
)
_NOT_SECRET = re.compile(r"\b(?:public|publishable|example|sample|dummy|fake|mock|hashed|csrf|xsrf|page|existing)\b")
_SERVICE = re.compile(
    r"\b(?:db|database|datasource|postgres|pg|mysql|mariadb|mongo|redis|smtp|e?mail|admin|root|ftp)\b"
)
_HOST = re.compile(r"""host(?:name)?["']?\s{0,9}[:=]""", re.IGNORECASE)
_LABELS = frozenset("pass passwd password passwords passphrase pwd secret token key".split())
# Values such as `SuperSecretPassword` and `correcthorsebatterystaple` are passwords, and not labels or messages.
_NO_LABEL = re.compile(r"[A-Za-z]{2,20}[Ss]ecret[A-Za-z]{0,20}|[a-z]{20,}")
_WORD_AND_COMMAND = re.compile(r"[^\sA-Z\d]{1,30} [a-z./][^\s=]{0,80}+(?!=)")
# In a configuration file, `my-secret-key` is a placeholder. In code the same value is really used.
_TO_FILL_IN = re.compile(r"(?i:my)([-_][A-Za-z]{1,20}){1,5}")
_THROWAWAY = re.compile(r"(?<![a-z])test|^(?:password|secret|abc)123$", re.IGNORECASE)
_SIGNING_CALL = re.compile(rb"jwt(?:\.|::)(?:sign|verify|encode|decode)\(")
_SIGNING_KEY = re.compile(rf"\s{{0,80}}+(?:key ?=|(?:[\w.]{{1,80}}+{_OTHERWISE}))?\s{{0,40}}+{_STRING}")
_ARGUMENT_PART = re.compile(r"""[(\[{]|[)\]},]|"[^"\n]{0,200}+"|'[^'\n]{0,200}+'""")
_BEARER = re.compile(rb"bearer ([\w.~+/=-]{20,2000}+)")
_LONGEST_NAME, _NEARBY, _LONGEST_PAYLOAD, _LONG_PASSWORD, _SHORTEST_TOKEN = 80, 200, 600, 12, 16


def named(text: str, lowered: bytes, *, bare: bool) -> Iterator[Span]:
    """With `bare`, a value needs no quotes, as in configuration."""
    for word in chain.from_iterable(pattern.finditer(lowered) for pattern in _WORDS):
        end = word.end()
        before = text[max(0, end - _LONGEST_NAME) : end]
        name = before[len(before.rstrip(_IN_A_NAME)) :]
        if not (meaning := _meaning(name)):
            continue
        given = _GIVING.match(text, end) or (bare and _BARE.match(text, end)) or _EMBEDDED.match(text, end)
        if given and (kind := _kind(given, before.removesuffix(name), name)):
            group = "value" if given["value"] else "element"
            name, nearby = name.lstrip(".-"), text[max(0, end - _NEARBY) : end + _NEARBY]
            if confidence := _confidence(name, meaning, given[group], kind, nearby):
                # `SECRET_KEY=unused ./build` sets a word for one command.
                is_for_one_command = (
                    given.re is _BARE and given["shell"] and _WORD_AND_COMMAND.match(text, given.start(group))
                )
                is_placeholder = bare and kind == "literal" and _TO_FILL_IN.fullmatch(given[group])
                yield Span(
                    *given.span(group), kind, name, DOUBTFUL if is_for_one_command or is_placeholder else confidence
                )
    if b"bearer " in lowered:
        for found in _BEARER.finditer(lowered):
            if look_of(text[found.start(1) : found.end()]) == "random":
                yield Span(*found.span(1), "token", "a bearer token", LIKELY)


def signing_keys(text: str, lowered: bytes) -> Iterator[Span]:
    """The second argument of `jwt.sign` and similar calls. In that position even a plain word is a key."""
    if b"j" not in lowered:
        return
    for call in _SIGNING_CALL.finditer(lowered):
        depth = 0
        for part in _ARGUMENT_PART.finditer(text, call.end(), call.end() + _LONGEST_PAYLOAD):
            if part[0] in "([{":
                depth += 1
            elif part[0] in ")]}":
                depth -= 1
            if depth < 0 or (depth == 0 and part[0] == ","):
                key = _SIGNING_KEY.match(text, part.end()) if depth == 0 else None
                if key and not is_stand_in(key["value"]):
                    yield Span(*key.span("value"), "signing", text[call.start() : call.end() - 1], LIKELY)
                break


def _kind(given: re.Match[str], before: str, name: str) -> Kind | None:
    """Return None where what stands before the name shows that the value is not given to it."""
    parts = given.groupdict()
    if given.re is _EMBEDDED:
        return "literal" if before.endswith("<" if parts["element"] else (";", "?", "&")) else None
    if parts.get("argument"):
        if not re.search(rf"""{_SETTINGS}[\w.]*\(\s*["']$""", before):
            return None
        return "literal" if "define" in before[-10:] else "fallback"
    if parts.get("setter") and not re.search(r"(?:^|\.)(?:set|with)[A-Z_]", name):
        return None
    if parts.get("spaced") and not before.endswith("ENV "):
        return None
    if given.re is _BARE and parts["otherwise"] and not before.endswith("${"):
        return None
    # The branches of `a ? "password" : "text"` are no entry of a map.
    if re.search(r"""\?\s+["']?$""", before):
        return None
    return "fallback" if parts.get("otherwise") or parts.get("default") else "literal"


@lru_cache(maxsize=4096)
def _meaning(name: str) -> re.Match[str] | None:
    name_words = " ".join(words_of(name))
    return None if _NOT_SECRET.search(name_words) else _SECRET_NAME.search(name_words)


def _confidence(name: str, meaning: re.Match[str], value: str, kind: Kind, nearby: str) -> float:
    name_words = meaning.string
    signs = meaning["signing"] or (meaning["secret"] and (kind == "fallback" or "session({" in nearby))
    # A value with spaces is usually a label, but a signing key may be a passphrase.
    is_phrase = signs and value.islower() and (name.isupper() or not meaning["signing"])
    look = look_of(value.replace(" ", "-") if is_phrase else value)
    if look is None or look == "random":
        return LIKELY if look else 0
    value_words, usual = words_of(value), DOUBTFUL if _THROWAWAY.search(value) else PLAUSIBLE
    # The value only repeats the name, as in `ACCESS_TOKEN = "access_token"`, or names an environment variable.
    is_name = value_words and set(value_words) <= set(name_words.split()) and not re.search(r"\d\d", value)
    if (is_name and not (signs and kind == "fallback")) or re.fullmatch("[A-Z_]+", value):
        return 0
    is_label = not _LABELS.isdisjoint(value_words)
    if look == "chosen" and (not is_label or re.search(r"\d\d|\W$|@", value)):
        return usual if meaning.lastgroup or len(value) >= _SHORTEST_TOKEN else 0
    if signs:
        return usual if not value.istitle() else 0
    opens_a_service = kind == "fallback" or _SERVICE.search(name_words) or _HOST.search(nearby)
    if meaning["password"] and ((opens_a_service and not is_label) or _NO_LABEL.fullmatch(value)):
        return usual if len(value) >= _LONG_PASSWORD else DOUBTFUL
    return 0
