"""Models that calls make or add to, as in `define("User", {...})` and `User.hasMany(Post)`."""

from collections.abc import Iterator

from ...libraries.file_names import FileNames
from ...libraries.format.data import DefiningCall
from ...libraries.orms import Orm
from ...syntax import ir
from .declared import Declared, Relation
from .relations import reference, relation, target_in

# From an argument to its record there may be a variable, a call and another variable.
_MAX_HOPS = 4


class Definitions:
    def __init__(self, names: FileNames, assignments: list[ir.Assign], classes: list[ir.Type]) -> None:
        self._names, self._classes = names, classes
        self._values = {ir.dotted(node.target): node.value for node in assignments}
        self._variables = {id(node.value): node.target.id for node in assignments if isinstance(node.target, ir.Name)}
        self.made: list[Declared] = []
        self.added: list[Declared] = []

    def read(self, call: ir.Call, orm: Orm) -> None:
        syntax = orm.models
        if entry := self._names.first(syntax.definitions, call.callee):
            self._definition(entry, call, orm)
        elif link := self._names.first((one for one in syntax.relations if one.form == "statement"), call.callee):
            owner = self._receiver(call)
            self.added.append(Declared(owner, call.line, orm.name, (relation(link, syntax, call, "", owner),)))

    def _definition(self, entry: DefiningCall, call: ir.Call, orm: Orm) -> None:
        given = call.positional
        if len(given) <= max(entry.fields_at, 0):
            return
        named, _ = target_in(given[0])
        variable = self._variables.get(id(call), "")
        name = {"new": variable or named, "receiver": self._receiver(call), "argument": named}[entry.model]
        source = given[max(entry.fields_at, 0)]
        if entry.column_methods and isinstance(source, ir.Function):
            name, fields = named, list(_built(entry, source))
        else:
            fields = list(self._listed(self._record(source), orm, name))
        relations = tuple(field for field in fields if isinstance(field, Relation))
        columns = tuple(field for field in fields if isinstance(field, str))
        if name:
            found = self.made if entry.model == "new" else self.added
            found.append(Declared(name, call.line, orm.name, relations, columns, label=named))

    def _receiver(self, call: ir.Call) -> str:
        owner = ir.dotted(call.callee).rpartition(".")[0]
        if owner not in ("this", "super"):
            return owner
        return next((kind.name for kind in reversed(self._classes) if kind.line <= call.line <= kind.end), "")

    def _record(self, node: ir.Node | None) -> ir.Record | None:
        for _ in range(_MAX_HOPS):
            if isinstance(node, ir.Name):
                node = self._values.get(node.id)
            elif isinstance(node, ir.Call):
                node = next(iter(node.positional), None)
            elif isinstance(node, ir.Function):
                last = ir.final_exit(node.body)
                node = last.value if last else next(iter(node.body.children()), None)
        return node if isinstance(node, ir.Record) else None

    def _listed(self, record: ir.Record | None, orm: Orm, owner: str) -> Iterator[str | Relation]:
        syntax = orm.models
        entries = [entry for entry in syntax.relations if entry.form == "entry"]
        if record:
            for item in record.items:
                if isinstance(item, ir.Name):
                    yield item.id
                elif not isinstance(item, ir.Pair):
                    continue
                elif isinstance(call := item.value, ir.Call) and (entry := self._names.first(entries, call.callee)):
                    yield relation(entry, syntax, call, item.key, owner)
                else:
                    yield item.key
                    yield from filter(None, [reference(syntax, item.key, item.value)])


def _built(entry: DefiningCall, callback: ir.Function) -> Iterator[str | Relation]:
    """The fields of statements such as `table.integer("team_id").references("id").inTable("teams")`."""
    for statement in callback.body.children():
        for node in statement.items if type(statement) is ir.Group else [statement]:
            links: list[tuple[str, str]] = []
            while isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
                links.insert(0, (node.callee.name, ir.literal(next(iter(node.positional), None)) or ""))
                node = node.callee.owner
            if not links or not (column := links[0][1]):
                continue
            if links[0][0] in entry.column_methods:
                yield column
            if tables := [text for method, text in links if method in entry.reference_methods and text]:
                yield Relation(column, tables[-1].partition(".")[0], False, has_column=True, is_quoted=True)
