"""Python, with Django, Flask, FastAPI and aiohttp."""

from msgspec.structs import replace

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import HARMLESS, PART, Value
from .. import rules
from ..arguments import at, command, every, html_page, page, reading_like, receiver, spread, statement, when, whole
from ..catalogue import (
    UNSURE,
    Check,
    Dialect,
    Render,
    Sanitiser,
    Sink,
    Source,
    Store,
    UnsafeCall,
    UnsafeSetting,
    is_named,
    is_off,
    is_on,
)
from . import common

_VERBS = "get|post|put|patch|delete|head|options"
_CLIENT = r"(^(requests|httpx)|(requests\.[sS]ession|httpx\.\w*Client|ClientSession|PoolManager)\(\))"
_PATH_METHODS = "read_text|read_bytes|write_text|write_bytes|open|unlink|rmdir|mkdir|touch|iterdir|exists|is_file"


def _loads_any_yaml(site: CallSite) -> bool:
    return not is_named(r"(Safe|Base|Full)Loader$")(site.option("Loader") or site.argument(1))


def _loads_entities(site: CallSite) -> bool:
    parsers = (site.receiver, *site.given)
    return any(
        is_on(parser.fields.get(name)) for parser in parsers for name in ("feature_external_ges", "resolve_entities")
    )


def _field_name(site: CallSite) -> list[Value]:
    """A caller who chooses the name may as well have sent the whole record."""
    name = site.argument(1)
    return [] if name.text else [name.mapped(lambda taint: replace(taint, safe=taint.safe - {PART}))]


def _without_secure(site: CallSite) -> float:
    flag = site.option("secure")
    return 0.8 if is_off(flag) else 0.6 if not (flag or site.spread) and common.is_session_cookie(site) else 0.0


def _without_http_only(site: CallSite) -> float:
    flag = site.option("httponly")
    return 0.6 if (is_off(flag) or not (flag or site.spread)) and common.is_session_cookie(site) else 0.0


def _shares_credentials(site: CallSite) -> float:
    origins = site.option("allow_origins", "allow_origin_regex", "origins", "resources")
    is_open = is_named(r"^\.?\*$")(origins) if origins else site.name == "CORS"
    return 0.8 if is_open and is_on(site.option("allow_credentials", "supports_credentials")) else 0.0


def _lacks_csrf_middleware(value: Value) -> bool:
    return is_named(r"^django\..*SessionMiddleware$")(value) and not is_named("(?i)csrf")(value)


PYTHON = Dialect(
    request_names=r"^(request|req)$",
    request_types=r"(^|\.)(Http|WSGI|Authenticated\w*)?Request$",
    requests=r"^((flask|quart|bottle|self)\.)?request$",
    inputs=r"^(GET|POST|FILES|COOKIES|META|args|form|values|json|data|body|files|cookies|headers|query|query_params"
    r"|query_string|path_params|match_info|get_json|get_data|post|text|read|stream|referrer|rel_url|view_args)$",
    route_inputs=r"^(path|path_info|full_path|url|get_full_path)$",
    url_parameters=True,
    sources=(
        *common.SOURCES,
        Source(r"^(numpy\.)?random\.(Random\(\)\.)?(?!SystemRandom|seed|Random)\w+\(\)$", rules.RANDOM, confidence=0.8),
    ),
    sinks=(
        *common.SINKS,
        Sink(
            rules.SQL_INJECTION, r"\.objects(\.\w+\(\))*\.raw$|(^|\.)RawSQL$|(^|\.)session\.(execute|exec)$", statement
        ),
        Sink(rules.SQL_INJECTION, r"^sqlalchemy\.(sql\.)?(text|literal_column)$", at(0)),
        Sink(rules.SQL_INJECTION, r"\.extra$", at("where", "order_by", "tables")),
        Sink(
            rules.COMMAND_INJECTION,
            r"^os\.(system|popen)$|^subprocess\.get(status)?output$|create_subprocess_shell$|\.exec_command$",
            at(0, "cmd"),
        ),
        Sink(
            rules.COMMAND_INJECTION, r"^subprocess\.(run|call|check_call|check_output|Popen)$|subprocess_exec$", command
        ),
        Sink(rules.CODE_INJECTION, r"^(eval|exec|__import__|importlib\.import_module)$", at(0)),
        Sink(
            rules.TEMPLATE_INJECTION,
            r"(^|\.)render_template_string$|^(jinja2|mako|django)\.(\w+\.)*Template$|(?i:env\w*(\(\))?|engines?\S*)\.from_string$",
            at(0, "source"),
        ),
        Sink(rules.XSS, r"(^|\.)(mark_safe|Markup|SafeString|format_html)$", at(0)),
        Sink(
            rules.XSS,
            r"(^|\.)(make_response|HttpResponse(BadRequest|NotFound|Forbidden)?|HTMLResponse)$|^(flask|werkzeug\S*)\.Response$",
            page,
        ),
        Sink(rules.XSS, r"(^|\.)Response$", html_page),
        Sink(
            rules.PATH_TRAVERSAL,
            r"^((io|codecs|aiofiles|os|gzip|tarfile)\.)?open$|^os\.(remove|unlink|rmdir|mkdir|makedirs|listdir|chmod)$"
            r"|^os\.path\.(exists|isfile)$|^shutil\.rmtree$|(^|\.)send_file$|^(fastapi|starlette|aiohttp)\S*\.FileResponse$",
            at(0, "file", "path"),
        ),
        Sink(rules.PATH_TRAVERSAL, r"^shutil\.(copy(2|file|tree)?|move)$|^os\.(rename|replace)$", at(0, 1)),
        Sink(rules.PATH_TRAVERSAL, r"\bfiles\b.*\.save$|(^|\.)send_from_directory$", at(0)),
        Sink(rules.PATH_TRAVERSAL, rf"(Path|\.joinpath)\(\)(\.\w+(\(\))?)*\.({_PATH_METHODS})$", receiver),
        Sink(rules.SSRF, rf"{_CLIENT}\.({_VERBS})$|^urllib\.request\.(urlopen|urlretrieve)$", at(0, "url")),
        Sink(rules.SSRF, rf"{_CLIENT}\.(request|stream)$", at(1, "url")),
        Sink(
            rules.OPEN_REDIRECT,
            r"^((flask|quart|werkzeug|django)\S*\.)?redirect$|(^|\.)(HttpResponse(Permanent)?Redirect|RedirectResponse)$"
            r"|\.HTTP(Found|SeeOther|MovedPermanently|TemporaryRedirect)$",
            at(0, "url", "location", "to"),
        ),
        Sink(
            rules.DESERIALISATION,
            r"^(c?[pP]ickle|_pickle|dill|cloudpickle|marshal|joblib)\.loads?$|^jsonpickle\.decode$|^yaml\.unsafe_load\w*$",
            at(0),
        ),
        Sink(rules.DESERIALISATION, r"^yaml\.load(_all)?$", when(_loads_any_yaml, at(0)), "Use `yaml.safe_load`."),
        Sink(rules.UNSAFE_XML, r"^l?xml\..*\.(parse|parseString|fromstring|XML|feed)$", when(_loads_entities, at(0))),
        Sink(rules.MASS_ASSIGNMENT, r"\.objects(\.\w+\(\))*\.(create|update)$|__dict__\.update$", whole()),
        Sink(rules.MASS_ASSIGNMENT, r"models?\.[A-Z]\w+$", spread),
        Sink(rules.MASS_ASSIGNMENT, r"^setattr$", _field_name),
        Sink(rules.TRUSTED_STATE, r"(^|flask\.|request\.)session\.update$", whole()),
        Sink(rules.LDAP_INJECTION, r"^ldap3?\..*\.search\w*$", reading_like("", at("search_filter", "filterstr"))),
        Sink(rules.SECRET_IN_LOG, r"^logging\.getLogger\(\)\.\w+$", every),
    ),
    stores=(
        *common.STORES,
        Store(rules.TRUSTED_STATE, rf"^(flask\.|(self\.)?request\.)?session(\[\]|\.{common.TRUSTED_KEY})$"),
        Store(rules.TRUSTED_STATE, r"^(flask\.|(self\.)?request\.)?session\.\w+$", confidence=UNSURE),
        Store(rules.OPEN_REDIRECT, r"(?i)^(resp|response)(\.headers)?\.location$"),
        Store(rules.OPEN_REDIRECT, r"^get_(success|redirect)_url$"),
    ),
    settings=(
        UnsafeSetting(
            rules.TLS_CHECK_OFF,
            r"^(requests|httpx|.*([sS]ession|[cC]lient))\b.*\.verify$|\.verify_(ssl|certs)$",
            is_off,
        ),
        UnsafeSetting(rules.TLS_CHECK_OFF, r"(TCPConnector|ClientSession)\(\).*\.ssl$", is_off),
        UnsafeSetting(rules.TLS_CHECK_OFF, r"\.(verify_mode|cert_reqs)$", is_named("CERT_NONE$")),
        UnsafeSetting(rules.TOKEN_CHECK_OFF, r"jwt\.decode\(\)\.(verify|options\.verify_(signature|exp))$", is_off),
        UnsafeSetting(rules.TOKEN_CHECK_OFF, r"jwt\.decode\(\)\.algorithms$", is_named("(?i)^none$")),
        UnsafeSetting(
            rules.DEBUG_ON,
            r"^DEBUG$|^app\.(debug|config\.DEBUG)$|(Flask\(\)\.run|^app\.run|FastAPI)\(\)\.debug$",
            is_on,
        ),
        UnsafeSetting(rules.INSECURE_COOKIE, r"(^|\.)(SESSION|CSRF|REMEMBER|JWT)_COOKIE_SECURE$", is_off),
        UnsafeSetting(rules.SCRIPTABLE_COOKIE, r"(^|\.)(SESSION|REMEMBER)_COOKIE_HTTPONLY$", is_off),
        UnsafeSetting(rules.NO_CSRF_CHECK, r"(^|\.)WTF_CSRF_(ENABLED|CHECK_DEFAULT)$", is_off),
        UnsafeSetting(
            rules.NO_CSRF_CHECK, r"^MIDDLEWARE$", _lacks_csrf_middleware, "Add `CsrfViewMiddleware` to the list."
        ),
        UnsafeSetting(rules.OPEN_CORS, r"^CORS_(ALLOW_ALL_ORIGINS|ORIGIN_ALLOW_ALL)$", is_on),
    ),
    unsafe_calls=(
        UnsafeCall(rules.WEAK_HASH, r"^hashlib\.(md5|sha1)$|\.Hash\.(MD5|SHA1?)\.new$", common.hashes_secrets),
        UnsafeCall(rules.WEAK_HASH, r"^hashlib\.new$", common.hashes_secrets_by_name),
        UnsafeCall(rules.WEAK_CIPHER, r"\.Cipher\.(DES3?|ARC[24])\.new$|\.(modes\.ECB|TripleDES|ARC4)$", common.always),
        UnsafeCall(rules.WEAK_CIPHER, r"\.AES\.new$", common.naming("MODE_ECB$", 1)),
        UnsafeCall(rules.TLS_CHECK_OFF, r"^ssl\._create_unverified_context$", common.always),
        UnsafeCall(rules.INSECURE_COOKIE, r"\.set_(signed_)?cookie$", _without_secure, "Pass `secure=True`."),
        UnsafeCall(rules.SCRIPTABLE_COOKIE, r"\.set_(signed_)?cookie$", _without_http_only, "Pass `httponly=True`."),
        UnsafeCall(rules.OPEN_CORS, r"\.add_middleware$|(^|\.)(CORS|Middleware|cross_origin)$", _shares_credentials),
    ),
    sanitisers=(
        *common.SANITISERS,
        Sanitiser(
            r"^((html|markupsafe|flask|cgi|django\S*|xml\S*)\.)?(conditional_)?escape$|^(bleach|nh3)\.clean$",
            (rules.HTML,),
        ),
        Sanitiser(r"^(shlex|pipes)\.(quote|join)$", (rules.SHELL,)),
        Sanitiser(r"(^|urllib\.parse\.)quote_plus$|(^|\.)urlencode$", common.URL_ENCODED),
        Sanitiser(r"^urllib\.parse\.quote$", (rules.HTML, rules.HOST, rules.XPATH, rules.CODE)),
        Sanitiser(r"^repr$", (rules.CODE,)),
    ),
    checks=(
        *common.CHECKS,
        Check(r"(^|\.)(url_has_allowed_host_and_scheme|is_safe_url)$", (rules.REDIRECT, rules.HOST)),
        Check(r"\.(isdigit|isdecimal|isnumeric|isalnum|isalpha|isidentifier)$", (HARMLESS,)),
        Check(r"\.is_relative_to$", (rules.PATH,)),
    ),
    renders=(
        Render(r"(^|\.)(render_template|render_to_string|TemplateResponse)$"),
        Render(r"(^|\.)(render|TemplateResponse|render_template)$", 1),
    ),
    carriers=r"^(str|bytes|bytearray|dict|list|tuple|set|sorted|reversed|iter|next|cast|typing\.cast|copy\.(deep)?copy)$"
    r"|^(json|yaml)\.(safe_)?loads?$|^json\.dumps$|^(base64|binascii|codecs|zlib|textwrap)\.(?!open)\w+$|^io\.(String|Bytes)IO$"
    r"|(^|\.)(unquote(_plus)?|url(parse|split|unparse|join|2pathname)|parse_qsl?|force_(str|bytes)|text|literal_eval)$"
    r"|^urllib\.request\.Request$|^html\.unescape$|^shlex\.split$",
    cutters=r"^(enumerate|zip|getattr|filter|map|min|max|re\.(split|findall)|os\.path\.(splitext|split|dirname))$",
    path_joiners=r"^os\.path\.(join|abspath|realpath|normpath|expanduser)$|(^|\.)(Pure)?Path$|\.(joinpath|resolve)$",
    harmless=r"^(len|bool|isinstance|hasattr|type|id|ord|range|round|abs|sum|any|all|print|hash)$|^(hashlib|hmac|datetime|time)\."
    r"|(^|\.)(url_for|reverse(_lazy)?|jsonify|JsonResponse|get_(object|list)_or_404|authenticate)$|\.objects\.|\.query\b",
    converters=r"^(int|float)$|(^|\.)(UUID|Decimal|ObjectId|ip_address|fromisoformat|strptime)$",
    stops=r"^((flask|werkzeug\S*)\.)?abort$|^(sys\.)?exit$",
    fixes={
        rules.COMMAND_INJECTION.rule.id: "Pass `subprocess.run` a list with a fixed program, and no shell.",
        rules.CODE_INJECTION.rule.id: "Parse it with `ast.literal_eval` or `json.loads`, or choose from a fixed table.",
        rules.LDAP_INJECTION.rule.id: "Pass the value through `escape_filter_chars`.",
        rules.XPATH_INJECTION.rule.id: "Write `$name` in the query, and pass the value as that variable.",
        rules.XSS.rule.id: "Render it through a template, or pass it through `escape`.",
        rules.PATH_TRAVERSAL.rule.id: "Keep only `os.path.basename`, or `resolve()` it and test `is_relative_to`.",
        rules.WEAK_RANDOMNESS.rule.id: "Use `secrets.token_urlsafe` or `secrets.choice`.",
    },
)
