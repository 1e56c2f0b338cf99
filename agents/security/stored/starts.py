"""Where to begin looking for readings: at sinks, and then at whatever hands data to the code that has them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

from ....codebase.codebase import Codebase
from ....codebase.dataflow.calls import CONSTRUCTORS
from ....codebase.dataflow.naming import canonical
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_script, stem_of
from ....codebase.libraries.format.names import NameIndex, last_part, spellings
from ....codebase.libraries.format.security import Sink
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax.facts import Use
from ....codebase.syntax.templates import may_print_unescaped
from .. import rules
from ..development import is_copied_library
from ..knowledge import Knowledge, knowledge
from .policy import Getter, getter_names
from .templates import is_named_for_a_link
from .vocabulary import vocabulary

FAULTS = (
    rules.XSS,
    rules.TEMPLATE_INJECTION,
    rules.SSRF,
    rules.COMMAND_INJECTION,
    rules.PATH_TRAVERSAL,
    rules.SQL_INJECTION,
)
RULES = frozenset(fault.rule.id for fault in FAULTS)

# By file, the lines whose functions are to be walked.
Lines = dict[str, set[int]]

_LONGEST_GETTER = 40
_MOST_CALLEES = 3
# A template's name may stand a few lines below the call that renders it.
_CALL_LINES = 3
_TAG = re.compile(r"</?[a-zA-Z]+[\s>/]")
_NO_PAGE = re.compile(r"\.(txt|text|md|json|xml|csv|js|ya?ml|ics|tex)\b")
_RAW_SQL = re.compile(r"(?i)raw|literal|unsafe")
_NAME = re.compile(r"\w+")
_MEMBER = re.compile(r"""(?:\.|->|\[["'])([A-Za-z_]\w*)""")
_squashed = lru_cache(maxsize=50_000)(squashed)


class Starts:
    def __init__(self, codebase: Codebase, paths: list[str], fields: frozenset[str]) -> None:
        self._codebase, self._fields = codebase, fields
        self._paths = list(filter(self._is_served, paths))

    def getters(self) -> dict[str, tuple[Getter, ...]]:
        """The short functions that read a written field, and those of the same file that use one of them."""
        found = defaultdict[str, list[Getter]](list)
        for path in self._paths:
            facts, lines = self._codebase.facts(path), self._codebase.lines(path)
            words = vocabulary(self._codebase.packs, family_of(path))
            members = {
                symbol: set(map(_squashed, _MEMBER.findall("\n".join(lines[symbol.line - 1 : symbol.end]))))
                for symbol in facts.symbols
                if symbol.kind in ("function", "method") and symbol.end - symbol.line <= _LONGEST_GETTER
            }
            openers = {facts.holder(use) for use in self._calls(path) if words.is_a("opens", use.name)}
            direct = {symbol for symbol, own in members.items() if symbol in openers or own & self._fields}
            names = {name for symbol in direct for name in getter_names(symbol.name)}
            for symbol, own in members.items():
                if (symbol in direct or own & names) and symbol.name not in CONSTRUCTORS:
                    for name in sorted(getter_names(symbol.name)):
                        found[name].append(Getter(path, symbol.parent if symbol.kind == "method" else "", symbol.name))
        return {name: tuple(getters) for name, getters in found.items()}

    @cached_property
    def sinks(self) -> Lines:
        found: Lines = {}
        for path in self._paths:
            known = knowledge(self._codebase.packs, family_of(path))
            lines = {use.line for use in self._calls(path) if self._is_sink(known, path, use)}
            if (targets := _target_words(known)) and targets.search(self._codebase.text(path)):
                lines.update(at for at, line in enumerate(self._codebase.lines(path), start=1) if targets.search(line))
            if lines or (known.raw_attribute(path) and self._may_print(path)):
                found[path] = lines
        return found

    def flashes(self) -> Lines:
        found = defaultdict[str, set[int]](set)
        for path in self._paths:
            words = vocabulary(self._codebase.packs, family_of(path))
            for use in self._calls(path):
                if words.is_a("flashes", use.name):
                    found[path].add(use.line)
        return found

    def callers(self, functions: Collection[tuple[str, str]]) -> Lines:
        """`functions` are given by their paths and their names."""
        found, names = defaultdict[str, set[int]](set), {name for _, name in functions}
        for path in self._paths:
            for use in (use for use in self._calls(path) if use.last in names):
                callees = self._codebase.resolver.resolve(path, use.line, use.name).candidates(_MOST_CALLEES)
                if any((callee.path, callee.symbol.name) in functions for callee in callees):
                    found[path].add(use.line)
        return found

    def renderers(self, templates: Collection[str]) -> Lines:
        """The calls that may render one of some templates."""
        found, named = defaultdict[str, set[int]](set), _naming(templates)
        for path in (path for path in self._paths if named.search(self._codebase.text(path))):
            known, lines = knowledge(self._codebase.packs, family_of(path)), self._codebase.lines(path)
            for use in self._calls(path):
                is_render = known.callee((use.name,), (use.name,), "").renders
                if is_render and any(map(named.search, lines[use.line - 1 : use.line + _CALL_LINES])):
                    found[path].add(use.line)
        return found

    def pages(self, helpers: Collection[str]) -> list[str]:
        """The templates that may print something unescaped, by themselves or through one of some helpers."""
        texts = self._pages.items()
        return [
            path for path, text in texts if self._may_print(path) or (helpers and not _names(text).isdisjoint(helpers))
        ]

    def includers(self, templates: Collection[str]) -> list[str]:
        named = _naming(templates)
        return [path for path, text in self._pages.items() if named.search(text)]

    @cached_property
    def _pages(self) -> dict[str, str]:
        """Plain text needs no escaping, so its templates turn that off."""
        paths = (path for path in self._codebase.paths("template") if not _NO_PAGE.search(posixpath.basename(path)))
        return {path: text for path in paths if _TAG.search(text := self._codebase.text(path))}

    def _is_served(self, path: str) -> bool:
        return not (is_script(path) or self._codebase.facts(path).generated or is_copied_library(self._codebase, path))

    def _may_print(self, path: str) -> bool:
        """Nearly every page has links. They matter only where they name a written field."""
        lines = self._codebase.lines(path) if may_print_unescaped(self._codebase.text(path)) else []
        return any(
            may_print_unescaped(line.replace("href", ""))
            or any(is_named_for_a_link(name) and squashed(name) in self._fields for name in _names(line))
            for line in filter(may_print_unescaped, lines)
        )

    def _calls(self, path: str) -> Iterator[Use]:
        return (use for use in self._codebase.facts(path).uses if use.kind == "call")

    def _is_sink(self, known: Knowledge, path: str, use: Use) -> bool:
        sinks = _sinks_as_written(known, use.name)
        if not sinks and _sink_words(known).find(use.last):
            library = canonical(self._codebase.resolver.resolve(path, use.line, use.name).library)
            sinks = known.callee((library,), (), "").sinks if library else ()
        if is_client(path):
            return any(sink.rule == rules.XSS.rule.id for sink in sinks)
        # Nearly every query is a sink for SQL, and few have any text in them.
        has_text = use.sql in ("spliced", "mixed") or _RAW_SQL.search(use.last) is not None
        return any(sink.rule in RULES and (has_text or sink.rule != rules.SQL_INJECTION.rule.id) for sink in sinks)


def is_client(path: str) -> bool:
    """What a browser fetches, opens or runs for its own user is no fault. Only markup is."""
    return layer_of(path) == "clients"


def _names(text: str) -> set[str]:
    return set(_NAME.findall(text))


def _naming(templates: Collection[str]) -> re.Pattern[str]:
    """Matches the end of a string that names one of some templates."""
    stems = "|".join(sorted({re.escape(stem_of(path)) for path in templates})) or "(?!)"
    return re.compile(rf"[\"'/.](?:{stems})(?:\.[\w.]+)?[\"']|<x-(?:[\w.-]+\.)?(?:{stems})\b")


def _sinks_as_written(known: Knowledge, chain: str) -> tuple[Sink, ...]:
    return known.callee((chain,), (chain,), "").sinks


@lru_cache(maxsize=20)
def _sink_words(known: Knowledge) -> NameIndex[bool]:
    """The last words of the sinks that have qualified names."""
    sinks = (sink for section, _ in known.sections for sink in section.sinks if sink.rule in RULES)
    patterns = (pattern for sink in sinks if sink.rule != rules.SQL_INJECTION.rule.id for pattern in sink.calls)
    names = {last_part(canonical(name)).rpartition("/")[2] for pattern in patterns for name in spellings(pattern)}
    return NameIndex([(names, True)])


@lru_cache(maxsize=20)
def _target_words(known: Knowledge) -> re.Pattern[str] | None:
    """Matches the fields that are sinks."""
    stores = (store for section, _ in known.sections for store in section.stores if store.rule in RULES)
    words = {last_part(name) for store in stores for pattern in store.written for name in spellings(pattern)}
    return re.compile("|".join(map(re.escape, sorted(words)))) if words else None
