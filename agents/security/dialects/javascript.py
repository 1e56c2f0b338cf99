"""JavaScript and TypeScript, with Express, NestJS, Next.js, React, Vue and Angular."""

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import HARMLESS
from .. import rules
from ..arguments import at, command, every, html_page, markup, page, reading_like, statement, when, whole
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

# A page's address is the visitor's own, so it can only hurt that visitor's browser.
_IN_BROWSER = frozenset({rules.SQL, rules.SHELL, rules.PATH, rules.HOST, rules.STATE, rules.OBJECTS, "part"})
_ADDRESS = (
    r"^((window|document)\.)?location\.(search|hash)$|^document\.(URL|documentURI|referrer)$|^window\.name$"
    r"|(^|\.)(useSearchParams|useParams|useLocalSearchParams)\(\)$|(^|\.)useLocation\(\)\.(search|hash)$"
    r"|(\$route|useRoute\(\)|useRouter\(\))\.(query|params|hash)$"
    r"|((?i:route)(\(\))?|inject\(\))\.(snapshot\.)?(queryParams|queryParamMap|params|paramMap|fragment)$"
)
_RESPONSE = r"^(res|resp|response|reply|ctx)(\.(status|code)\(\))?"
_FILES = r"^(fs|fs\.promises|fs-extra|fsp|fse)\."
_CHILD = r"^((child_?[pP]rocess\w*|promisify-child-process|cp|shell|shelljs)\.)?"
_SESSION = r"^(req|request|ctx)\.session"


def _without_secure(site: CallSite) -> float:
    flag = site.option("secure")
    is_spelled_out = site.argument(2).shape == "record" or len(site.arguments) == 2
    return 0.8 if is_off(flag) else 0.6 if not flag and is_spelled_out and common.is_session_cookie(site) else 0.0


def _without_http_only(site: CallSite) -> float:
    flag = site.option("httpOnly")
    is_spelled_out = site.argument(2).shape == "record" or len(site.arguments) == 2
    return 0.6 if (is_off(flag) or (not flag and is_spelled_out)) and common.is_session_cookie(site) else 0.0


def _shares_credentials(site: CallSite) -> float:
    """Browsers refuse `*` with credentials, but `true` repeats whichever origin asks."""
    return 0.8 if is_on(site.option("origin")) and is_on(site.option("credentials")) else 0.0


JAVASCRIPT = Dialect(
    request_names=r"^_?(req|request|ctx)$",
    request_types=r"(^|\.)(Next(Api)?|Fastify|Express)?Request$",
    requests=r"^(this\.)?(req|request)$",
    inputs=r"^(query|body|params?|headers?|cookies|get|json|text|formData|nextUrl|files?)$",
    route_inputs=r"^(url|originalUrl|path)$",
    relays=r"^(request|req|raw|clone)$",
    bindings=r"^(Query|Param|Body|Headers|UploadedFile|MessageBody)\(\)$",
    sources=(
        *common.SOURCES,
        Source(_ADDRESS, safe=_IN_BROWSER),
        Source(r"^((window|document)\.)?location\.href$", safe=_IN_BROWSER | {rules.REDIRECT}, confidence=0.7),
        Source(r"^next\.headers\.(headers|cookies)\(\)$"),
        Source(r"^Math\.random\(\)$", rules.RANDOM, confidence=0.8),
    ),
    sinks=(
        *common.SINKS,
        Sink(rules.SQL_INJECTION, r"(?i)(sequelize\.literal|prisma\.raw|sql\.(raw|unsafe))$", statement),
        Sink(
            rules.SQL_INJECTION, r"\.(where|andWhere|orWhere|having)$", reading_like(r"\w\s*(=|<|>|(?i:like) )", at(0))
        ),
        Sink(rules.SQL_INJECTION, r"QueryBuilder\(\).*\.(order|addOrder|group|addGroup)By$", at(0)),
        Sink(rules.COMMAND_INJECTION, rf"{_CHILD}(exec|execSync|execAsync)$", at(0)),
        Sink(rules.COMMAND_INJECTION, rf"{_CHILD}(spawn|execFile)(Sync)?$", command),
        Sink(rules.CODE_INJECTION, r"^(eval|require|import|vm\.(runIn\w+|Script))$", at(0)),
        Sink(rules.CODE_INJECTION, r"^Function$", every),
        Sink(
            rules.TEMPLATE_INJECTION,
            r"^(?i:ejs|pug|handlebars|nunjucks|lodash|_)\.(compile|render(String)?|template)$",
            at(0),
        ),
        Sink(rules.XSS, rf"{_RESPONSE}\.send$", page),
        Sink(rules.XSS, rf"{_RESPONSE}(\.\w+\(\))*\.(send|write|end)$", markup(at(0))),
        Sink(rules.XSS, r"(^|\.)(Next)?Response$", html_page),
        Sink(
            rules.XSS,
            r"^document\.write(ln)?$|\.bypassSecurityTrust\w+$|^(\$|jQuery)\(\).*\.(html|append|prepend)$",
            at(0),
        ),
        Sink(rules.XSS, r"\.insertAdjacentHTML$", at(1)),
        Sink(
            rules.PATH_TRAVERSAL,
            rf"{_FILES}(read|write|append|create\w+Stream|unlink|rm|mkdir|open|stat|exists)\w*$",
            at(0),
        ),
        Sink(rules.PATH_TRAVERSAL, rf"{_FILES}(rename|copy|cp|move)\w*$", at(0, 1)),
        Sink(
            rules.PATH_TRAVERSAL,
            rf"{_RESPONSE}\.(sendFile|download)$",
            when(lambda site: not site.option("root"), at(0)),
        ),
        Sink(
            rules.SSRF,
            r"^(fetch|node-fetch|undici\.\w+|(axios|got|superagent|needle|https?)(\.(get|post|put|patch|delete|head|request))?)$"
            r"|\.httpService\.\w+$|\bpage\.goto$",
            at(0, "url", "baseURL", "host", "hostname"),
        ),
        Sink(rules.OPEN_REDIRECT, rf"{_RESPONSE}\.(redirect|location)$", at(0, 1)),
        Sink(
            rules.OPEN_REDIRECT, r"Response\.redirect$|^next\.navigation\.redirect$|location\.(assign|replace)$", at(0)
        ),
        Sink(rules.DESERIALISATION, r"(?i)serialize\S*\.unserialize$", at(0)),
        Sink(rules.UNSAFE_XML, r"\.parseXml\w*$", when(lambda site: is_on(site.option("noent")), at(0))),
        Sink(rules.UNVERIFIED_TOKEN, r"^(jsonwebtoken|jwt)\.decode$|^jose\.decodeJwt$", at(0), confidence=0.7),
        Sink(
            rules.MASS_ASSIGNMENT,
            r"(^|\.)([A-Z]\w+|\w*[rR]epo(sitory)?|(prisma|db)\.(\w+\.)?\w+)\.(create|update\w*|save|insert\w*|upsert|find\w*AndUpdate)$",
            whole("data"),
            confidence=0.7,
        ),
        Sink(
            rules.MASS_ASSIGNMENT,
            r"^Object\.assign$",
            when(lambda site: not site.argument(0).shape, whole()),
            confidence=0.7,
        ),
        Sink(rules.SECRET_IN_LOG, r"^console\.(log|info|debug|warn|error)$", every),
    ),
    stores=(
        *common.STORES,
        Store(rules.CODE_INJECTION, r"\.\$where$", "Write the condition with query operators."),
        Store(rules.XSS, r"\.((inner|outer)HTML|__html|srcdoc)$"),
        Store(rules.OPEN_REDIRECT, r"^((window|document)\.)location$|^((window|document)\.)?location\.href$"),
        Store(rules.TRUSTED_STATE, rf"{_SESSION}(\[\]|\.{common.TRUSTED_KEY})$"),
        Store(rules.TRUSTED_STATE, rf"{_SESSION}\.\w+$", confidence=UNSURE),
    ),
    settings=(
        UnsafeSetting(rules.TLS_CHECK_OFF, r"\.(rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED)$", is_off),
        UnsafeSetting(rules.TOKEN_CHECK_OFF, r"\.ignoreExpiration$", is_on),
        UnsafeSetting(rules.TOKEN_CHECK_OFF, r"\.verify\(\)\.algorithms$", is_named("(?i)^none$")),
        UnsafeSetting(rules.INSECURE_COOKIE, r"\.cookie\.secure$", is_off),
        UnsafeSetting(rules.SCRIPTABLE_COOKIE, r"\.cookie\.httpOnly$", is_off),
    ),
    unsafe_calls=(
        UnsafeCall(rules.WEAK_HASH, r"(^|\.)createHash$", common.hashes_secrets_by_name),
        UnsafeCall(rules.WEAK_HASH, r"^(md5|sha1|(CryptoJS|crypto-js)\.(MD5|SHA1))$", common.hashes_secrets),
        UnsafeCall(
            rules.WEAK_CIPHER,
            r"\.createCipher(iv)?$",
            common.naming("(?i)^(des|rc4)|ecb"),
        ),
        UnsafeCall(
            rules.INSECURE_COOKIE, rf"{_RESPONSE}\.(cookie|cookies\.set)$", _without_secure, "Pass `secure: true`."
        ),
        UnsafeCall(
            rules.SCRIPTABLE_COOKIE,
            rf"{_RESPONSE}\.(cookie|cookies\.set)$",
            _without_http_only,
            "Pass `httpOnly: true`.",
        ),
        UnsafeCall(rules.OPEN_CORS, r"(^|\.)(cors|enableCors)$", _shares_credentials),
    ),
    sanitisers=(
        *common.SANITISERS,
        Sanitiser(
            r"(?i)purify\.sanitize$|^(xss|escape-html|sanitize-html|(he|_|lodash|validator)\.(escape|encode))$",
            (rules.HTML,),
        ),
        Sanitiser(r"^encodeURIComponent$|^(querystring|qs)\.stringify$", common.URL_ENCODED),
        Sanitiser(r"(?i)(mysql\d?|sqlstring|connection|conn|pool|db|sequelize)\.escape(Id)?$|(^|\.)sql$", (rules.SQL,)),
        Sanitiser(r"^shell-quote\.quote$|^shell-?escape$", (rules.SHELL,)),
        Sanitiser(r"^path\.extname$", (rules.PATH,)),
    ),
    checks=(*common.CHECKS, Check(r"^Number\.is(Safe)?(Integer|Finite)$", (HARMLESS,))),
    renders=(Render(rf"{_RESPONSE}\.(render|view)$"),),
    carriers=r"^(String|URL|URLSearchParams|decodeURI(Component)?|encodeURI|unescape|atob|structuredClone|Buffer\.from)$"
    r"|^(JSON\.(parse|stringify)|Array\.from|Object\.(assign|fromEntries|entries)|Promise\.(resolve|all)|(url|qs|querystring)\.parse)$"
    r"|(^|\.)(useState|useRef|ref|reactive|signal|unref|toRef)$",
    cutters=r"^Object\.(keys|values)$|^path\.(dirname|parse)$|^(_|lodash)\.(pick|get)$",
    path_joiners=r"^path\.(posix\.)?(join|resolve|normalize)$|\.realpath(Sync)?$",
    harmless=r"^(Number|parseInt|parseFloat|Boolean|BigInt|Date|isNaN|dayjs|moment|Array\.isArray)$|^(Math|crypto|console)\."
    r"|\.(find(One|All|Many|First|Unique|ById|ByPk)\w*|json)$",
    objects=r"^(z|zod|yup|[jJ]oi)\.(?!.*\.(\w*[pP]arse\w*|validate\w*)$)",
    fixes={
        rules.COMMAND_INJECTION.rule.id: "Use `execFile` with a fixed program and a list of arguments.",
        rules.CODE_INJECTION.rule.id: "Parse it with `JSON.parse`, or choose from a fixed table.",
        rules.XSS.rule.id: "Show it as text, or pass it through an HTML sanitiser.",
        rules.PATH_TRAVERSAL.rule.id: "Keep only `path.basename`, or `path.resolve` it and test its folder.",
        rules.WEAK_RANDOMNESS.rule.id: "Use `crypto.randomUUID` or `crypto.getRandomValues`.",
    },
)
