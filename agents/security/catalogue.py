"""Where a caller's input comes from and where it must not go, by language family. Patterns match chains of names."""

import re
from dataclasses import dataclass
from typing import Literal

from .. import queries
from ..findings import Rule

SQL_INJECTION = Rule(
    "sql-injection",
    "security",
    "critical",
    89,
    "Request input in SQL text",
    "Keep the SQL text fixed and pass the value as a bound parameter.",
)
SQL_QUOTED_VALUE = Rule(
    "sql-quoted-value",
    "security",
    "medium",
    89,
    "A parameter between quotes in SQL text",
    "Replace the quotes with a placeholder and bind the value.",
)
COMMAND_INJECTION = Rule(
    "command-injection",
    "security",
    "critical",
    78,
    "Request input in a shell command",
    "Run the program without a shell, with its arguments as a list.",
)
CODE_INJECTION = Rule(
    "code-injection",
    "security",
    "critical",
    95,
    "Request input run as code",
    "Parse the value as data, or choose from a fixed table of actions.",
)
RULES = (SQL_INJECTION, SQL_QUOTED_VALUE, COMMAND_INJECTION, CODE_INJECTION)
DESTINATIONS = {SQL_INJECTION: "SQL text", COMMAND_INJECTION: "a shell command", CODE_INJECTION: "code that is run"}


@dataclass(frozen=True)
class Sink:
    rule: Rule
    callee: re.Pattern[str]
    # What must hold besides: the argument reads as SQL, a `shell` option is on, or the program is `sh -c`.
    when: Literal["always", "sql", "shell option", "shell program"] = "always"


@dataclass(frozen=True)
class Profile:
    sources: re.Pattern[str]
    sinks: tuple[Sink, ...]
    # Annotations that bind a parameter to a part of the request.
    bindings: re.Pattern[str] | None = None
    # Whether a handler's plain parameters are filled from the URL.
    url_parameters: bool = False


def _sink(rule: Rule, callee: str, when: Literal["always", "sql", "shell option", "shell program"] = "always") -> Sink:
    return Sink(rule, re.compile(callee), when)


_SQL = (Sink(SQL_INJECTION, queries.DATABASE_CALL), Sink(SQL_INJECTION, queries.RUNS_SQL, "sql"))
_RAW_CLAUSES = _sink(SQL_INJECTION, r"\.(or)?(?i:where|order(By)?|select|having|group(By)?|join|from)Raw$")

PROFILES = {
    "python": Profile(
        sources=re.compile(
            r"^(self\.|flask\.)?(request|req)\.(GET|POST|FILES|COOKIES|META|args|form|values|json|data|body|files|cookies"
            r"|headers|query|query_params|query_string|path_params|match_info|get_json|get_data|post)\b"
        ),
        sinks=(
            *_SQL,
            _sink(SQL_INJECTION, r"\.objects(\.\w+\(\))*\.raw$|^RawSQL$|(^|\.)session\.execute$"),
            _sink(
                COMMAND_INJECTION,
                r"^(os\.)?(system|popen)$|^(subprocess\.)?get(status)?output$|create_subprocess_shell$",
            ),
            _sink(COMMAND_INJECTION, r"^(subprocess\.|sp\.)?(run|call|check_call|check_output|Popen)$", "shell option"),
            _sink(
                COMMAND_INJECTION, r"^(subprocess\.|sp\.)?(run|call|check_call|check_output|Popen)$", "shell program"
            ),
            _sink(CODE_INJECTION, r"^(eval|exec)$"),
        ),
        url_parameters=True,
    ),
    "javascript": Profile(
        sources=re.compile(
            r"^(req|request|ctx|ctx\.request)\.(query|body|params?|headers?|cookies|get|json|formData|nextUrl|url)\b"
            r"|(^|\.)searchParams\.get\b"
        ),
        sinks=(
            *_SQL,
            _RAW_CLAUSES,
            _sink(COMMAND_INJECTION, r"^((child_?[pP]rocess\w*|cp|shell|shelljs)\.)?(exec|execSync|execAsync)$"),
            _sink(COMMAND_INJECTION, r"(^|\.)(spawn|execFile)(Sync)?$", "shell option"),
            _sink(COMMAND_INJECTION, r"(^|\.)(spawn|execFile)(Sync)?$", "shell program"),
            _sink(CODE_INJECTION, r"^(eval|Function|vm\.runIn\w+)$"),
        ),
        bindings=re.compile(r"^(Query|Param|Body|Headers)\(\)$"),
    ),
    "go": Profile(
        sources=re.compile(
            r"^(r|req|request|c\.Request)\.(URL|FormValue|PostFormValue|Form|PostForm|Header|PathValue|Cookie)\b"
            r"|^(c|ctx)\.(Query|DefaultQuery|QueryParam|Params?|PostForm|FormValue|GetHeader)\(|^(mux\.Vars|chi\.URLParam)\("
        ),
        sinks=(
            *_SQL,
            _sink(SQL_INJECTION, r"(^|\.)(db|DB|tx)(\.\w+\(\))*\.(Where|Order|Having|Group)$"),
            _sink(COMMAND_INJECTION, r"^exec\.Command(Context)?$", "shell program"),
        ),
    ),
    "php": Profile(
        sources=re.compile(
            r"^_(GET|POST|REQUEST|COOKIE)\b|^request\(\)$"
            r"|^(this\.)?([rR]equest|request\(\)|Input)\.(input|get|query|post|all|only|header|cookie|route|string)\b"
        ),
        sinks=(
            *_SQL,
            _RAW_CLAUSES,
            _sink(
                COMMAND_INJECTION, r"^(system|exec|shell_exec|passthru|popen|proc_open|Process\.fromShellCommandline)$"
            ),
            _sink(CODE_INJECTION, r"^eval$"),
        ),
    ),
    "java": Profile(
        sources=re.compile(r"^(request|req)\.get(Parameter\w*|Header|QueryString|Cookies)\b"),
        sinks=(
            *_SQL,
            _sink(COMMAND_INJECTION, r"getRuntime\(\)\.exec$"),
            _sink(COMMAND_INJECTION, r"^ProcessBuilder$", "shell program"),
        ),
        bindings=re.compile(r"^(RequestParam|PathVariable|RequestHeader|QueryParam|PathParam)\(\)$"),
    ),
}

# Calls whose result still holds the text of their arguments. Any other call is taken to make its result safe,
# which misses some faults and raises no false alarm over a sanitiser that is not listed here.
CARRIERS = re.compile(
    r"^(str|String|string|strval|text|sa\.text|sqlalchemy\.text|DB\.raw|dict|list|tuple|sorted|trim|[lr]trim|strto(lower|upper)"
    r"|v?sprintf|implode|explode|str_replace|substr|urldecode|decodeURI(Component)?|base64_decode|json_decode|URL"
    r"|fmt\.Sprint(f|ln)?|strings\.(Join|Trim\w*|To(Lower|Upper)|Split|Replace(All)?)|String\.(format|valueOf|join)"
    r"|util\.format|json\.loads|JSON\.parse|(os\.)?path\.join|Object\.(keys|values|entries))$"
    r"|(^|\.)(unquote(_plus)?|b64decode|dedent)$|\.(format|join|concat|replace|replaceAll)$"
)
COLLECTORS = frozenset({"append", "push", "extend", "add", "insert", "WriteString"})
# Members of input that are numbers or booleans.
HARMLESS_MEMBERS = re.compile(
    r"^(length|size|count|is[a-z]+|has|includes|startswith|endswith|index(Of)?|len)$", re.IGNORECASE
)
# Tests that, when true, show a value to be one of a known set or to have a fixed form.
CHECKS_ARGUMENT = re.compile(
    r"(?i)(^|\.)(in_array|is_numeric|ctype_\w+|includes|contains|has|test|(full)?match(String)?|preg_match|is_?valid\w*)$"
)
CHECKS_OWNER = frozenset({"isdigit", "isdecimal", "isnumeric", "isalnum", "isalpha", "isidentifier", "matches"})
STOPS_REQUEST = re.compile(r"^(flask\.)?(abort|die|exit|panic)\(\)$")
SHELLS = re.compile(r"(^|/)(sh|bash|zsh|dash|cmd(\.exe)?)$")
TEXT_TYPES = re.compile(r"^$|^(Optional\[|Annotated\[)?(str|string|String|any)\b")
