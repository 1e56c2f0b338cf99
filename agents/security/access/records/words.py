"""How code names its caller, its input, lookups and checks. Unless said otherwise, a pattern is tried on words."""

import re
from functools import lru_cache

from .....codebase.files.words import parts

_WHO = r"(user|account|tenant|team|org|organi[sz]ation|workspace|household|company|member|profile|identity)"
# Wherever it stands.
CALLER = re.compile(
    rf"^(get |require |fetch |must )?(current|logged in|auth|authed|authenticated|session|acting) (active )?{_WHO}"
    r"|^(auth|principal|actor|viewer|claims|jwt identity|get (jwt identity|(server )?(auth )?session|auth))$"
)
# As a member of a request or of a handler's object, or as a function or a variable of which nothing else is known.
MAY_BE_CALLER = re.compile(rf"^(get |require |must )?(my |own )?({_WHO}|me|uid|u|group|doer)( id| from \w+)?$")
REQUEST = re.compile(r"^(request|req)$")
INPUT = re.compile(
    r"^((path|query|search|route|url|view) )?(params?|parameters|args|query|kwargs|vars|match info|input|inputs|get|url"
    r"|values|all|only|except|route)$"
)
BODY = re.compile(r"^(get )?(body|json|data|form|post|form data|payload|dto|(validated|cleaned)( data)?|safe|valid)$")
# Parts of a request that lead to other parts.
CARRIER = re.compile(r"^(request|req|raw|next url|context|ctx|http|switch to http|get request|msg)$")
READS_INPUT = re.compile(r"\b(params?|query|input|route|(path|form) value|post form|argument|integer|string)\b")
BINDS = re.compile(r"^(should |must )?(bind|decode|unmarshal|read json|body parser|(safe )?parse|validate|load$)")
CONVERTS = re.compile(
    r"^(u?int\d*|str|number|string|uuid|atoi|intval|trim|strip|(to )?lower( case)?|object id|to (string|number|int)"
    r"|(must )?parse( u?int| id| uuid)?|split|explode|list|set|array|sorted|(array )?(unique|filter|values)|decode\w*)$"
)

ID = re.compile(r"(^| )(ids?|pks?|u?uids?|guid|code|slug|email)$")
# Whoever presents one of these says by that who they are, or what they have been let into.
CREDENTIAL = re.compile(
    r"\b(token|secret|\w+ key|signature|hash|password|invit\w+|share|otp|nonce|state|(access|join|reset) code)\b"
)
# Tried on a URL as it is written: a record is looked up by a column that cannot be guessed.
BOUND_BY_SECRET = re.compile(r"\{\w+:\w*(hash|token)\}")
# Tried on a kind. Such records are for their owner's eyes only.
SECRET = re.compile(r"token|secret|apikey|credential|password|session$")
# What follows a column's name in a condition, or stands under it.
OPERATOR = re.compile(r"(^| )(in|eq|exact|iexact|equals?|where|and|or|some|is|connect|filter|criteria)$")
# The keys under which a call is given what it writes or leaves out, and not what it looks for.
PAYLOAD = re.compile(r"^(data|set|values|defaults|create|update)$")
IGNORED = re.compile(r"^(not( in)?|ne|nin|order by|cursor|attributes|transaction)$")
# A write that only counts a record or links to it.
LINKS = re.compile(r"^(connect|disconnect|increment|decrement|inc|push|pull|add to set)$")

LOOKS_UP = re.compile(
    r"^(a|must |and |or )?(get|find|filter|where|load|fetch|query|select|first|take|read|retrieve|lookup|list|one|exec"
    r"|execute|scalars?|raw|scan|count|exists|id$|scopes?)\b|\bby\b"
)
IS_LOOKUP = re.compile(r"^find (one|unique|first|or)\b|\bby (id|pk)\b|\bor (404|fail)$|^(and )?where\b")
EXCLUDES = re.compile(r"^exclude|\bnot\b")
ONLY_COUNTS = re.compile(r"\b(exists?|count)\b")
# These end the request when they find nothing.
INSISTS = re.compile(r"\bor (404|fail|throw)$")
CHANGES = re.compile(
    r"^(a|soft |force |bulk |batch )?(update|updates|delete|del|remove|destroy|save|edit|patch|toggle|reset|archive"
    r"|restore|rename|revoke|cancel|move|mark|fill)\b|\band (update|delete|remove)$"
)
CREATES = re.compile(
    r"^(a|bulk |get or |first or |find or )?(create|insert|upsert|add|attach|sync|associate|set|values|build|make"
    r"|schedule|enqueue|dispatch|delay)\b"
)
COLLECTS = re.compile(r"^(append|push|add|extend)$")
REPORTS = re.compile(
    r"^(log|logger|debug|info|warn\w*|errorf?|exception|print\w*|render\w*|redirect|json\w*|emit|flash|abort|notify"
    r"|audit\w*|\w+( \w+)? (response|error|exception))\b|^(present|serialize)\b|\b(serializer|mapper|to (dto|json))$"
    r"|^(send|view|track|response|compact|with|event|publish|trans|t)$"
)
# These say which part of a list is wanted.
PAGES = re.compile(r"offset|limit|skip|take|pag(e|inat)|order|sort|slice")
# Tried on a chain as it is written.
LOGGER = re.compile(r"(?i)(^|\.)(log|logger|logging|console|slog|\w*audit\w*|res|response|reply|cache|redis)(\(\))?\.")
CONNECTION = re.compile(r"(?i)db|tx|conn|session|s|store|repo\w*")
HOLDS_DATA = re.compile(r"(?i)(store|storage|repo|repos|repository|db|database|dao|service|model|tx|objects|query)\b")

SCOPED = re.compile(
    r"\b(visible|restrict\w*|owned|accessible|permitted|allowed|viewable|editable|mine|my"
    r"|owner aware|(for|of|by) (current )?user$)\b"
)
CHECKS = re.compile(
    r"^(\w+ )?(can|cannot|cant|may|allows|denies)\b|\bauthori[sz]\w+|\b(perms?|permissions?|ownership|acl)\b"
    r"|^(\w+ )?(is|has|check|verify|ensure|assert|require|validate|must)\b.*\b(access\w*|owner|owned|own|member\w*"
    r"|admin|allowed|author|rights?|roles?|can|visible|manager)\b|\b(owns|belongs to|access check|deny access)\b"
)
GUARDS_RECORD = re.compile(rf"{CHECKS.pattern}|\b(owner|member|access)\b")
# This is a check of a record only if it is given one. Alone it asks who is there.
AUTHORISES = re.compile(r"^(check|verify|ensure|assert|require)\b.*\bauth$")
COMPARES = re.compile(r"^(equals?|is|is not|contains|includes|in array|has|index of|compare digest)$")
ASKS = re.compile(r"^(is|has|check|verify|ensure|assert|require|validate|guard)\b")
ASSERTS = re.compile(r"^(assert|ensure|require|must|invariant)\b|\b(if|unless)$")
DEFERS = re.compile(r"^(schedule|enqueue|delay)\b")
BUILDS_CONDITION = re.compile(r"^(get|build|make) .*\b(where( input| clause)?|criteria|conditions?)$")
BUILDS_QUERY = re.compile(r"\b(query|queryset|builder|filtered|filters)\b")
# Tried on a URL's words.
EXCHANGES = re.compile(r"\b(token|callback|activate|confirm|verify)$")
STAFF = re.compile(r"\b(admin\w*|staff|super ?(user|admin)|root|moderator|sudo)\b")
WAIVES = re.compile(r"^(skip|no|without) auth\w*$|^allow (anonymous|guests?)$")
ROLE = re.compile(r"\broles?\b")
# Tried on a chain or a kind. Finding one of these for the caller and a record is a check of that record.
MEMBERSHIP = re.compile(
    r"(?i)member|permission|access|collaborator|participant|grant|acl|^user(team|org|project|group)|(team|project|group)user"
)


@lru_cache(maxsize=50_000)
def said(name: str) -> str:
    """`noteIDs` gives `note ids`."""
    return " ".join(parts(name.replace("IDs", "Ids")))


@lru_cache(maxsize=20_000)
def key_named(words: str) -> str:
    """A URL's `{note}`, `note_id` and `noteIds` are one key."""
    return re.sub(r" (ids?|pks?|uuids?)$", "", "id" if words == "pk" else words)
