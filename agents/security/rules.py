"""The rules that the data-flow analysis decides."""

from typing import NamedTuple

from ...codebase.dataflow.values import DOUBTED, Taint
from ...config.settings import Severity
from ..core.findings import Rule

# What a sanitiser or a test can rule out. A check that fits one says nothing about the others.
SQL, SHELL, CODE, HTML, PATH, HOST, LDAP, XPATH = "sql", "shell", "code", "html", "path", "host", "ldap", "xpath"
REDIRECT, OBJECTS, STATE, DISCLOSURE, GUESSING = "redirect", "objects", "state", "disclosure", "guessing"
# These rule out SQL only between quotes, and HTML only outside an attribute.
QUOTED_SQL, HTML_TEXT = "quoted sql", "html text"
# It has no slash, and so rules out a path unless it names a folder, which may be `..`.
ONE_NAME = "one name"
# The kinds of taints: a caller's data, the request that holds it, a parameter of unknown origin and the same between
# SQL quotes, a number that can be predicted, and a credential.
INPUT, REQUEST, PARAMETER, QUOTED, RANDOM, SECRET = "input", "request", "parameter", "quoted", "random", "secret"
# A confidence that keeps a finding out of the default report.
UNSURE = 0.3
MOSTLY_RULED_OUT = {HTML: HTML_TEXT, PATH: ONE_NAME}


class Fault(NamedTuple):
    rule: Rule
    # `{}` stands for where the value came from, or for the setting.
    message: str
    hazard: str = ""
    kind: str = INPUT

    def is_caused_by(self, taint: Taint) -> bool:
        is_ruled_out = self.hazard in taint.safe or MOSTLY_RULED_OUT.get(self.hazard) in taint.safe
        return taint.kind == self.kind and not is_ruled_out


FAULTS: dict[str, Fault] = {}


def doubted(hazard: str) -> str:
    """In `Taint.safe`: code that is not understood may have ruled out this one hazard."""
    return DOUBTED + hazard


def _fault(
    name: str, severity: Severity, cwe: int, title: str, message: str, fix: str, hazard: str = "", kind: str = INPUT
) -> Fault:
    FAULTS[name] = Fault(Rule(name, "security", severity, cwe, title, fix), message, hazard, kind)
    return FAULTS[name]


def _reaches(name: str, severity: Severity, cwe: int, place: str, fix: str, hazard: str) -> Fault:
    return _fault(name, severity, cwe, f"Request input in {place}", f"Input from {{}} reaches {place}.", fix, hazard)


SQL_INJECTION = _reaches(
    "sql-injection", "critical", 89, "SQL text", "Keep the SQL text fixed and pass the value as a bound parameter.", SQL
)
SQL_QUOTED_VALUE = _fault(
    "sql-quoted-value",
    "medium",
    89,
    "A parameter between quotes in SQL text",
    "The parameter {} is written between quotes in SQL text, unescaped.",
    "Replace the quotes with a placeholder and bind the value.",
    SQL,
    QUOTED,
)
COMMAND_INJECTION = _reaches(
    "command-injection",
    "critical",
    78,
    "a command line",
    "Run a fixed program without a shell, with its arguments as a list.",
    SHELL,
)
CODE_INJECTION = _reaches(
    "code-injection",
    "critical",
    95,
    "code that is run",
    "Parse the value as data, or choose from a fixed table of actions.",
    CODE,
)
TEMPLATE_INJECTION = _reaches(
    "template-injection",
    "critical",
    1336,
    "a template's source",
    "Keep the template fixed and pass the value as one of its variables.",
    CODE,
)
LDAP_INJECTION = _reaches("ldap-injection", "high", 90, "an LDAP filter", "Escape the value for a filter.", LDAP)
XPATH_INJECTION = _reaches(
    "xpath-injection", "high", 643, "an XPath query", "Keep the query fixed and pass the value as a variable.", XPATH
)
XSS = _reaches("cross-site-scripting", "high", 79, "unescaped HTML", "Escape the value, or show it as text.", HTML)
RAW_HTML = _fault(
    "raw-html",
    "low",
    79,
    "A value of unknown origin shown as HTML",
    "{} shows a value as HTML, and nothing in sight sanitises it.",
    "Show it as text, or sanitise it here.",
)
PATH_TRAVERSAL = _reaches(
    "path-traversal",
    "high",
    22,
    "a file's path",
    "Keep only the file's name, or resolve the path and refuse one outside its folder.",
    PATH,
)
SSRF = _reaches(
    "server-side-request-forgery",
    "high",
    918,
    "the host of an outgoing request",
    "Allow only known hosts, or refuse private addresses after resolving the name.",
    HOST,
)
OPEN_REDIRECT = _reaches(
    "open-redirect", "high", 601, "the target of a redirect", "Redirect only to this site or to known hosts.", REDIRECT
)
DESERIALISATION = _reaches(
    "unsafe-deserialisation",
    "critical",
    502,
    "a reader that can build any object",
    "Use a format that holds only data, such as JSON.",
    OBJECTS,
)
UNSAFE_XML = _reaches(
    "unsafe-xml", "high", 611, "an XML parser that loads external entities", "Leave external entities off.", OBJECTS
)
TRUSTED_STATE = _reaches(
    "input-as-trusted-state",
    "medium",
    501,
    "the session",
    "Check the value before it is stored, since later code trusts what the session holds.",
    STATE,
)
MASS_ASSIGNMENT = _fault(
    "mass-assignment",
    "high",
    915,
    "A caller chooses which fields are set",
    "All of {} is copied into a record, so the caller chooses which fields are set.",
    "Name the fields that a caller may set.",
    "part",
)
UNVERIFIED_TOKEN = _reaches(
    "unverified-token",
    "high",
    347,
    "a token reader that checks no signature",
    "Verify the token with the key before its claims are used.",
    STATE,
)
REFLECTED_ORIGIN = _reaches(
    "reflected-origin", "medium", 942, "the list of allowed origins", "Compare the origin with a fixed list.", HOST
)
WEAK_RANDOMNESS = _fault(
    "weak-randomness",
    "medium",
    330,
    "A secret made from predictable numbers",
    "{} can be predicted, and its result becomes a secret.",
    "Draw it from the system's secure generator.",
    GUESSING,
    RANDOM,
)
SECRET_IN_LOG = _fault(
    "secret-in-log",
    "medium",
    532,
    "A secret written to the log",
    "{} is written to the log.",
    "Log something that identifies it, and not its value.",
    DISCLOSURE,
    SECRET,
)
WEAK_HASH = _fault(
    "weak-hash",
    "medium",
    328,
    "A broken hash function",
    "{} is too weak for passwords and signatures.",
    "Use scrypt, Argon2 or bcrypt for a password, and SHA-256 for anything else.",
)
WEAK_CIPHER = _fault(
    "weak-cipher", "medium", 327, "A broken cipher or mode", "{} does not keep data secret.", "Use AES-GCM."
)
NO_CSRF_CHECK = _fault(
    "csrf-check-off",
    "medium",
    352,
    "No check against cross-site requests",
    "{} lets another site act with a visitor's session.",
    "Keep the check, and send the token with the form or in a header.",
)
INSECURE_COOKIE = _fault(
    "insecure-cookie",
    "medium",
    614,
    "A cookie that is sent without TLS",
    "{} lets the cookie travel unencrypted.",
    "Mark the cookie as secure.",
)
SCRIPTABLE_COOKIE = _fault(
    "script-readable-cookie",
    "medium",
    1004,
    "A session's cookie that scripts can read",
    "{} lets any script on the page read the session's cookie.",
    "Mark the cookie as HTTP-only.",
)
TOKEN_CHECK_OFF = _fault(
    "token-check-off",
    "medium",
    347,
    "Tokens accepted without their checks",
    "{} accepts a forged or expired token.",
    "Verify the signature and the expiry, and name the one algorithm in use.",
)
TLS_CHECK_OFF = _fault(
    "tls-check-off",
    "medium",
    295,
    "Certificates are not verified",
    "{} accepts any certificate, so the connection can be intercepted.",
    "Leave verification on. For a private authority, pass its certificate.",
)
OPEN_CORS = _fault(
    "open-cors",
    "medium",
    942,
    "Any site may send requests with credentials",
    "{} lets any site make requests with a visitor's credentials, and read the answers.",
    "List the origins that are allowed.",
)
DEBUG_ON = _fault(
    "debug-on",
    "medium",
    489,
    "Debugging is on",
    "{} shows internals to any visitor.",
    "Read the setting from the environment, and leave it off by default.",
)

# In whole applications, few findings of these were worth fixing: the code mostly had a reason.
SELDOM_WORTH_FIXING = (TRUSTED_STATE, INSECURE_COOKIE, SCRIPTABLE_COOKIE)
RULES = tuple(fault.rule for fault in FAULTS.values())
