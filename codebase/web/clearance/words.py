"""How code speaks of its caller, of rights and of credentials. Patterns are tried on lower-case words."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from ...files.words import spoken, words_of
from ...syntax import ir
from ..guard_names import RIGHTS, purposes_of


class Level(IntEnum):
    ANYONE = 0
    USER = 1
    # A role, a permission or a tie to the record, which users other than administrators may have.
    PERMITTED = 2
    ADMINISTRATOR = 3
    # For a way that the request's HTTP method rules out.
    NOBODY = 4


class Demand(NamedTuple):
    level: Level
    path: str = ""
    line: int = 0
    # As it is written, such as `user.can("notes.edit")`.
    text: str = ""


NO_DEMAND = Demand(Level.ANYONE)

_ADMIN = r"(super ?)?(admins?|administrators?|superusers?|super user|sysadmin|staff)"
_SAYS_ADMIN = re.compile(rf"\b{_ADMIN}\b")
_IS_ADMIN = re.compile(
    rf"^((user |current user )?(is|has) (an? )?(\w+ )?|role )?{_ADMIN}"
    r"( or up| or (super ?)?admin| user| role| access)?$"
)
# Whoever may do this can give themselves anything.
_RUNS_THE_SITE = re.compile(
    r"\b(manage|administer) (system |site )?(settings|users|roles|system)\b|\b(settings|users|roles|system) manage\b"
)
# Anyone who makes a team is its administrator.
_LESS_THAN_ADMIN = re.compile(
    r"\b(team|org|organi[sz]ation|workspace|project|space|group|membership|tenant|channel|room|household|board)s?\b"
    r"|(?<!staff )\bmember\b|\bor (?!up\b|(super ?)?admin)|\b(self|owner|user) or\b|\bread only\b"
)
_IS_PERMISSION = re.compile(
    r"^(user |current user )?(can|cannot|cant|may)\b|^(allows|denies)$|\bis (allowed|granted|authori[sz]ed|permitted)\b"
    r"|^(is|has) (\w+ )?(owner|member|moderator|mod|manager|editor|author|maintainer)\b|^role \w+"
    r"|\b(has|have|check)\b.*\b(perms?|permissions?|roles?|access|rights?|abilit(y|ies)|privileges?|scopes?)\b"
)
_ASKS_POLICY = re.compile(r"\b(gate|policy|acl|enforcer) (check|any|inspect|enforce)$")
_HOLDS_PERMISSIONS = re.compile(r"\b(perms?|permissions|roles|abilities|privileges)\b")
_RIGHT = re.compile(r"\b(perms?|permissions?|roles?)\b")
_RIGHTS_LAYER = re.compile(
    r"\b(administrator|owner|moderator|manager|polic(y|ies)|abilit(y|ies)) (guard|required|only)$"
    r"|^(admins|administrators|superusers) (only|required)$|^only (admins|administrators)$"
    r"|^(check|requires?) (polic(y|ies)|abilit(y|ies)|owner|ownership|scopes?)$"
)
_DENIES = re.compile(r"^(user )?(cannot|cant|denies)\b")
_ROLE = re.compile(r"\b(roles?|role (id|name)|(access|permission|user) (level|type)|user (type|level|rank)|rank)$")
_ENFORCES = re.compile(r"^(check|requires?|ensure|verify|assert|authori[sz]e|validate|enforce|must|deny|only|throw)\b")
# Tried on a chain in lower case, without its underscores and brackets.
_CALLER = re.compile(
    r"(^|\.)(request|req|r|ctx|c|g|d|socket|context|session|locals|state|self|this|auth)\.(get)?"
    r"(user|auth|account|profile|principal|identity|viewer|actor|claims)(id)?(\.|$)"
    r"|(current|logged(in)?|authenticated|authed|auth|session|acting|requesting)(active)?(super)?"
    r"(user|account|member|admin)(id)?(\.|$)"
    r"|^(auth|me|caller|actor|viewer|principal|claims|authenticatable)(\.|$)|^session($|\.(get|userid|uid)$)"
    r"|get(server|auth)*session(\.|$)|jwtidentity|(^|\.)get(userid|principal|claims)$|^(request|auth)\.userid$"
    r"|(user|userid|claims|auth|principal)from(context|ctx|request|session)"
)
_INPUT = re.compile(r"\b(body|query|params|form|data|payload|input|dto|args|post|json|validated|values)\b")
_SETTING = re.compile(r"\b(settings?|config|conf|env|options)\b")
REFUSAL = re.compile(
    r"\b(40[13]|unauthori[sz]ed|unauthenticated|forbidden|denied|deny|not (allowed|authori[sz]ed|permitted))\b"
)
CHALLENGE = re.compile(r"\b(401|unauthori[sz]ed|unauthenticated)\b")
ABOUT_CALLER = re.compile(
    r"^(verify|require|ensure|check|get|parse|use|with|must)\b.*\b(user|auth|session|request)$|^auth"
)
FAILURE = re.compile(
    r"\b([45]\d\d|err|errors?|errorf|exception|fail\w*|redirect\w*|abort|not found|bad request|invalid)\b"
)
# What proves who someone is without a session. The others are for paging and for forms.
_CREDENTIAL = re.compile(
    r"(?<!page )(?<!csrf )(?<!xsrf )(?<!next )(?<!sync )\b(token|secret|signature|otp|totp|hmac|sig)$"
    r"|\b(api|access|secret|auth|share|invite|invitation|activation|verification|recovery) (key|code|hash)$"
    r"|\bsignature (256|sha\d*)$|^(http )?authorization$"
)
_VERIFIES = re.compile(
    r"\b(verify|validate|check|compare|valid|matches|decode|confirm)\b.*(?<!csrf )(?<!xsrf )"
    r"\b(token|signature|signed|password|hmac|otp|totp|secret|jwt|invitation|invite|api key|credentials|webhook)\b"
    r"|\b(password|hash|jwt|bcrypt|argon2|totp|signer|webhook) (verify|check|compare|matches|unsign)\b"
    r"|\b(compare digest|timing safe equal|hash equals|constant time compare|hmac equal|construct event|checkpw)$"
    r"|\bby (\w+ )?(token|api key|secret)$"
)
# Only a function with one of these in its text, or in a callee's, can bear on access.
MAY_BEAR = re.compile(r"(?i)user|auth|admin|staff|role|perm|can[A-Z_(]|token|sign|secret|passw|sess|40[13]|access|gate")


def highest(demands: Iterable[Demand]) -> Demand:
    """Of equals, the first."""
    return max(demands, key=attrgetter("level"), default=NO_DEMAND)


def lowest(demands: Iterable[Demand]) -> Demand:
    return min(demands, key=attrgetter("level"), default=NO_DEMAND)


@lru_cache(maxsize=50_000)
def in_words(text: str) -> str:
    return text if text.isdigit() else " ".join(words_of(text)).lower()


def written(node: ir.Node) -> str:
    """An expression much as it is written, with the keys and the plain arguments that `ir.dotted` leaves out."""
    match node:
        case ir.Constant():
            return node.text
        case ir.Text():
            return f'"{ir.literal(node) or "…"}"'
        case ir.Member():
            return f"{written(node.owner)}.{node.name}"
        case ir.Index():
            return f"{written(node.owner)}[{written(node.key)}]"
        case ir.Call():
            return f"{written(node.callee)}({', '.join(map(written, node.arguments))})"
        case ir.Pair():
            return f"{node.key}={written(node.value)}"
        case ir.Operation(operands=[operand]):
            return f"{node.operator} {written(operand)}"
        case ir.Operation():
            return f" {node.operator} ".join(map(written, node.operands))
        case ir.Group():
            return ", ".join(map(written, node.items))
        case _:
            return ir.dotted(node).replace("?", "…")


def last_words(node: ir.Node) -> str:
    """Those of the name or the key by which a value is read: `is admin` for `user.get("is_admin")`."""
    if isinstance(node, ir.Index):
        return in_words(ir.literal(node.key) or "")
    if isinstance(node, ir.Call) and node.arguments and spoken(ir.dotted(node.callee)) in _GETTERS:
        return in_words(ir.literal(node.arguments[0]) or "")
    return spoken(ir.dotted(node))


_GETTERS = frozenset({"get", "get bool", "get string", "must get", "input", "header", "param", "query", "form value"})


@lru_cache(maxsize=50_000)
def is_caller(chain: str) -> bool:
    """Whether a chain may stand for who is calling, or for something of theirs."""
    return _CALLER.search(re.sub(r"[_()\[\]]", "", chain.lower())) is not None or chain.startswith("user()")


def is_input(chain: str) -> bool:
    return _INPUT.search(in_words(chain.rpartition(".")[0] or chain)) is not None and not is_caller(chain)


def is_role(node: ir.Node) -> bool:
    return bool(_ROLE.search(last_words(node)) or _ROLE.search(in_words(ir.dotted(node))))


def denies(name: str) -> bool:
    """Whether a question is true for those who lack the right, as `cannot` is."""
    return _DENIES.search(spoken(name)) is not None


def is_credential(words: str) -> bool:
    return _CREDENTIAL.search(words) is not None


def verifies(chain: str) -> bool:
    """Whether a call checks a token, a signature or a password."""
    return _VERIFIES.search(in_words(" ".join(chain.split(".")[-2:]))) is not None


def level_of_right(name: str, given: list[str]) -> Level:
    """Of what is known to ask for some right, by its name and the texts of its arguments."""
    own, rights = in_words(name), [in_words(part) for text in given for part in re.split(r"[,|]", text)]
    if _LESS_THAN_ADMIN.search(own):
        return Level.PERMITTED
    is_admin = [bool(_SAYS_ADMIN.search(right)) and not _LESS_THAN_ADMIN.search(right) for right in rights if right]
    is_high = _SAYS_ADMIN.search(spoken(name)) or _RUNS_THE_SITE.search(" ".join([own, *rights]))
    return Level.ADMINISTRATOR if is_high or (is_admin and all(is_admin)) else Level.PERMITTED


def level_asked(node: ir.Node) -> Level:
    """What a flag or a question says of those for whom it holds, going by its words."""
    chain, last = ir.dotted(node), last_words(node)
    holder = in_words(chain.removesuffix("()").rpartition(".")[0])
    if is_input(chain) or (_SETTING.search(holder) and not is_caller(chain)):
        return Level.ANYONE
    if _IS_ADMIN.search(last):
        return Level.PERMITTED if _LESS_THAN_ADMIN.search(f"{holder} {last}") else Level.ADMINISTRATOR
    if (
        is_decided_by_policy(chain)
        or _IS_PERMISSION.search(last)
        or (_HOLDS_PERMISSIONS.search(holder) and "user" in holder)
    ):
        return level_of_right(chain, rights_given(node))
    return Level.ANYONE


def is_decided_by_policy(chain: str) -> bool:
    """As in `Gate::check`, where it is the object that says what the call is about."""
    return _ASKS_POLICY.search(in_words(chain)) is not None


def level_enforced(call: ir.Call) -> Level:
    """What a call such as `authorize("edit", note)` demands by its name."""
    chain = ir.dotted(call.callee)
    words = spoken(chain)
    is_about_rights = RIGHTS in purposes_of(chain) or words.startswith("authoriz") or _SAYS_ADMIN.search(words)
    return level_of_right(chain, rights_given(call)) if _ENFORCES.search(words) and is_about_rights else Level.ANYONE


def rights_given(node: ir.Node) -> list[str]:
    """The arguments of a call that may name a right: texts and constants, but no variables."""
    arguments = node.arguments if isinstance(node, ir.Call) else []
    items = (item for one in arguments for item in (one.items if isinstance(one, ir.Items) else [one]))
    texts = (written(item) for item in items if isinstance(item, ir.Text | ir.Member | ir.Name))
    return [text for text in texts if text[0] == '"' or text.rpartition(".")[2][0].isupper()]


def says_admin(text: str) -> bool:
    return _SAYS_ADMIN.search(in_words(text)) is not None


def is_setting(chain: str) -> bool:
    return _SETTING.search(in_words(chain)) is not None


def names_right(arguments: str) -> bool:
    """Whether what a guard of identity is given asks for more, as in `signedIn(Permission.EDIT)`."""
    text = in_words(arguments)
    return bool(_SAYS_ADMIN.search(text) or _RUNS_THE_SITE.search(text) or _RIGHT.search(text))


def is_check_of_rights(name: str) -> bool:
    """For a layer, whose name need not be a whole phrase."""
    return _RIGHTS_LAYER.search(spoken(name)) is not None
