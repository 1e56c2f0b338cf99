"""Which of a call's arguments are dangerous."""

import re

from msgspec.structs import replace

from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import PART, Value
from ...codebase.libraries.format.security import Look, Sink
from ...codebase.syntax import ir
from ...codebase.syntax.strings import HOLE, SQL
from . import rules
from .conditions import given, is_on
from .knowledge import Knowledge

_SHELLS = re.compile(r"(^|/)(sh|bash|zsh|dash|cmd(\.exe)?|powershell|pwsh)$")
_VERB = re.compile(r"%[-+#0-9.]*([a-zA-Z])")
_TEXTS: dict[Look, re.Pattern[str]] = {
    "sql": SQL,
    "sql condition": re.compile(rf"[\w{HOLE}]\s*(=|<|>|(?i:like) )"),
    "ldap filter": re.compile(r"\(\w+[~<>]?="),
    "xpath": re.compile(r"^\.?/.*\[.*="),
    "text": re.compile(r"\w"),
    "markup": re.compile(r"<[a-zA-Z!/]"),
}


def dangerous(known: Knowledge, sink: Sink, site: CallSite) -> list[Value]:
    """The values that must not be tainted."""
    values = _read(known, sink, site)
    if sink.looks_like == "markup":
        return values if any(looks_like("markup", argument) for argument in site.given) else []
    if sink.looks_like == "html response":
        return values if _says_html(site) else []
    return [value for value in values if looks_like(sink.looks_like, value)]


def looks_like(look: Look, value: Value) -> bool:
    if look == "string":
        return looks_like("text", value) or value.chain.startswith(f"{rules.REQUEST}.")
    return look not in _TEXTS or _TEXTS[look].search(value.text) is not None


def as_page(body: Value) -> list[Value]:
    """A body may come with its status and headers. All of a request's data is an object, which is sent as JSON."""
    body = body.fields.get(0, body) if body.shape == "list" else body
    is_text = not body.shape and (bool(body.text) or any(PART in taint.safe for taint in body.taints))
    return [Value(taints=body.taints, text=body.text)] if is_text else []


def _read(known: Knowledge, sink: Sink, site: CallSite) -> list[Value]:
    values = given(site, sink.arguments) if sink.arguments else site.given[:1]
    match sink.read_as:
        case "value":
            return values if "*" in sink.arguments else [value for value in values if value.shape != "record"]
        case "folder":
            return [_as_folder(value) for value in values if value.shape != "record"]
        case "statement":
            return _statement(known, site)
        case "command":
            return _command(known, site)
        case "page":
            return as_page(values[0]) if values and _is_html(known, site) else []
        case "format":
            numbers = {at + 2 for at, verb in enumerate(_VERB.findall(site.argument(1).text)) if verb in "dft"}
            return [value for at, value in enumerate(site.arguments) if at and at not in numbers]
        case "whole":
            return [
                Value(taints=value.taints) for value in (*site.arguments, *site.spread, *given(site, sink.arguments))
            ]
        case "key":
            # A caller who chooses the name may as well have sent the whole record.
            names = (value for value in values if not value.text)
            return [name.mapped(lambda taint: replace(taint, safe=taint.safe - {PART})) for name in names]


def _as_folder(path: Value) -> Value:
    """A name without a slash is enough to leave a folder if it is a whole part of the path."""
    is_whole_part = not path.text or f"/{HOLE}/" in f"/{path.text}/"
    return path.mapped(lambda taint: replace(taint, safe=taint.safe - {rules.ONE_NAME})) if is_whole_part else path


def _statement(known: Knowledge, site: CallSite) -> list[Value]:
    """A context or a connection may come before the text, and the text may be an option."""
    if known.is_a("prepared", site.chain):
        return []
    first = [value for value in site.arguments if value.deep or not known.is_a("handle", value.chain)][:1]
    text = site.option("text", "sql", "statement", "operation", "query")
    if text and (not first or first[0].shape == "record"):
        return [text]
    return [value for value in first if value.shape not in ("record", "list")]


def _command(known: Knowledge, site: CallSite) -> list[Value]:
    """All of a line that a shell reads. Of a list of words, the program, or what follows `sh -c`."""
    own = [value for value in site.arguments if value.shape != "record" and not known.is_a("handle", value.chain)]
    own = own or given(site, ["args"])
    if is_on(site.option("shell")):
        return own[:2]
    words = [word for value in own for word in (value.fields.values() if value.shape == "list" else [value])]
    if len(words) > 2 and _SHELLS.search(words[0].text) and words[1].text.lower() in ("-c", "/c", "-command"):
        return words[2:3]
    return [word for word in words[:1] if word.shape != "bag" and word.text in ("", HOLE)]


def _is_html(known: Knowledge, site: CallSite) -> bool:
    """Whether a response keeps the type of a page, both where it is made and in the rest of its function."""
    holders = (*site.given, *filter(None, [site.option("headers")]))
    options = (*site.keywords.items(), *(option for holder in holders for option in holder.fields.items()))
    if kind := next((value for name, value in options if known.is_a("content_type", str(name))), None):
        return "html" in kind.text
    later = ir.walk(site.frame.function.body) if site.frame.function and site.taints else ()
    changes = [node for node in later if isinstance(node, ir.Assign) and node.line >= site.node.line]
    return not any(
        (text := ir.literal(change.value)) and "html" not in text and known.is_a("content_type", name or "")
        for change in changes
        for name in (ir.dotted(change.target).rpartition(".")[2], *map(ir.literal, change.target.children()))
    )


def _says_html(site: CallSite) -> bool:
    options = (*site.given, *(inner for argument in site.given for inner in argument.fields.values()))
    return any(value.text.startswith("text/html") for option in options for value in (option, *option.fields.values()))
