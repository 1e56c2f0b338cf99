"""Whether a field is cleaned or validated by its name, where following the value does not show it.

That is looked for in the model, in the schemas of the request, and in the functions that the write passes through.
Escaping that is done where the field is shown is no defence of its other readings, so no other code is read.
"""

import re
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.dataflow.cross_file import shared_cross_file
from ....codebase.files.families import family_of
from ....codebase.libraries.format.written import squashed
from ....codebase.semantic.sources import Definition
from ....codebase.syntax import ir
from ....codebase.syntax.lookup import lookup
from .. import rules
from .records import Records
from .table import Table, Written
from .vocabulary import Vocabulary, vocabulary

_ADDRESS = r"(url|uri|link|host|domain|scheme|ip|addr|endpoint)"
# By hazard, the names of what deals with it. A link's scheme goes by `REDIRECT`.
_CLEANERS = {
    rules.HTML: r"saniti[sz]|purif|escape|strip_?(tags|html)|clean(?!ed)|xss|^e$|htmlspecialchars",
    rules.REDIRECT: rf"saniti[sz]|(valid|safe|check|allow|normali[sz]e).*{_ADDRESS}|scheme|starts_?with|has_?prefix",
    rules.HOST: rf"ssrf|(safe|public|allow|private|internal|reserved|block|check|validate).*{_ADDRESS}",
    rules.PATH: r"saniti[sz]|base_?name|secure|safe|slug|clean(?!ed)|relative_?to",
    rules.SHELL: r"saniti[sz]|quote|escape",
    rules.SQL: r"saniti[sz]|quote|escape",
    rules.CODE: r"sandbox",
}
_CLEANS = {hazard: re.compile(pattern, re.IGNORECASE) for hazard, pattern in _CLEANERS.items()}
_RULE_FOR_NO_TEXT = re.compile(r"(?i)(is)?(int(eger)?|numeric|number|bool(ean)?|date|uuid|enum|oneof|alpha\w*)")
_HOOK = re.compile(r"(?:clean|validate|set|check)(\w+?)(?:attribute)?")
# The tag of a struct's field that no request can fill.
_NOT_SENT = 'json:"-"'
_VALIDATES = re.compile(r"(?i)(is_?valid|validate)")
# A test that a value has some fixed form. An address of any form may still be a private one.
_HAS_A_FORM = re.compile(r"(?i)is_?valid\w")
_WORD = re.compile(r"[A-Za-z_]\w*")


class Defences:
    def __init__(self, codebase: Codebase, records: Records, table: Table) -> None:
        self._codebase, self._records, self._table = codebase, records, table

    def covers(self, written: Written, hazard: str) -> bool:
        write, cleans = written.write, _CLEANS[hazard]
        if hazard in write.safe or rules.doubted(hazard) in write.safe:
            return True
        if rules.MOSTLY_RULED_OUT.get(hazard) in write.safe:
            return True
        words, field = vocabulary(self._codebase.packs, family_of(write.trace[-1].path)), squashed(write.field)
        if written.is_explicit:
            lines = (self._codebase.lines(path)[line - 1] for path, line in write.trace)
            if any(cleans.search(name) for line in lines for name in re.findall(r"(\w+)\(", line)):
                return True
        for path, first, last, has_rules in self._regions(written):
            for node in ir.everything(shared_cross_file(self._codebase).tree(path).root):
                if first <= node.line <= last and (names := _said_of(field, node)):
                    # A rule is a declaration or an entry. Code that is given the field may mention any word.
                    if has_rules and type(node) is ir.Assign and _NOT_SENT in node.tag:
                        return True
                    if type(node) is ir.Call and hazard != rules.HOST and _HAS_A_FORM.match(names[0]):
                        return True
                    is_rule = has_rules and (type(node) is ir.Pair or _is_declaration(node))
                    if any(cleans.search(name) or (is_rule and _is_strict(name, hazard, words)) for name in names):
                        return True
        return False

    def _regions(self, written: Written) -> Iterator[tuple[str, int, int, bool]]:
        """Each with whether its rules hold for the write. Those of a model do not for code that sets a field itself."""
        models = self._records.classes(written.record)
        for path, symbol in models:
            # Its hooks and its methods may stand outside the class.
            is_alone = sum(own.kind == "class" and not own.parent for own in self._codebase.facts(path).symbols) == 1
            first, last = (1, len(self._codebase.lines(path))) if is_alone else (symbol.line, symbol.end)
            yield path, first, last, not written.is_explicit
        for schema in self._table.schemas(written):
            kinds = self._records.lineage(schema) if schema.symbol.kind == "class" else [schema]
            yield from ((kind.path, kind.symbol.line, kind.symbol.end, True) for kind in kinds if kind not in models)
        # What is handed to a service may be cleaned there, on the way to a later write of the same input.
        steps = [*written.write.trace, *self._table.ways.get(written.write.trace[0], ())]
        holders = ((step, lookup(self._codebase, step.path).symbol_at(step.line)) for step in steps)
        functions = list(dict.fromkeys(Definition(step.path, own) for step, own in holders if own))
        for path, function in (*functions, *self._validators(functions[:1])):
            yield path, function.line, function.end, True

    def _validators(self, functions: list[Definition]) -> Iterator[Definition]:
        """The functions that some functions call to validate what they were sent."""
        for function in functions:
            for use in self._codebase.calls.uses_in(function):
                if use.kind == "call" and _VALIDATES.match(use.last):
                    yield from self._codebase.calls.called(function.path, use)


def _said_of(field: str, node: ir.Node) -> list[str]:
    """The words in a node that sets, declares or checks a field. None for any other node."""
    if type(node) is ir.Pair and squashed(node.key) == field:
        # An entry that is made of the stored field is for showing it.
        return (
            []
            if any(_is_own_field(part) and _last_name(part) == field for part in ir.walk(node.value))
            else _words([node.value])
        )
    if type(node) is ir.Assign and _last_name(node.target) == field:
        return [*_words([node.value, *node.decorators]), *_WORD.findall(f"{node.type} {node.tag}")]
    if type(node) is ir.Function:
        hook = _HOOK.fullmatch(squashed(node.name))
        named = (squashed(ir.literal(part) or "") for decorator in node.decorators for part in ir.walk(decorator))
        return _words([node.body]) if (hook and hook[1] == field) or field in named else []
    if type(node) is ir.Call and any(_last_name(argument) == field for argument in node.arguments):
        name = ir.dotted(node.callee).rpartition(".")[2]
        return [] if any(map(_is_own_field, node.arguments)) and _CLEANS[rules.HTML].search(name) else [name]
    return []


def _is_declaration(node: ir.Node) -> bool:
    return type(node) is ir.Assign and type(node.target) is ir.Name and not node.declares


def _is_own_field(node: ir.Node) -> bool:
    return type(node) is ir.Member and ir.dotted(node.owner) in ("self", "this")


def _last_name(node: ir.Node) -> str:
    name = ir.literal(node.key) if type(node) is ir.Index else ir.dotted(node).rpartition(".")[2]
    return squashed(name or "")


def _words(nodes: list[ir.Node]) -> list[str]:
    """The names, the options and the rules in some code. A text with spaces is for people, and holds none."""
    found: list[str] = []
    for node in (inner for top in nodes for inner in ir.walk(top)):
        if type(node) is ir.Name or type(node) is ir.Member:
            found.append(node.id if type(node) is ir.Name else ir.dotted(node).rpartition(".")[2])
        elif type(node) is ir.Pair and not (type(node.value) is ir.Constant and node.value.text.lower() == "false"):
            found.append(node.key)
        elif (text := ir.literal(node)) and " " not in text:
            found += [f"'{rule.partition(':')[0]}" for rule in text.split("|")]
    return found


def _is_strict(word: str, hazard: str, words: Vocabulary) -> bool:
    name = word.lstrip("'")
    if words.is_a("strict_rule", name) or _RULE_FOR_NO_TEXT.fullmatch(name):
        return True
    return hazard == rules.REDIRECT and words.is_a("link_rule", name)
