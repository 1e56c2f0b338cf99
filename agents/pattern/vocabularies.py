"""What each language and its common libraries call things. Which of them a repository prefers is counted."""

import re
from dataclasses import dataclass
from functools import cache

NEVER = r"(?!)"
_BRACED_CATCH = r"catch\b\s*(?:\([^)]*\))?\s*\{"
_BRACED_NOTHING = r"\s*(?:(?:continue|return);\s*)?\}"
# Without the space, it may be a pattern of paths in a string.
_BLOCK_COMMENT = r"/\*\*?\s(?s:.*?)\*/"


@dataclass(frozen=True)
class Vocabulary:
    """Regular expressions. The first group of fields matches chains of names, and the second a file's text."""

    # Names that the language or a library dictates.
    imposed_names: str = NEVER
    imposed_files: str = NEVER
    # Whether the case of a constant tells plain values from objects, so that two cases are at home.
    mixes_constants: bool = False
    # Writes to the console, besides those that the logging topic knows.
    prints: str = NEVER
    # Writes through the output that a framework gives its commands.
    command_output: str = NEVER
    # Logs through a library. The first group names it.
    loggers: str = NEVER
    generic_errors: str = NEVER
    # Built in, and right in most places, but not where callers catch one type of the project's.
    builtin_errors: str = NEVER
    # Makes an error value, where errors are returned and not raised.
    makes_error: str = NEVER
    exits: str = NEVER
    # Writes a response without a helper, whatever its status.
    raw_responses: str = NEVER
    environment: str = NEVER
    # The request, however it is reached.
    request: str = NEVER
    body: str = NEVER
    whole_body: str = NEVER
    url_parameters: str = NEVER
    # The request behind the framework's back.
    request_globals: str = NEVER
    # Holds the fields of a request after validation.
    cleaned: str = NEVER
    # Sends a request through a library, or makes the client for that.
    http_clients: str = NEVER
    # Runs SQL, or connects in order to, without the text being at hand.
    raw_sql: str = NEVER

    # Strings and comments that span lines, and so may hold what looks like code.
    long_text: tuple[str, ...] = (_BLOCK_COMMENT,)
    type_import: str = NEVER
    catch: str = NEVER
    # Catches everything and does nothing, without a comment that says why.
    swallow: str = NEVER
    # Catches one kind of error and has an empty body.
    empty_catch: str = NEVER
    # Reports success in place of an error, if its function returns errors.
    hides_error: str = NEVER
    # The first line of a function whose last result is an error.
    returns_error: str = NEVER
    # A method's header. Groups: the name of its receiver, and the type.
    receiver: str = NEVER
    print_statement: str = NEVER
    # The group is the name under which a field is serialised.
    serialised_name: str = NEVER
    # Groups: the name, and the base if there is one.
    test_class: str = NEVER
    # The group is the name.
    test_function: str = NEVER
    # Groups: the name of a test's parameter, and its type.
    test_parameter: str = NEVER
    # Overrides the hook that prepares each test, with its body, and calls the base's version of that.
    test_set_up: str = NEVER
    base_set_up: str = NEVER
    # Whether the language itself says what test files are called and where they go.
    places_tests: bool = False
    # Pairs of a style's name and its pattern. One that begins with a word is many times quicker to look for.
    assertions: tuple[tuple[str, str], ...] = ()
    test_forms: tuple[tuple[str, str], ...] = ()


_VOCABULARIES = {
    "python": Vocabulary(
        imposed_names=r"^(setUp|tearDown|assert[A-Z]|do_[A-Z]|visit_|handle_[A-Z])",
        prints=r"^(sys\.std(out|err)\.write|traceback\.print_exc|(pprint\.)?pprint)$",
        command_output=r"^self\.std(out|err)\.write$",
        loggers=r"^(logging|syslog)\.(?:getLogger\(\)\.)?(debug|info|warn|warning|error|exception|critical|log|syslog)$",
        generic_errors=r"^(Base)?Exception$",
        builtin_errors=r"^(Value|Runtime|Type|Key|OS|IO|Connection|Permission|Lookup)Error$",
        exits=r"^(sys\.exit|os\._exit|exit|quit)$",
        environment=r"^(os\.)?(environ(\.get)?|getenv)$",
        request=r"^(self\.)?request\.(GET|POST|META|COOKIES|session|user|args|form|headers)\b|^HttpRe(quest|sponse)",
        body=r"^(self\.)?request\.(POST|body|data|json|form|get_json)\b",
        http_clients=r"^(requests|httpx)\.([a-z]+|Session|\w*Client)$|(^|\.)(urlopen|HTTPS?Connection)$|^pycurl\.Curl$",
        cleaned=r"\.(cleaned|validated)_data$",
        raw_sql=r"\.objects(\.\w+\(\))*\.(raw|extra)$|^RawSQL$",
        long_text=(r'"""(?s:.*?)"""', r"'''(?s:.*?)'''"),
        type_import=r"if (?:\w+\.)?TYPE_CHECKING:(?:\n+[ \t]+.*)+",
        catch=r"except\b[^\n#]*:",
        swallow=r"except(?: (?:Base)?Exception(?: as \w+)?)?:\s*"
        r"(?:pass|continue|\.\.\.|return(?: None| False)?)[ \t]*(?:\n|$)|except:\s*(?:return|\w+ = )",
        empty_catch=r"except\b[^\n#]*:\s*pass[ \t]*(?:\n|$)",
        test_class=r"\nclass (\w+)(?:\(\s*(?:[\w.]+,\s*)*([\w.]+),?\s*\))?:",
        test_set_up=r"def setUp\(self\).*(?:\n+ {5}.*)*",
        base_set_up=r"\.setUp\(",
        test_function=r"def (test[_A-Z]\w*)\((?!request)",
        assertions=(
            ("`self.assert…()`", r"self\.assert[A-Z]"),
            # An `assert` without a comparison is often there for the type checker.
            ("`assert` statements or pytest", r"assert (?<=  assert )[^\n]*(?:[=!]=| in )|pytest\.(?:raises|fail)\("),
        ),
        test_forms=(
            ("methods of a class", r"def test\w+\(self"),
            ("plain functions", r"\ndef test_\w+\((?!request|\w+=)"),
        ),
    ),
    "javascript": Vocabulary(
        imposed_names=r"^UNSAFE_",
        mixes_constants=True,
        imposed_files=r"^(not-found|global-error|\w+-image)\.|\.d\.ts$",
        prints=r"^process\.std(out|err)\.write$",
        generic_errors=r"^Error$",
        exits=r"^process\.exit$",
        environment=r"^(process|import\.meta)\.env\b",
        request=r"^(req|request)\.(query|body|params|headers|cookies)\b|^Next(Request|Response)\b",
        body=r"^(req|request|ctx\.request)\.(body|json|formData)\b",
        url_parameters=r"^(req|request)\.query\b|(^|\.)searchParams\.get$",
        long_text=(rf"`[^`]*`|{_BLOCK_COMMENT}",),
        type_import=r"(?:import|export) type\b",
        catch=_BRACED_CATCH,
        swallow=r"catch\b\s*(?:\((?!_|ignore)[^)]*\))?\s*\{" + _BRACED_NOTHING,
        assertions=(("`expect()`", r"\sexpect\("), ("`assert`", r"\sassert(?:\.\w+)?\(")),
    ),
    "go": Vocabulary(
        prints=r"^(os\.Std(out|err)\.Write(String)?|spew\.Dump)$",
        loggers=r"^(log|slog|logrus|zap|glog|klog)\.(?:[LS]\(\)\.)?(Print|Debug|Info|Warn|Error)\w*$",
        makes_error=r"^(fmt\.Errorf|errors\.(New|Errorf|Wrapf?))$",
        exits=r"^(panic|os\.Exit|log\.(Fatal|Panic)\w*)$",
        raw_responses=r"^http\.(Error|NotFound|Redirect)$|^w\.WriteHeader$",
        environment=r"^os\.(Getenv|LookupEnv)$",
        request=r"^(http\.)?ResponseWriter$|^(r|req)\.(FormValue|PathValue|URL\.Query|Cookie)$",
        body=r"^(r|req|c\.Request)\.(Body|FormValue|PostFormValue|PostForm|Form)\b|^c\.(Should)?Bind\w*$",
        url_parameters=r"^(r|req)\.(URL\.Query|PathValue)$|^(mux\.Vars|chi\.URLParam)$",
        http_clients=r"^http\.(Get|Head|Post|PostForm|Client|DefaultClient\.\w+)$",
        raw_sql=r"^sqlx?\.(Open|Connect)$",
        long_text=(rf"`[^`]*`|{_BLOCK_COMMENT}",),
        catch=r"err != nil \{",
        swallow=r"err != nil \{\s*(?:_ = err\s*)?\}",
        hides_error=r"err != nil \{\s*return (?:\w+, )?nil\s*\}",
        returns_error=r"\berror\)? \{$",
        receiver=r"\nfunc \((\w+) \*?(\w+)",
        serialised_name=r'`json:"(\w+)',
        places_tests=True,
        test_function=r"\nfunc (Test\w+)\(",
        test_parameter=r"\nfunc Test\w+\((\w+) (\*testing\.T)\)",
        assertions=(
            ("`t.Error()` and `t.Fatal()`", r"\tt\.(?:Error|Fatal)"),
            ("testify", r"\t(?:assert|require)\.[A-Z]\w*\(t\b"),
            ("`panic()` or `log.Fatal()`", r"\t(?:panic|log\.Fatal\w*)\("),
        ),
        test_forms=(
            ("part of the package", r"\npackage (?!\w+_test\b)"),
            ("a `_test` package", r"\npackage \w+_test\b"),
        ),
    ),
    "php": Vocabulary(
        imposed_names=r"^(stream|dir|url)_",
        prints=r"^(var_dump|print_r|dd|dump|printf)$",
        command_output=r"^this\.(info|line|comment|warn|error)$",
        loggers=r"^(Log|logger\(\))\.(?:channel\(\)\.)?(debug|info|notice|warning|error|critical|alert)$"
        r"|^(error_log|syslog)$",
        generic_errors=r"^(Exception|Error|RuntimeException|ErrorException)$",
        builtin_errors=r"^(InvalidArgument|Logic|UnexpectedValue|Domain)Exception$",
        exits=r"^(die|exit)$",
        raw_responses=r"^(http_response_code|header)$",
        environment=r"^(env|getenv|_ENV)$",
        request=r"^(request|Request|redirect|response|_GET|_POST|_REQUEST)(\(\)|\.(all|get|input|query)$|$)",
        body=r"^(this\.)?request(\(\))?\.(all|input|get|only|except|post|json)$",
        whole_body=r"\.(all|except)$",
        request_globals=r"^_(GET|POST|REQUEST|FILES|COOKIE)$",
        http_clients=r"^(curl_init|Http\.\w+|Client)$",
        raw_sql=r"^(PDO|mysqli|mysqli_connect|DB\.getPdo)$",
        long_text=(r"<<<'?(\w+)'?\n(?s:.*?)\n\s*\1\b", r"/\*\*?\s(?![\s*]*@test\b)(?s:.*?)\*/"),
        catch=_BRACED_CATCH,
        swallow=r"catch\s*\(\\?(?:Exception|Throwable)\b[^)]*\)\s*\{(?:\s*return null;)?" + _BRACED_NOTHING,
        empty_catch=_BRACED_CATCH + r"\s*\}",
        print_statement=r"\n[ \t]+(?:echo|print)\s",
        test_class=r"\n(?:final |abstract )?class (\w+)(?: extends ([\w\\]+))?",
        test_set_up=r"function setUp\((?s:.*?)\n    \}",
        base_set_up=r"::setUp\(",
        test_function=r"function (test\w+)\(",
        assertions=(
            ("`$this->assert…()`", r"\$this->assert[A-Z]"),
            ("static assertions", r"(?:self|static|Assert)::assert[A-Z]"),
            ("`assert()`", r"  assert\("),
            ("`expect()`", r"  expect\("),
        ),
        test_forms=(("methods named `test…`", r"function test"), ("marked methods", r"#\[Test\]|@test\b")),
    ),
    "java": Vocabulary(
        prints=r"^System\.(out|err)\.print\w*$|\.printStackTrace$",
        generic_errors=r"^(Runtime)?Exception$",
        builtin_errors=r"^Illegal(Argument|State)Exception$",
        exits=r"^System\.exit$",
        environment=r"^System\.getenv$",
        request=r"^HttpServlet(Request|Response)$",
        catch=_BRACED_CATCH,
        swallow=r"catch\s*\((?:Exception|Throwable) (?!ignored)[^)]*\)\s*\{" + _BRACED_NOTHING,
        empty_catch=r"catch\s*\((?![^)]*ignored)[^)]*\)\s*\{\s*\}",
        test_class=r"\n(?:public )?(?:abstract )?class (\w+)(?: extends ([\w.]+))?",
        assertions=(("AssertJ", r"\sassertThat\("), ("JUnit's assertions", r"\sassert(?:Equals|True|False)\(")),
    ),
}


def vocabulary_of(family: str) -> Vocabulary:
    return _VOCABULARIES.get(family, Vocabulary())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
