"""What a literal looks like: made by a generator, chosen as a password, plain words, or no secret at all."""

import re
from typing import Literal, NamedTuple

Look = Literal["random", "chosen", "words"]
Kind = Literal["token", "key", "url", "literal", "fallback", "signing"]

SURE, LIKELY, PLAUSIBLE, DOUBTFUL = 0.9, 0.8, 0.6, 0.3

PLACEHOLDER = re.compile(
    r"example|sample|dummy|placeholder|redacted|change[-_ ]?(?:me|this|it)|replace|(?<![a-z])(?:your|fake|mock|todo)"
    r"|some[-_]?random|insert[-_]|[-_]here$|not[-_]?(?:a[-_]?)?(?:real|set|used)|xxxx|\*\*\*|\.\.\.|0{8}",
    re.IGNORECASE,
)
_NO_SECRET = re.compile(
    r"""
    [$\#]\{ | \{[{%$] | \{[\w.:\[\]]*\} | <[\w./-]+> | %\(\w+\)s  # templates
    | ^\$\w+$ | ^\$\((?:.*\)|[a-z][\w./-]*)$ | ^([%@]|__)[\w.]+\1$  # variables
    | ^(?i:false|required|optional|string|empty|hidden|hashed|default|undefined|unknown|(?:en|dis)abled|inherit)$
    | :// | ^(?:\.{0,2}|~)/[a-z_.-]+(?:/|$) | \.(?:pem|key|crt|json|txt|ya?ml|html?|php|py|[jt]sx?|png|svg)$  # places
    | ^\$\w{1,9}\$.*\$ | ^(?:pbkdf2|argon2|bcrypt|scrypt|md5|sha\d+)\w*[$:-] | ^\{\w+\}  # hashes
    | ^(?:ENC[(\[]|!vault|arn:|vault:)  # sealed values, and references to them
    | ^(?:pk_|phc_|ssh-|-----|0x[0-9a-fA-F]{40}$)  # public keys and addresses
    | ^\^ .* \$$ | \[[^\]]{0,20}(?:a-z|A-Z|0-9) | \\[dswb] | ^\#[0-9a-fA-F]{3,8}$  # patterns and colours
    | ^[\^~<>=v]*\d+\.\d+ | [^\ -~]  # versions, and other scripts
    """,
    re.VERBOSE,
)
# Formats, variables, calls, selectors and lists of rules. A generator's output may hold any of these by chance.
_CODE = re.compile(r"%[sdv]|(?<![A-Za-z0-9$#!])\$[A-Za-z_]|\w[(\[|,]|[<>]|::|^[.#@*&!-]\w|^--|\w[:=/]\w|\.[\w-]+\.")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F-]{24,}")
# A lone digit, as in `password2` or `oauth2_token`, is part of a name.
_CHOSEN = re.compile(r"\d\d|[A-Za-z]\d[a-z].*\d|.[!@#$%^&*]|^[A-Za-z]+\d[a-z]*$")
_SHORTEST, _SHORTEST_RANDOM, _FEWEST_CHARACTERS = 5, 12, 4
# The mean length of the runs of letters or digits is about 2 in random text, and 4 or more in words.
_RANDOM_PIECE = 3.0


class Span(NamedTuple):
    """Where a secret stands."""

    start: int
    end: int
    kind: Kind
    # The name that it is given, or what it is.
    name: str
    confidence: float


def is_stand_in(value: str) -> bool:
    """Whether a value is a placeholder, or something that is no secret: a variable, a path, a hash, a public key."""
    return bool(_NO_SECRET.search(value) or PLACEHOLDER.search(value))


def look_of(value: str) -> Look | None:
    if len(value) < _SHORTEST or len(set(value)) < _FEWEST_CHARACTERS or " " in value:
        return None
    if is_stand_in(value):
        return None
    pieces = _PIECE.findall(value)
    letters = sum(map(len, pieces))
    if letters >= _SHORTEST_RANDOM and (letters <= _RANDOM_PIECE * len(pieces) or _HEXADECIMAL.fullmatch(value)):
        return "random"
    if letters * 2 < len(value) or _CODE.search(value):
        return None
    return "chosen" if _CHOSEN.search(value) else "words"


def words_of(text: str) -> list[str]:
    return [piece.lower() for piece in _PIECE.findall(text) if not piece.isdigit()]
