"""Validation that is declared: a schema that is built by calls, a request's table of rules, and a form's fields.

A schema's value has the schemas of its keys as `fields`, and says in `text` what it rules out. Parsing input with
`object({id: number(), name: string()})` then gives a record whose `id` is harmless, and whose `name` is as it was sent.
"""

from ...codebase.dataflow import containers, variables
from ...codebase.dataflow.frames import Class, Closure, Elsewhere, Frame, Instance
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import DOUBTED, HARMLESS, PART, UNKNOWN, Key, Taint, Value, ruled_out
from ...codebase.syntax import ir
from . import characters, fields, origins, rules, value_tests
from .knowledge import Callee, Knowledge

_SCHEMA = "schema:"
# The key of a list's items.
_ITEMS = "[]"
# How the key of a map begins whose entries are spread among the others. It is looked up only when input is parsed.
_SPREAD = "..."


class Schemas:
    def __init__(self, known: Knowledge, walker: Interpreter) -> None:
        self._known, self._walker = known, walker
        # By procedure: the schema that its input has passed, and where that is written.
        self._attached: dict[int, tuple[ir.Node, Frame]] = {}

    def result(self, callee: Callee, site: CallSite) -> Value | None:
        """The result of a call that builds a schema or parses with one, and None for any other."""
        if site.taints and site.method and self._known.is_a("schema_parser", site.method):
            schema = self._walker.linker.resolved(site.receiver)
            if schema.text.startswith(_SCHEMA):
                data = self._parsed(site.argument(0), schema, site.frame, site.node.line)
                return Value(fields={"data": data}) if self._known.is_a("schema_outcome", site.method) else data
        is_step = "builds_schema" in callee.effects or (site.method and site.receiver.text.startswith(_SCHEMA))
        return self._built(site) if is_step and "inspects" not in callee.effects else None

    def calling(self, site: CallSite) -> None:
        self._note_procedure(site)
        if site.method and type(site.node.callee) is ir.Member and self._known.is_a("form_submitted", site.method):
            self._fill_form(site, site.node.callee.owner)
        if not site.taints:
            return
        # A helper that is given a schema has to know that it is one, since it mostly asks whether it got any.
        for position, (node, given) in enumerate(zip(site.node.positional, site.arguments, strict=False)):
            if isinstance(given.code, Elsewhere) and self._known.is_a("schema", ir.dotted(node)):
                schema = self._walker.linker.resolved(given)
                text = schema.text if schema.text.startswith(_SCHEMA) else _SCHEMA + DOUBTED
                site.arguments[position] = schema.but(truth=True, text=text)

    def _note_procedure(self, site: CallSite) -> None:
        """For a chain such as `procedure.input(schema).query(function)`."""
        if not site.node.arguments or type(function := site.node.arguments[-1]) is not ir.Function:
            return
        link = site.node.callee
        while type(link) is ir.Member and type(call := link.owner) is ir.Call:
            link = call.callee
            if type(link) is ir.Member and call.arguments and self._known.is_a("takes_schema", link.name):
                self._attached.setdefault(id(function), (call.arguments[0], site.frame))

    def procedure_input(self, function: ir.Function, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        """A parameter that is in doubt because some schema has checked it, with what that schema does instead."""
        attached = self._attached.get(id(function))
        if not attached or not parameter.keys or not self._known.is_a("validated_key", parameter.keys[0]):
            return value
        schema = self._walker.value(*attached)
        for key in parameter.keys[1:]:
            schema = self._walker.linker.resolved(schema).fields.get(key, UNKNOWN)
        sent = Value(taints=tuple(_as_sent(taint) for taint in value.taints))
        return self._parsed(sent, schema, frame, parameter.line)

    def check_request(self, declared: Value, request: Value, frame: Frame, line: int) -> None:
        """Apply the rules of a request's own class, which the framework has run before the handler."""
        own = self._walker.linker.resolved(declared)
        if not isinstance(own.code, Instance):
            return
        for name, method in own.code.of.body.state.values.items():
            if isinstance(method.code, Closure) and self._known.is_a("rule_table", name):
                table = self._walker.calls.invoke(method.code, own, [], frame, line)
                data = origins.fields_of(self._known, request, frame.at(line))
                frame.state.check(value_tests.validated(self._known, table, data))

    def form_data(self, value: Value, frame: Frame, line: int) -> Value:
        """What a form holds once it is valid, as its own methods and its view see it: its fields of free text."""
        if any(taint.kind == rules.INPUT and DOUBTED not in taint.safe for taint in value.deep):
            return value
        if not isinstance(own := variables.this(frame).code, Instance):
            return value
        linker, kind = self._walker.linker, own.of
        for name, attribute in kind.body.state.values.items():
            if self._known.is_a("form_attribute", name) and isinstance(form := linker.resolved(attribute).code, Class):
                kind = form
        found = self._text_fields(kind, value.chain, frame, line)
        return Value(value.chain, fields=found) if found else value

    def _fill_form(self, site: CallSite, variable: ir.Node) -> None:
        """A form that reads the request by itself keeps what was sent under each field's `data`."""
        self._walker.needs_other_files = True
        form = self._walker.linker.resolved(site.receiver)
        if isinstance(form.code, Instance):
            sent = self._text_fields(form.code.of, form.code.of.node.name, site.frame, site.node.line)
            filled: dict[Key, Value] = {name: Value(fields={"data": value}) for name, value in sent.items()}
            variables.change(self._walker, variable, form.but(fields={**form.fields, **filled}), site.frame)

    def _text_fields(self, kind: Class, origin: str, frame: Frame, line: int) -> dict[Key, Value]:
        known, linker = self._known, self._walker.linker
        whole = Taint(rules.INPUT, (f"{kind.node.name}:{kind.node.line}",), origin, (frame.at(line),), frozenset(), 0.9)
        declared = {name: field for owner in linker.lineage(kind) for name, field in owner.body.state.values.items()}
        found: dict[Key, Value] = {}
        for name, field in declared.items():
            if known.is_a("text_field", field.chain) and not known.is_a("upload_field", field.chain):
                sent = (whole.part(name),)
                is_validator = frame.function is not None and frame.function.name.endswith(f"_{name}")
                found[name] = Value(
                    taints=sent if is_validator else fields.as_declared(known, linker, kind, name, sent)
                )
        return found

    def _built(self, site: CallSite) -> Value:
        known, name, first = self._known, site.name, site.argument(0)
        earlier = site.receiver if site.receiver.text.startswith(_SCHEMA) else UNKNOWN
        cleared, keys = _cleared(earlier), dict[Key, Value](earlier.fields.items())
        if known.is_a("strict_rule", name):
            cleared.append(HARMLESS)
        elif known.is_a("pattern_option", name):
            cleared += characters.after_matching(first.text) if characters.is_anchored(first.text) else [DOUBTED]
        elif known.is_a("schema_of_keys", name) and (first.fields or first.shape):
            keys |= first.fields
            for spread in (entry for given in site.node.arguments[:1] for entry in given.children()):
                if type(spread) is ir.Spread:
                    keys[f"{_SPREAD}{len(keys)}"] = self._walker.value(spread, site.frame)
        elif known.is_a("schema_of_items", name):
            keys, cleared = dict[Key, Value]([(_ITEMS, first if site.arguments else earlier)]), []
        elif not known.is_a("loose_rule", name):
            cleared.append(DOUBTED)
        return Value(truth=True, text=_SCHEMA + "|".join(dict.fromkeys(cleared)), fields=keys)

    def _parsed(self, data: Value, schema: Value, frame: Frame, line: int) -> Value:
        schema = self._walker.linker.resolved(schema)
        cleared = _cleared(schema) if schema.text.startswith(_SCHEMA) else [DOUBTED]
        keys: dict[Key, Value] = {
            key: inner for key, inner in schema.fields.items() if not str(key).startswith(_SPREAD)
        }
        for spread in [inner for key, inner in schema.fields.items() if key not in keys]:
            entries = self._walker.linker.resolved(spread).fields
            keys = dict[Key, Value]([*entries.items(), *keys.items()])
            cleared += [] if entries else [DOUBTED]
        # The caller no longer chooses which fields there are.
        cleared += [PART] if keys else []
        frame.state.check(ruled_out(data, *cleared))
        data = data.mapped(lambda taint: taint.without(cleared))
        if items := keys.get(_ITEMS):
            return containers.added(Value(shape="bag"), self._parsed(containers.item_of(data), items, frame, line))
        if not keys or not data.deep:
            return data
        parts = {key: variables.part(self._walker, data, key, frame, line) for key in keys}
        return Value(fields={key: self._parsed(part, keys[key], frame, line) for key, part in parts.items()})


def _cleared(schema: Value) -> list[str]:
    return list(filter(None, schema.text.removeprefix(_SCHEMA).split("|")))


def _as_sent(taint: Taint) -> Taint:
    return Taint(taint.kind, taint.place, taint.origin, taint.steps, frozenset({PART}), taint.confidence)
