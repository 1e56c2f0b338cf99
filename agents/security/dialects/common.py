"""What libraries have in common across languages."""

import re
from collections.abc import Callable

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import HARMLESS
from .. import rules
from ..arguments import at, every, is_near, reading_like, sql_statement, statement, when
from ..catalogue import UNSURE, Check, Sanitiser, Sink, Source, Store, is_named

SECRET_NAME = (
    r"(?i:pass(word|wd|phrase)|(client|api|app|shared|jwt|signing)_?secret|secret_?key|private_?key|api_?key"
    r"|(access|refresh|auth|api|bearer|session|reset)_?token)"
)
SESSION_NAME = re.compile(r"(?i)sess|token|auth|jwt|remember|\bsid\b")
WEAK_DIGEST = r"(?i)^(md[245]|sha-?1)$"
_NOT_GUESSABLE = (
    r"(?i)(token|secret|pass(word|wd|code)|salt|otp"
    r"|(api|secret|access)_?key|(reset|verification|confirmation)_?code)s?$"
)
_HASHED_FOR_SECURITY = re.compile(r"(?i)passw(or)?d|passphrase|credential|signature")
_HASHES_FOR_SECURITY = re.compile(r"(?i)(hash|set|check|verify|encrypt|make)_?(passw|sig)|password_?hash")
_LOG = (
    r"(?i)(^|[._])(s?log|logger|logging|getLogger\(\))"
    r"\.(debug|info|warn(ing)?|error|exception|critical|fatal|print|log)(f|ln)?$"
)
_RAW_CLAUSE = r"\.(or)?(?i:where|order(By)?|select|having|group(By)?|join|from)Raw$"

# Methods that run the SQL text they are given. Most of these names have other meanings too.
_RUNS_SQL = (
    r"(^|\.)((?i:exec(ute)?(many|script|Query|Update|_driver_sql|_sql|Context)?|query(Row)?x?(Context|For\w+)?|raw(Query)?)"
    r"|select|statement|unprepared|insert|update|delete|prepare(Statement|Context)?|Prepare|get|all|run|each|fetch\w*"
    r"|get(All|Row|Cell|Col|Assoc)|read_sql\w*|create(Native)?Query|\$(query|execute)RawUnsafe|mysqli?_query|pg_query)$"
)
# With one of these before it, the method runs SQL whatever its argument looks like.
_DATABASE_CALL = (
    r"(^|\.)_?(cur|cursor(\(\))?|conn|connection|db|database|pool|tx|knex|sequelize|pdo|mysqli|stmt|statement|jdbc\w*|R|DB)"
    r"\.((?i:exec(ute)?(many|script|Query|Update|Context)?|query(Row)?(Context)?|raw)"
    r"|statement|unprepared|get(All|Row|Cell))$"
    r"|^DB\.(select|insert|update|delete)$|^(mysqli?_query|pg_query)$|\.\$(query|execute)RawUnsafe$"
)

SOURCES = (Source(rf"(^|[._]|(?<=[a-z])(?=[A-Z])){SECRET_NAME}$", rules.SECRET, confidence=0.7),)
SINKS = (
    Sink(rules.SQL_INJECTION, _DATABASE_CALL, statement),
    Sink(rules.SQL_INJECTION, _RUNS_SQL, sql_statement),
    Sink(rules.SQL_INJECTION, _RAW_CLAUSE, statement),
    Sink(
        rules.LDAP_INJECTION,
        r"(?i)(^|\.|ldap_)(new)?search(_s|_st|_ext_s|Request)?$",
        reading_like(r"\(\w+[~<>]?=", every),
    ),
    Sink(rules.XPATH_INJECTION, r"(?i)(^|\.)xpath$", at(0)),
    Sink(
        rules.XPATH_INJECTION,
        r"(?i)\.(select\w*|evaluate|query|find(all|one)?|iterfind|compile)$",
        reading_like(r"^\.?/.*\[.*=", at(0, 1)),
    ),
    Sink(
        rules.REFLECTED_ORIGIN,
        r"(?i)(^|\.)(set|add|header|setHeader|append)$",
        when(lambda site: site.argument(0).text.lower() == "access-control-allow-origin", at(1)),
    ),
    Sink(rules.SECRET_IN_LOG, _LOG, every),
    Sink(rules.WEAK_RANDOMNESS, r"(?i)(^|\.)set_?(cookie|password)$", every),
)
STORES = (
    Store(rules.REFLECTED_ORIGIN, r"(?i)\.access-control-allow-origin$"),
    Store(rules.WEAK_RANDOMNESS, _NOT_GUESSABLE),
    # Many a nonce has only to differ from the last.
    Store(rules.WEAK_RANDOMNESS, r"(?i)nonce$", confidence=UNSURE),
    Store(rules.WEAK_RANDOMNESS, r"(?i)(sessions?|cookies)\[\]$|session_?(id|key)$"),
)
# A session holds much that nothing trusts, such as a message or a choice of language.
TRUSTED_KEY = r"(?i:[\w.]*(user|uid|role|admin|auth|account|permission|tenant|email|verified|owner)\w*)"
SANITISERS = (
    Sanitiser(
        r"(?i)(^|[._])(escape|sanitize|sanitise|purify|encode)\w*html\w*$|html_?(escape|encode)\w*$", (rules.HTML,)
    ),
    Sanitiser(r"(?i)(^|\.)(base_?name|(secure|sanitize|sanitise|safe)_?file_?name|safe_?join)$", (rules.PATH,)),
    Sanitiser(r"(?i)escape_?filter\w*$|(^|\.)ldap_?escape\w*$", (rules.LDAP,)),
    Sanitiser(
        r"(?i)(^|[._])((real_)?escape_(string|literal|identifier)|quote_?(name|ident\w*|literal))$", (rules.SQL,)
    ),
    Sanitiser(r"(?i)(^|\.)(mask|redact|obfuscate|censor)\w*$", (rules.DISCLOSURE,)),
    Sanitiser(r"(?i)(^|\.)(slug|slugify|hexdigest|digest|hex)$", (HARMLESS,)),
)
CHECKS = (Check(r"(?i)(^|\.)is_?(valid_?)?(uuid|numeric|int(eger)?|alpha(numeric)?|slug|ip)$", (HARMLESS,)),)
URL_ENCODED = (rules.HTML, rules.HOST, rules.REDIRECT, rules.PATH, rules.XPATH, rules.CODE)


def always(_: CallSite) -> float:
    return 0.8


def naming(pattern: str, position: int = 0) -> Callable[[CallSite], float]:
    """For a call that is a fault when an argument names something unsafe."""
    return lambda site: always(site) if is_named(pattern)(site.argument(position)) else 0.0


def hashes_secrets(site: CallSite) -> float:
    """The same functions make checksums and cache keys, which is no fault."""
    if (flag := site.option("usedforsecurity")) and flag.constant is False:
        return 0.0
    name = site.frame.function.name if site.frame.function else ""
    return 0.7 if _HASHES_FOR_SECURITY.search(name) or is_near(site, _HASHED_FOR_SECURITY) else UNSURE


def hashes_secrets_by_name(site: CallSite) -> float:
    return hashes_secrets(site) if is_named(WEAK_DIGEST)(site.argument(0)) else 0.0


def is_session_cookie(site: CallSite) -> bool:
    """One that is emptied or has expired holds nothing to steal."""
    name = site.option("key", "name", "Name") or site.argument(0)
    value, age = site.option("value", "Value") or site.argument(1), site.option("max_age", "maxAge", "MaxAge")
    if value.constant == "" or (age and age.constant == -1):
        return False
    return SESSION_NAME.search(name.text or name.chain) is not None and "srf" not in (name.text or name.chain).lower()
