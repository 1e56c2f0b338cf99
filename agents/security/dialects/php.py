"""PHP, with Laravel."""

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import HARMLESS
from .. import rules
from ..arguments import at, every, markup, statement, when, whole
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

_GUZZLE = r"(?i:(^|GuzzleHttp\W)Client\(\)|guzzle\w*|http_?client)"


def _skips_certificate(site: CallSite) -> float:
    return 0.8 if is_named("^CURLOPT_SSL_VERIFY(PEER|HOST)$")(site.argument(1)) and is_off(site.argument(2)) else 0.0


def _without_secure(site: CallSite) -> float:
    is_missing = site.option("secure") is None and (len(site.arguments) < 6 or is_off(site.argument(5)))
    return 0.6 if (is_missing or is_off(site.option("secure"))) and common.is_session_cookie(site) else 0.0


PHP = Dialect(
    request_names=r"^request$",
    request_types=r"Request$",
    requests=r"^(this\.request|request\(\)|Request|Input)$",
    # Any field can be read as a property, so this names what is not one.
    inputs=r"^(?!(user|session|method|ip|ips|secure|ajax|boolean|integer|float|date|enum|filled|missing|attributes|url"
    r"|fullUrl|path|root|server|merge|flash|bearerToken)$|is|has|wants|expects|accepts|routeIs|get(?!Content$)[A-Z]|set)",
    route_inputs=r"^(path|fullUrl|getPathInfo|getRequestUri)$",
    same_fields=r"^(input|get|query|post|all|only|except|string|str|json|validated?|safe)$",
    readers=r"^request$|^this\.validate$",
    url_parameters=True,
    sources=(
        *common.SOURCES,
        Source(
            r"^_(GET|POST|REQUEST|COOKIE)$|^_FILES\.\w+\.name$|^_SERVER\.(HTTP_(?!HOST)\w+|QUERY_STRING|REQUEST_URI|PHP_SELF)$"
        ),
        Source(r"^(rand|mt_rand|uniqid|lcg_value|str_shuffle|array_rand)\(\)$", rules.RANDOM, confidence=0.8),
    ),
    sinks=(
        *common.SINKS,
        Sink(rules.SQL_INJECTION, r"^DB\.raw$", statement),
        Sink(
            rules.COMMAND_INJECTION,
            r"^(system|exec|shell_exec|passthru|popen|proc_open|Process\.(fromShellCommandline|run))$",
            statement,
        ),
        Sink(rules.CODE_INJECTION, r"^(eval|include|call_user_func(_array)?)$", at(0)),
        Sink(rules.TEMPLATE_INJECTION, r"^Blade\.(render|compileString)$|\.createTemplate$", at(0)),
        Sink(rules.XSS, r"^(echo|printf|HtmlString)$", every),
        Sink(rules.XSS, r"^(response|Response|response\(\)\.make|die|exit)$", markup(at(0))),
        Sink(
            rules.PATH_TRAVERSAL,
            r"^(file(_(get|put)_contents)?|fopen|readfile|unlink|rmdir|mkdir|scandir|File\.(get|put|delete)|response\(\)\.(download|file))$",
            at(0),
        ),
        Sink(rules.PATH_TRAVERSAL, r"^(copy|rename|move_uploaded_file)$", at(1)),
        Sink(rules.SSRF, r"^(curl_init|Http(\.\w+\(\))*\.(get|post|put|patch|delete|head))$", at(0)),
        Sink(rules.SSRF, rf"{_GUZZLE}\.(get|post|put|patch|delete|head)(Async)?$", at(0)),
        Sink(rules.SSRF, rf"{_GUZZLE}\.request(Async)?$", at(1)),
        Sink(rules.SSRF, r"^curl_setopt$", when(lambda site: is_named("^CURLOPT_URL$")(site.argument(1)), at(2))),
        Sink(rules.OPEN_REDIRECT, r"^(redirect|(redirect\(\)|Redirect)\.(to|away)|RedirectResponse)$", at(0)),
        Sink(
            rules.OPEN_REDIRECT,
            r"^header$",
            when(lambda site: site.argument(0).text.lower().startswith("location"), at(0)),
        ),
        Sink(rules.DESERIALISATION, r"^unserialize$", when(lambda site: not site.option("allowed_classes"), at(0))),
        Sink(
            rules.UNSAFE_XML,
            r"^simplexml_load_string$|\.loadXML$",
            when(lambda site: any(map(is_named("^LIBXML_NOENT$"), site.arguments)), at(0)),
        ),
        Sink(rules.MASS_ASSIGNMENT, r"\.force(Fill|Create)$|^extract$|^DB\.table\(\).*\.(insert|update)$", whole()),
        # A model's list of fillable fields may make these safe.
        Sink(rules.MASS_ASSIGNMENT, r"\.(create|update|fill)$", whole(), confidence=UNSURE),
        Sink(
            rules.TRUSTED_STATE,
            r"(^|\.)(session\(\)|Session)\.put$",
            when(lambda site: is_named(f"^{common.TRUSTED_KEY}$")(site.argument(0)), at(1)),
        ),
        Sink(rules.SECRET_IN_LOG, r"^(error_log|logger|info)$", every),
    ),
    stores=(*common.STORES, Store(rules.TRUSTED_STATE, rf"^_SESSION(\[\]|\.{common.TRUSTED_KEY})$")),
    settings=(
        UnsafeSetting(
            rules.TLS_CHECK_OFF, r"(Client|withOptions|request|get|post)\(\)\.verify$|\.verify_peer$", is_off
        ),
        UnsafeSetting(rules.DEBUG_ON, r"^\?\.debug$", is_on),
        UnsafeSetting(rules.NO_CSRF_CHECK, r"validateCsrfTokens\(\)\.except$", is_named(r"^/?\*$")),
    ),
    unsafe_calls=(
        UnsafeCall(rules.WEAK_HASH, r"^(md5|sha1)$", common.hashes_secrets),
        UnsafeCall(rules.WEAK_HASH, r"^hash$", common.hashes_secrets_by_name),
        UnsafeCall(rules.WEAK_CIPHER, r"^openssl_encrypt$", common.naming("(?i)^(des|rc4)|ecb", 1)),
        UnsafeCall(rules.TLS_CHECK_OFF, r"^curl_setopt$", _skips_certificate),
        UnsafeCall(rules.TLS_CHECK_OFF, r"\.withoutVerifying$", common.always),
        UnsafeCall(rules.INSECURE_COOKIE, r"^setcookie$", _without_secure),
    ),
    sanitisers=(
        *common.SANITISERS,
        Sanitiser(r"^(e|htmlspecialchars|htmlentities|strip_tags|json_encode|esc_(html|attr|url))$", (rules.HTML,)),
        Sanitiser(r"^escapeshell(arg|cmd)$", (rules.SHELL,)),
        Sanitiser(r"^((raw)?urlencode|http_build_query)$", common.URL_ENCODED),
        Sanitiser(r"^addslashes$|\.quote$", (rules.SQL,)),
    ),
    checks=(*common.CHECKS, Check(r"^ctype_(digit|alnum|alpha|xdigit)$", (HARMLESS,))),
    renders=(Render(r"^(view|View\.make|response\(\)\.view|view\(\)\.make)$"),),
    carriers=r"^(string|array|strval|[lr]?trim|(mb_)?strto(lower|upper)|uc(first|words)|nl2br|stripslashes|(raw)?urldecode"
    r"|base64_decode|json_decode|html_entity_decode|str_i?replace|array_(merge|filter|values|unique)|collect)$",
    cutters=r"^((mb_)?substr|explode|parse_url|array_(keys|shift|pop|slice)|end|reset|pathinfo|dirname)$",
    packers=r"^compact$",
    path_joiners=r"^(realpath|(storage|public|base|resource)_path)$",
    harmless=r"^(int(eger|val)?|float(val)?|bool(ean|val)?|count|strlen|isset|empty|is_\w+|md5|sha1|hash|date|route|trans|__)$"
    r"|\.(find|first|where)\w*$",
    stops=r"^(abort|die|exit)$",
    holds=r"^(str_contains|(mb_)?stri?pos|Str\.contains)$",
    begins=r"^(str_starts_with|Str\.startsWith)$",
    is_among=r"^(in_array|array_key_exists)$",
    fixes={
        rules.COMMAND_INJECTION.rule.id: "Pass the value through `escapeshellarg`.",
        rules.XSS.rule.id: "Print it with `{{ }}`, or pass it through `htmlspecialchars`.",
        rules.LDAP_INJECTION.rule.id: "Pass the value through `ldap_escape`.",
        rules.WEAK_HASH.rule.id: "Use `password_hash` for a password, and SHA-256 for anything else.",
        rules.WEAK_RANDOMNESS.rule.id: "Use `random_bytes` or `random_int`.",
    },
)
