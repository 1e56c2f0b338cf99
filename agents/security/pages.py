"""Following a template's variables to the places where it prints them unescaped."""

import re
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Literal, NamedTuple, Protocol

from msgspec.structs import replace

from ...codebase.dataflow import variables
from ...codebase.dataflow.containers import item_of
from ...codebase.dataflow.frames import Frame, Hit
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import DOUBTED, Step, Value, joined
from . import rules
from .catalogue import UNSURE

Kind = Literal["raw", "each", "set", "include"]

_TEXT = r"[^\n]{1,300}?"
# The named groups are the variable that is bound, and an expression or the name of another template.
_SYNTAX: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("raw", re.compile(r"\{\{-?(?P<what>[^{}\n]{1,300}?)\|\s*(?:safe|raw)\b[^{}\n]{0,200}\}\}")),
    ("raw", re.compile(rf"\{{!!(?P<what>{_TEXT})!!\}}")),
    ("raw", re.compile(rf"<%-(?!\s*include\b)(?P<what>{_TEXT})-?%>")),
    ("raw", re.compile(rf"\{{\{{\{{(?P<what>{_TEXT})\}}\}}\}}")),
    ("raw", re.compile(rf"(?<!\{{)!\{{(?P<what>{_TEXT})\}}")),
    ("raw", re.compile(r"\bv-html=\"(?P<what>[^\"]{1,300})\"")),
    ("each", re.compile(rf"\{{%-?\s*for\s+(?:\w+,\s*)?(?P<name>\w+)\s+in\s(?P<what>{_TEXT})-?%\}}")),
    ("each", re.compile(rf"@for(?:each|else)\s*\((?P<what>{_TEXT})\sas\s+(?:\$\w+\s*=>\s*)?\$(?P<name>\w+)")),
    ("each", re.compile(r"\bv-for=\"\(?(?P<name>\w+)[^\"]{0,40}?\s(?:in|of)\s(?P<what>[^\"]{1,300})\"")),
    ("each", re.compile(r"(?P<what>[\w.]{1,80})\.forEach\((?:function\s*)?\(?(?P<name>\w+)")),
    ("set", re.compile(rf"\{{%-?\s*(?:set|with)\s+(?P<name>\w+)\s*=(?P<what>{_TEXT})-?%\}}")),
    ("include", re.compile(r"(?:\{%-?\s*|@|<%-\s*)(?:include|extends)\s*\(?\s*['\"](?P<what>[\w./-]{1,200})['\"]")),
)
_UNESCAPED_BLOCK = re.compile(
    r"\{%-?\s*(?:(?P<end>endautoescape)|autoescape\s+(?:off|false))|\{\{-?(?P<what>[^{}\n]{1,300})\}\}"
)
_COMMENT = re.compile(r"\{#[^\n]{0,2000}?#\}|\{\{--[^\n]{0,2000}?--\}\}")
_STRING = re.compile(r"(?<!\[)('[^']*'|\"[^\"]*\")")
_PATH = re.compile(r"(?<![\w.|>])(\$?[A-Za-z_]\w*(?:(?:\??\.|->)\$?\w+|\[['\"]?\w+['\"]?\])*)(\s*\()?")
_ESCAPES = re.compile(
    r"(?i)\|\s*(e|\w*escape\w*|urlencode|tojson|json_script|int|length|date|slugify)\b|\be\(|escape|saniti[sz]e|purif|htmlspecial|json_encode"
)
_MOST_INCLUDES = 30


class Statement(NamedTuple):
    line: int
    kind: Kind
    what: str
    name: str = ""


class Templates(Protocol):
    def named(self, name: str, near: str) -> str | None:
        """The path of the template that a name means."""
        ...

    def text(self, path: str) -> str: ...


@lru_cache(maxsize=256)
def statements(source: str) -> list[Statement]:
    text = _COMMENT.sub(lambda match: " " * len(match[0]), source)
    found: list[tuple[int, Kind, str, str]] = [
        (m.start(), kind, m["what"], m.groupdict().get("name", ""))
        for kind, each in _SYNTAX
        for m in each.finditer(text)
    ]
    is_off = False
    for match in _UNESCAPED_BLOCK.finditer(text) if "autoescape" in text else ():
        if match["what"] is None:
            is_off = not match["end"]
        elif is_off:
            found.append((match.start(), "raw", match["what"], ""))
    result, line, position = list[Statement](), 1, 0
    for start, kind, what, name in sorted(found):
        line, position = line + text.count("\n", position, start), start
        result.append(Statement(line, kind, what.strip(), name))
    return result


class Pages:
    def __init__(self, templates: Templates, walker: Interpreter) -> None:
        self._templates, self._walker = templates, walker
        # Marked fields of a component, and what its computed values return.
        self.exposed: dict[str, Value] = {}
        self.sanitised: set[str] = set()

    def render(self, site: CallSite, position: int) -> bool:
        """Return whether the call names a template."""
        name = site.option("template_name", "name") if not site.arguments else site.argument(position)
        if name is None or not isinstance(name.constant, str):
            return False
        if path := self._templates.named(name.constant, site.frame.path):
            given = [*site.arguments[position + 1 :], *site.spread, *filter(None, [site.keywords.get("context")])]
            scope = {str(key): value for each in given for key, value in each.fields.items()} | site.keywords
            step = site.frame.at(site.node.line)
            scope = {key: value.mapped(lambda each: each.through(step)) for key, value in scope.items()}
            site.frame.hits += self._printed(path, scope, site.frame, {path})
        return True

    def component(self, module: Frame) -> Iterator[Hit]:
        """A file whose markup sees the names of its script."""
        scope = {**module.state.values, **self.exposed}
        hits = list(self._printed(module.path, scope, module, {module.path}))
        yield from hits
        for each in statements(self._templates.text(module.path)):
            at = Step(module.path, each.line)
            is_sanitised = _ESCAPES.search(each.what) or each.what.partition("(")[0] in self.sanitised
            if each.kind == "raw" and not is_sanitised and all(hit.at != at for hit in hits):
                yield Hit(rules.RAW_HTML.rule.id, "", at, 0, "v-html", None, UNSURE)

    def _printed(self, path: str, scope: dict[str, Value], frame: Frame, seen: set[str]) -> Iterator[Hit]:
        for line, kind, what, name in statements(self._templates.text(path)):
            if kind == "include":
                other = self._templates.named(what, path)
                if other and other not in seen and len(seen) < _MOST_INCLUDES:
                    seen.add(other)
                    yield from self._printed(other, dict(scope), frame, seen)
                continue
            value = self._value(what, scope, Frame(path, state=frame.state), line)
            if kind != "raw":
                scope[name] = item_of(value) if kind == "each" else value
            for taint in value.deep if kind == "raw" else ():
                if taint.kind == rules.INPUT and rules.HTML not in taint.safe:
                    fix = "Let the template escape it, or sanitise it first."
                    yield Hit(
                        rules.XSS.rule.id, rules.HTML, Step(path, line), 0, "", replace(taint, splice=None), 1.0, fix
                    )

    def _value(self, expression: str, scope: dict[str, Value], frame: Frame, line: int) -> Value:
        values: list[Value] = []
        is_changed = False
        for match in _PATH.finditer(_STRING.sub("", expression)) if not _ESCAPES.search(expression) else ():
            first, *keys = re.findall(r"\$?\w+", match[1].removeprefix("this."))
            own = scope.get(first.lstrip("$")) or self._walker.policy.obtained(Value(first), frame, line)
            values.append(reduce(lambda at, key: variables.part(self._walker, at, key, frame, line), keys, own))
            is_changed |= bool(match[2]) and not keys
        value = values[0] if len(values) == 1 else joined(each for each in values if each.deep)
        return value.mapped(lambda each: each.without([DOUBTED] * is_changed))
