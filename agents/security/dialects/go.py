"""Go, with net/http and Gin."""

import re
from collections.abc import Callable

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import Value
from .. import rules
from ..arguments import at, command, markup, reading_like, statement, when
from ..catalogue import (
    UNSURE,
    Check,
    Dialect,
    Sanitiser,
    Sink,
    Source,
    UnsafeCall,
    UnsafeSetting,
    is_named,
    is_off,
    is_on,
)
from . import common

_WRITER = re.compile(r"^(w|rw|res|resp|writer|\w+\.Writer)$")


def _printed_to_response(site: CallSite) -> list[Value]:
    if not _WRITER.match(site.argument(0).chain):
        return []
    verbs = re.findall(r"%[-+#0-9.]*([a-zA-Z])", site.argument(1).text) if site.name == "Fprintf" else []
    numbers = {position + 2 for position, verb in enumerate(verbs) if verb in "dft"}
    return [argument for position, argument in enumerate(site.arguments) if position and position not in numbers]


def _lacks(flag: str, position: int) -> Callable[[CallSite], float]:
    def confidence(site: CallSite) -> float:
        value = site.option(flag) if site.keywords else site.argument(position)
        if site.frame.within.endswith("AddCookie()"):
            # It goes out with a request.
            return 0.0
        return 0.6 if (value is None or is_off(value)) and common.is_session_cookie(site) else 0.0

    return confidence


def _shares_credentials(site: CallSite) -> float:
    is_open = is_on(site.option("AllowAllOrigins")) or is_named(r"^\*$")(site.option("AllowOrigins", "AllowedOrigins"))
    return 0.8 if is_open and is_on(site.option("AllowCredentials")) else 0.0


def _debugs(site: CallSite) -> float:
    confidence = common.naming("DebugMode$")(site)
    return min(confidence, UNSURE) if site.frame.conditions else confidence


GO = Dialect(
    request_types=r"^(http\.Request|(gin|echo)\.Context|fiber\.Ctx)$",
    inputs=r"^(URL|FormValue|PostFormValue|Form|PostForm|MultipartForm|FormFile|Header|PathValue|Cookie|Body|Referer|UserAgent"
    r"|(Default|Get)?(Query|PostForm)(Array|Param)?|Params?|GetHeader|GetRawData|(Should|Must)?Bind\w*)$",
    route_inputs=r"^RequestURI$",
    relays=r"^(Request|WithContext|Clone)$",
    readers=r"(^|\.)(mux\.Vars|chi\.URLParam)$",
    sources=(*common.SOURCES, Source(r"^math\.rand\.(v2\.)?(?!Seed)\w+\(\)$", rules.RANDOM, confidence=0.8)),
    sinks=(
        *common.SINKS,
        Sink(rules.SQL_INJECTION, r"(^|\.)(db|DB|tx)(\.\w+\(\))*\.(Order|Having|Group|Raw)$", statement),
        Sink(rules.SQL_INJECTION, r"(^|\.)(db|DB|tx)(\.\w+\(\))*\.(Where|Or|Joins)$", reading_like(r"\w", statement)),
        Sink(rules.COMMAND_INJECTION, r"^exec\.Command(Context)?$", command),
        Sink(rules.TEMPLATE_INJECTION, r"^template\.New\(\)(\.\w+\(\))*\.Parse$", at(0)),
        Sink(rules.XSS, r"^template\.(HTML|JS|HTMLAttr)$", at(0)),
        Sink(rules.XSS, r"^(fmt\.Fprint(f|ln)?|io\.WriteString)$", markup(_printed_to_response)),
        Sink(rules.XSS, r"^(w|rw|\w+\.Writer)\.Write(String)?$", markup(at(0))),
        Sink(rules.XSS, r"^(c|ctx)\.Data$", when(lambda site: "html" in site.argument(1).text, at(2))),
        Sink(
            rules.PATH_TRAVERSAL,
            r"^(os|ioutil)\.(Open(File)?|Create|(Read|Write)File|ReadDir|Remove(All)?|Mkdir(All)?)$",
            at(0),
        ),
        Sink(rules.PATH_TRAVERSAL, r"^(c|ctx)\.File(Attachment)?$", at(0)),
        Sink(rules.PATH_TRAVERSAL, r"^(c|ctx)\.SaveUploadedFile$", at(1)),
        Sink(rules.PATH_TRAVERSAL, r"^os\.Rename$", at(0, 1)),
        Sink(rules.PATH_TRAVERSAL, r"^http\.ServeFile$", at(2)),
        Sink(rules.SSRF, r"^(http|(http\.Default)?[cC]lient)\.(Get|Post|PostForm|Head)$", at(0)),
        Sink(rules.SSRF, r"(?i:http_?client)\.(Get|Post|PostForm|Head)$|\.client\.(Post|PostForm|Head)$", at(0)),
        # The client of a cache has a `Get` too, which takes a context first.
        Sink(rules.SSRF, r"\.client\.Get$", when(lambda site: len(site.arguments) == 1, at(0))),
        Sink(rules.SSRF, r"^http\.NewRequest(WithContext)?$", at(-2)),
        Sink(rules.OPEN_REDIRECT, r"^http\.Redirect$", at(2)),
        Sink(rules.OPEN_REDIRECT, r"^(c|ctx)\.Redirect$", at(1)),
        Sink(rules.UNVERIFIED_TOKEN, r"\.ParseUnverified$", at(0)),
    ),
    stores=common.STORES,
    settings=(UnsafeSetting(rules.TLS_CHECK_OFF, r"\.InsecureSkipVerify$", is_on),),
    unsafe_calls=(
        UnsafeCall(rules.WEAK_HASH, r"^(md5|sha1)\.(New|Sum)$", common.hashes_secrets),
        UnsafeCall(rules.WEAK_CIPHER, r"^(des|rc4)\.New\w*Cipher$", common.always),
        UnsafeCall(rules.INSECURE_COOKIE, r"^(http\.Cookie|(c|ctx)\.SetCookie)$", _lacks("Secure", 5)),
        UnsafeCall(rules.SCRIPTABLE_COOKIE, r"^(http\.Cookie|(c|ctx)\.SetCookie)$", _lacks("HttpOnly", 6)),
        UnsafeCall(rules.DEBUG_ON, r"^gin\.SetMode$", _debugs),
        UnsafeCall(
            rules.OPEN_CORS,
            r"^cors\.(Config|Options)$",
            _shares_credentials,
        ),
    ),
    sanitisers=(
        *common.SANITISERS,
        Sanitiser(r"^html\.EscapeString$|\.Sanitize$", (rules.HTML,)),
        Sanitiser(r"^url\.(Query|Path)Escape$", common.URL_ENCODED),
        Sanitiser(r"^(filepath|path)\.(Base|Ext)$", (rules.PATH,)),
    ),
    checks=(*common.CHECKS, Check(r"^filepath\.IsLocal$", (rules.PATH,))),
    carriers=r"^(string|fmt\.Sprint(ln)?|strings\.(Trim\w*|To(Lower|Upper)|Replace(All)?|NewReader)|bytes\.New\w+)$"
    r"|^((io|ioutil)\.(ReadAll|LimitReader)|url\.(Parse\w*|\w+Unescape)|(json|xml)\.NewDecoder|base64\.\w+\.DecodeString)$",
    cutters=r"^strings\.(Split\w*|Fields|Cut\w*)$|^(filepath|path)\.Dir$",
    path_joiners=r"^(filepath|path)\.(Join|Clean|Abs|EvalSymlinks)$",
    fillers=r"\.(Decode|Unmarshal|(Should|Must)?Bind\w*)$",
    harmless=r"^(len|strconv\.(Atoi|Parse\w+|Itoa|Format\w+)|u?int\d*|float\d+|uuid\.\w+|time\.\w+|errors\.\w+)$",
    stops=r"^(panic|os\.Exit|log\.Fatal\w*)$",
    objects=r"^(errors\.New|fmt\.Errorf)$|(^|\.)New\w*Error\w*$",
    holds=r"^(strings|slices)\.Contains(Any)?$",
    begins=r"^strings\.HasPrefix$",
    fixes={
        rules.XSS.rule.id: "Render it through `html/template` as a plain string.",
        rules.PATH_TRAVERSAL.rule.id: "Test it with `filepath.IsLocal`, or open it through `os.Root`.",
        rules.WEAK_RANDOMNESS.rule.id: "Use `crypto/rand`.",
    },
)
