"""How code names its caller, ids and lookups. Unless said otherwise, a pattern is tried on a name's words."""

import re
from functools import lru_cache

from ....codebase.files.words import spoken

# These five are tried on chains as they are written.
CALLER = re.compile(
    r"(?i)^((self|this)\.)?(request|req|r|ctx|c|g|socket|context|session|locals|res\.locals)\.(state\.|session\.)?"
    r"(user|auth|project|profile|account|tenant|team|org|organi[sz]ation)(_?id)?(\(\))?$"
    r"|(^|\.)(get_?)?(current|logged_?in|authenticated)_?(user|account|tenant)\w*(\(\))?$"
    r"|^(auth|principal|user\(\)|auth\(\)|get_jwt_identity\(\)|get(Server)?Session\(\)|(\w+\.)?(get)?UserID\(\))$"
)
# The caller's id, unless the user was loaded by one that the caller chose.
OWN_ID = re.compile(r"(?i)^(u|user|me)\.(id|pk)$")
SESSION = re.compile(r"(?i)(^|\.)session(\.get)?$|^(c|ctx)\.(Must)?Get\w*$")
INPUT = re.compile(r"(^|\.)(params|query|body|args|kwargs|GET|POST|form|json|data|match_info|Vars|input)(\(\))?$")

ID = re.compile(r"(^| )(id|pk|uuid|code|slug)$")
# Whoever presents one of these says who they are.
CREDENTIAL = re.compile(r"(^| )(key|token|secret)$")
READS_INPUT = re.compile(r"\bparam$|^(path|form) value$|^(input|query|post form)$")
CONVERTS = re.compile(r"^(int|str|number|string|uuid|atoi|intval|trim|strip|object id|parse( u?int)?|int\d+)$")
LOOKS_UP = re.compile(r"^(get|find|filter|where|load|fetch|query|select|first|exec|with)\b|\b(by|exists)\b")
CHANGES = re.compile(r"^(update|delete|remove|destroy|save|set|toggle|reset|clear|mark|store)\b")
HOLDS_DATA = re.compile(r"(?i)(store|repo|repository|db|dao|service)\.\w+$")
REPORTS = re.compile(
    r"^(log|debug|info|warn|warning|error|print\w*|sprintf|format|render\w*|redirect|json|send|view)\b"
)
SCOPED = re.compile(r"\b(visible|owned|accessible|mine|for (current )?user|current user)\b")
ACCESS = re.compile(
    r"\b(public|private|visib\w+|published|shared?|allow\w*|permi\w+|access\w*|member\w*|own(s|er|ed)?|can|may"
    r"|authori[sz]\w+|hidden|secret|restricted)\b"
)
PREDICATE = re.compile(r"^(is|has|can|may|check|verify|ensure|assert|require)\b")
VALIDATES = re.compile(r"\b(exists?|valid\w*|na n|nan|uuid|empty|number|integer|finite|array|digit|numeric)\b")
REFUSES = re.compile(r"\b(40[13]|unauthori[sz]ed|forbidden|permission denied|access denied)\b")
# Tried on a last name as it is written.
POINTS = re.compile(r"^(redirect|url_for|reverse|route|url|get)$")


@lru_cache(maxsize=20_000)
def names_caller(chain: str) -> bool:
    """Whether a chain stands for who is logged in, as `request.user` and `session.user_id` do."""
    owner, _, last = chain.rpartition(".")
    return bool(CALLER.search(chain) or ("user" in last.lower() and SESSION.search(owner)))


def kind_of(name: str) -> str:
    """`feedID`, `requestedFeedId`, `Feed` and `feeds` all give `feed`."""
    last = ID.sub("", spoken(name)).rpartition(" ")[2]
    return re.sub(r"ies$", "y", last).removesuffix("s")
