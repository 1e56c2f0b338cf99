"""What a name says about access: that it is a guard, what that guard is for, or that a route is open to anyone.

Unless a comment says otherwise, a pattern is tried on a name's words, so `login required` fits `loginRequired`.
"""

import re
from functools import lru_cache

from ..files.words import spoken, words_of

# What a guard establishes. Guards of one purpose stand in for one another.
IDENTITY, RIGHTS, OWNER = "who is calling", "what they may do", "whose data it is"
PURPOSES = (IDENTITY, RIGHTS, OWNER)

_ANYWHERE = {
    IDENTITY: re.compile(
        r"\b(login|auth|jwt|token) (required|guard|middleware)\b"
        r"|\b(check|requires?|ensure|verify|with) (log ?in|auth)\b"
        r"|\bauthenticated$|^authenticate\b|^authorize( \w+)?$|^(get )?current (active )?(super)?user$"
        r"|^auth$"
    ),
    RIGHTS: re.compile(
        r"\b(check|requires?|ensure|verify|assert|has)\b.*\b(permissions?|perms?|admin|roles?|access)\b"
        r"|\b(permission|admin|staff|role|member|superuser)s? (required|denied|error)\b|\bforbidden$"
        r"|^(user |current user )?can\b|^authorize( \w+)?$|\bactive superuser$"
    ),
    OWNER: re.compile(r"^(get |current )?user id$"),
}
_IN_FRONT = {
    IDENTITY: re.compile(
        r"\b(auth|authn|(?<!load )authenticat\w+|jwt|logged in|protect(ed)?|api key|verify token|sudo)\b"
    ),
    RIGHTS: re.compile(r"\b(admin|staff|superuser|roles?|permissions?|can|authz|is owner)\b"),
}
_FOR_GUESTS = (
    r"\b(anonymous|guests?|logout|unauthenticated) (required|only)\b|(?<!if )\b(not|forward) (authenticated|logged in)$"
    r"|\b(logged|signed) out$|\bredirect (if )?(authenticated|logged in)\b|\brequires? no (auth\w*|log ?in)$"
)
_OTHER_REFUSAL = re.compile(
    r"\b(csrf|xsrf|cors|throttle\w*|limit\w*|optional|guest|unauthed|redirect if(?! (not |un))|validators)\b"
    rf"|{_FOR_GUESTS}"
)
_NO_MIDDLEWARE = re.compile(r"\b(routes?|router|controller|view)\b")
_FETCHES_OR_REFUSES = re.compile(r"^auth$|\bcurrent .*user$|\b(forbidden|denied|error)$")
_LOGS_IN = re.compile(r"^(log|sign) ?in\b")
# Tried on the chain as it is written, such as `auth.RequireClient`.
_DEMANDS_LOGIN = re.compile(r"(?i)(^|\.)auth(n|entication|enticator)?\.(require|ensure|must)\w*$")
_DECLARES_OPEN = re.compile(
    r"^(public|allow any(one)?|allow anonymous|(skip|no) auth|login not required|guest|in development)$"
    rf"|^(auth )?optional( auth\w*)?$|{_FOR_GUESTS}"
)
_OPEN_BY_DESIGN = re.compile(
    r"\b(log ?(in|out)|sign ?(in|up|out)|register|callback|health\w*|heartbeat|unsubscribe|verify|confirm|forgot|reset"
    r"|recover\w*|public|robots|favicon|fallback|not found|setup|disconnect|close|error)\b"
)
# Tried on a whole URL. These check a signature or a token in the URL, or run before there is anyone to log in.
_URL_WITHOUT_LOGIN = re.compile(r"(?i)/(saml|oidc|oauth|sso)\d?/|/webhooks?(/[a-z]+)?/?$|^(/api)?/(setup|install)/")
_CREDENTIAL_IN_URL = re.compile(r"(?i)[:<{\[]\w*(token|secret|signature|(api|invite|invitation)_?(key|code))\b")


@lru_cache(maxsize=20_000)
def purposes_of(name: str) -> tuple[str, ...]:
    """What a name guards wherever it is used, also in a handler's body."""
    return tuple(purpose for purpose, pattern in _ANYWHERE.items() if pattern.search(spoken(name)))


def purposes_in_front(name: str) -> set[str]:
    """A decorator or middleware is there to let through or refuse, so a looser name is enough than for a call."""
    bare = name.partition(":")[0]
    found = {purpose for purpose, pattern in _IN_FRONT.items() if pattern.search(spoken(bare))}
    if _DEMANDS_LOGIN.search(bare):
        return found | {IDENTITY}
    return (found | {IDENTITY, RIGHTS}.intersection(purposes_of(bare))) if may_guard(bare) else set()


def may_guard(name: str) -> bool:
    """A controller's method may be a guard, but the controller is none."""
    return not has_other_aim(name) and not _NO_MIDDLEWARE.search(spoken(name))


def has_other_aim(name: str) -> bool:
    """Some middleware refuses requests for other reasons than who makes them, or refuses those who are signed in."""
    return _OTHER_REFUSAL.search(" ".join(words_of(name)).lower()) is not None


def is_check(name: str) -> bool:
    """Whether calling a guard tests the caller. Others only fetch the caller or answer with a refusal."""
    return not {IDENTITY, RIGHTS}.isdisjoint(purposes_of(name)) and not _FETCHES_OR_REFUSES.search(spoken(name))


def logs_in(name: str) -> bool:
    return _LOGS_IN.search(spoken(name)) is not None


def is_guard_class(name: str) -> bool:
    """Whether a name that is given to a decorator or listed as a permission is one, as `IsAdmin` or `JwtGuard` is."""
    words = spoken(name).split()
    return bool(words) and (words[0] in ("is", "allow", "has") or words[-1] in ("guard", "permission", "permissions"))


def declares_open(name: str) -> bool:
    """Whether a decorator or middleware says that anyone may call, as `AllowAny` does."""
    return _DECLARES_OPEN.search(spoken(name)) is not None


def is_open_by_design(names: list[str]) -> bool:
    """Whether a handler's name or its routes' patterns speak of something that needs no login, such as signing up."""
    return _OPEN_BY_DESIGN.search(" ".join(words_of(" ".join(names))).lower()) is not None


def is_url_without_login(url: str) -> bool:
    return _URL_WITHOUT_LOGIN.search(url) is not None or has_credential(url)


def has_credential(url: str) -> bool:
    return _CREDENTIAL_IN_URL.search(url) is not None
