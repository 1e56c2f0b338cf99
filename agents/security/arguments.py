"""Which of a call's arguments are dangerous, and when."""

import re
from collections.abc import Callable

from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import PART, Value
from ...codebase.syntax import ir
from ...codebase.syntax.strings import HOLE, SQL
from .catalogue import Picker, is_on

_HANDLES = re.compile(r"(?i)^(ctx|conn?|link|db|mysqli)$|Context\(\)$|Background\(\)$")
# A prepared statement is given only values.
_PREPARED = re.compile(r"[pP]repare\w*\(\)\.\w+$|(?i:stmt|statement)\.(Exec|Query(Row)?)(Context)?$")
_SHELLS = re.compile(r"(^|/)(sh|bash|zsh|dash|cmd(\.exe)?|powershell|pwsh)$")
_MARKUP = re.compile(r"<[a-zA-Z!/]")
_CONTENT_TYPE = ("content_type", "mimetype", "media_type", "Content-Type", "content-type")


def at(*places: int | str) -> Picker:
    """Arguments by position, or by the name of a keyword or an option."""

    def pick(site: CallSite) -> list[Value]:
        found = (site.argument(place) if isinstance(place, int) else site.option(place) for place in places)
        return [value for value in found if value and value.shape != "record"]

    return pick


def when(holds: Callable[[CallSite], bool], picks: Picker) -> Picker:
    return lambda site: picks(site) if holds(site) else ()


def reading_like(pattern: str, picks: Picker) -> Picker:
    """For a method whose name has other meanings too."""
    return lambda site: [value for value in picks(site) if re.search(pattern, value.text)]


def every(site: CallSite) -> list[Value]:
    return site.given


def spread(site: CallSite) -> list[Value]:
    return site.spread


def receiver(site: CallSite) -> list[Value]:
    return [site.receiver]


def statement(site: CallSite) -> list[Value]:
    """A context or a connection may come before the text, and the text may be an option."""
    if _PREPARED.search(site.chain):
        return []
    given = [argument for argument in site.arguments if argument.deep or not _HANDLES.search(argument.chain)][:1]
    text = site.option("text", "sql", "statement", "operation")
    if text and (not given or given[0].shape == "record"):
        return [text]
    return [argument for argument in given if argument.shape not in ("record", "list")]


def sql_statement(site: CallSite) -> list[Value]:
    return [value for value in statement(site) if SQL.match(value.text)]


def command(site: CallSite) -> list[Value]:
    """All of a line that a shell reads. Of a list of words, the program, or what follows `sh -c`."""
    given = [
        argument for argument in site.arguments if argument.shape != "record" and not _HANDLES.search(argument.chain)
    ]
    given = given or list(at("args")(site))
    if is_on(site.option("shell")):
        return given[:2]
    words = [
        word for argument in given for word in (argument.fields.values() if argument.shape == "list" else [argument])
    ]
    if len(words) > 2 and _SHELLS.search(words[0].text) and words[1].text.lower() in ("-c", "/c", "-command"):
        return words[2:3]
    return [word for word in words[:1] if word.shape != "bag" and word.text in ("", HOLE)]


def page(site: CallSite) -> list[Value]:
    """A response's body, unless it is data or is sent as something other than HTML."""
    body = site.option("content", "response", "text", "body") if not site.arguments else site.argument(0)
    headers = site.option("headers")
    kinds = (site.option(*_CONTENT_TYPE), *((headers.fields.get(name) for name in _CONTENT_TYPE) if headers else ()))
    kind = next(filter(None, kinds), None)
    is_html = "html" in kind.text if kind else not _is_retyped(site)
    return as_page(body) if body and is_html else []


def _is_retyped(site: CallSite) -> bool:
    """Whether the function goes on to give a response another type than HTML."""
    later = ir.walk(site.frame.function.body) if site.frame.function else ()
    changes = [node for node in later if isinstance(node, ir.Assign) and node.line >= site.node.line]
    names = [(change.target, ir.literal(change.value)) for change in changes]
    return any(
        text and "html" not in text and name in _CONTENT_TYPE
        for target, text in names
        for name in (ir.dotted(target).rpartition(".")[2], *map(ir.literal, target.children()))
    )


def html_page(site: CallSite) -> list[Value]:
    """The same, for a response that is plain text or JSON unless it says otherwise."""
    options = (*site.given, *(inner for argument in site.given for inner in argument.fields.values()))
    texts = (value.text for option in options for value in (option, *option.fields.values()))
    return page(site) if any(text.startswith("text/html") for text in texts) else []


def as_page(body: Value) -> list[Value]:
    """A body may come with its status and headers. All of a request's data is an object, which is sent as JSON."""
    body = body.fields.get(0, body) if body.shape == "list" else body
    is_text = not body.shape and (bool(body.text) or any(PART in taint.safe for taint in body.taints))
    return [Value(taints=body.taints, text=body.text)] if is_text else []


def markup(picks: Picker) -> Picker:
    """For a writer that may send anything: only a call in which some text holds a tag."""
    return when(lambda site: any(_MARKUP.search(argument.text) for argument in site.given), picks)


def whole(*keys: str) -> Picker:
    """Collections that are passed as they came, by themselves or under one of `keys`."""

    def pick(site: CallSite) -> list[Value]:
        return [
            Value(taints=argument.taints)
            for argument in (*site.arguments, *site.spread, site.option(*keys))
            if argument
        ]

    return pick


def is_near(site: CallSite, words: re.Pattern[str]) -> bool:
    """Whether the names or the strings of the function that makes a call hold some words."""
    function = site.frame.function
    for node in ir.walk(function.body if function else site.node):
        texts = node.parts if isinstance(node, ir.Text) else [node.name] if isinstance(node, ir.Member) else []
        if any(
            isinstance(text, str) and words.search(text) for text in ([node.id] if isinstance(node, ir.Name) else texts)
        ):
            return True
    return False
