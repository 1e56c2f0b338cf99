"""Reading and writing variables and their parts."""

from msgspec.structs import replace

from ..syntax import ir
from . import containers
from .frames import Class, Elsewhere, Frame, Instance
from .limits import MAX_DEPTH
from .values import HARMLESS, UNKNOWN, Key, Proofs, Value, chained, constant, join, joined, parts
from .walker import Walker

_SELF = ("self", "this", "static")
# Where a call has several results, these say how it went and hold none of its data.
_STATUSES = frozenset({"err", "ok", "_"})


def named(walker: Walker, node: ir.Name, frame: Frame) -> Value:
    found = frame.state.values.get(node.id)
    if found is None:
        scope = frame.outer
        while scope is not None and node.id not in scope.state.values:
            scope = scope.outer
        if scope is None and node.id in _SELF and (own := this(frame)) is not UNKNOWN:
            return own
        if scope is None:
            found = Value(node.id, code=Elsewhere(frame.path, "", (node.id,)))
        else:
            found = scope.state.vetted(scope.state.values[node.id])
            # Other functions may have changed a variable that is not named as a constant.
            is_fixed = node.id.isupper() or (found.truth is None and not found.fields) or found.code is not None
            found = found if is_fixed else found.loosened()
    if isinstance(found.code, Elsewhere) and not found.deep:
        found = walker.policy.obtained(found, frame, node.line)
    elif not found.chain and found.constant is ... and not found.code:
        found = found.renamed(node.id)
    return frame.state.vetted(found)


def this(frame: Frame) -> Value:
    return next((scope.state.values[n] for scope in frame.scopes() for n in _SELF if n in scope.state.values), UNKNOWN)


def member(walker: Walker, node: ir.Member, frame: Frame) -> Value:
    return part(walker, walker.value(node.owner, frame), node.name, frame, node.line)


def index(walker: Walker, node: ir.Index, frame: Frame) -> Value:
    return item(walker, walker.value(node.owner, frame), walker.value(node.key, frame), frame, node.line)


def part(walker: Walker, owner: Value, key: Key, frame: Frame, line: int) -> Value:
    if (found := owner.fields.get(key)) is not None:
        found = found if found.chain else found.renamed(chained(owner.chain, f".{key}"))
        return frame.state.vetted(found)
    code, chain = owner.code, chained(owner.chain, f".{key}")
    if isinstance(code, Elsewhere):
        result = Value(chain, code=replace(code, names=(*code.names, str(key))[-MAX_DEPTH:]))
    elif isinstance(code, Instance | Class):
        result = _attribute(code.of if isinstance(code, Instance) else code, str(key), chain)
    else:
        result = Value(chain)
    if owner.taints:
        result = result.but(taints=parts(owner.taints, key))
        result = walker.policy.part(owner, key, result, frame, line)
    result = walker.policy.read(owner, key, result, frame, line)
    return frame.state.vetted(walker.policy.obtained(result, frame, line))


def item(walker: Walker, owner: Value, key: Value, frame: Frame, line: int) -> Value:
    at = containers.key_of(key)
    if isinstance(owner.constant, str) and type(at) is int and -len(owner.constant) <= at < len(owner.constant):
        return constant(owner.constant[at])
    if at is not None:
        is_from_end = type(at) is int and at < 0 and owner.shape == "list"
        return part(walker, owner, len(owner.fields) + int(at) if is_from_end else at, frame, line)
    picked = part(walker, owner.but(fields={}), f"[{key.chain}]", frame, line)
    result = joined([picked, *(field.loosened() for field in owner.fields.values() if field.deep)])
    if not key.taints or owner.deep:
        return result
    # A key that finds something in a table is one of the table's.
    return result.but(taints=walker.policy.computed(key.taints), proofs=Proofs(walker.policy.fixed(key)))


def _attribute(kind: Class, name: str, chain: str) -> Value:
    own = kind.body.state.values.get(name)
    if own is None:
        return Value(chain)
    return (own if name.isupper() else own.loosened()).but(chain=own.chain if own.code else chain)


def bind(walker: Walker, target: ir.Node, value: Value, frame: Frame, line: int) -> None:
    match target:
        case ir.Name() | ir.Member() | ir.Index():
            _store(walker, target, value, frame, line)
        case ir.Record():
            for entry in target.items:
                name = entry.key if isinstance(entry, ir.Pair) else "".join(ir.bound_names(entry)[:1])
                own = value if isinstance(entry, ir.Spread) else part(walker, value, name, frame, line)
                bind(walker, entry, own, frame, line)
        case ir.Assign():
            bind(walker, target.target, join(value, walker.value(target.value, frame)), frame, line)
        case ir.Pair():
            bind(walker, target.value, value, frame, line)
        case _:
            targets = target.children()
            is_single = sum(ir.dotted(inner) not in _STATUSES for inner in targets) < 2
            for position, inner in enumerate(targets):
                if ir.dotted(inner) in _STATUSES and position not in value.fields:
                    own = Value(proofs=value.proofs)
                else:
                    is_whole = is_single and position not in value.fields
                    own = value if is_whole else part(walker, value, position, frame, line)
                bind(walker, inner, own, frame, line)


def _store(walker: Walker, target: ir.Node, value: Value, frame: Frame, line: int) -> None:
    written = ir.dotted(target)
    if value.deep:
        # A line that only adds to a variable is no step for what the variable held already.
        held, at = [taint.steps for taint in frame.state.values.get(written, UNKNOWN).deep], frame.at(line)
        value = value.mapped(lambda taint: taint if taint.steps and taint.steps in held else taint.through(at))
    key = walker.value(target.key, frame) if type(target) is ir.Index else None
    name = f"{written[:-2]}.{key.text}" if key and isinstance(key.constant, str) else written
    value = walker.policy.stored(name, value, frame, line)
    if key and key.deep:
        walker.policy.stored(written, key, frame, line)
    if type(target) is ir.Name:
        frame.rebound.add(target.id)
    change(walker, target, value, frame)


def change(walker: Walker, target: ir.Node, value: Value, frame: Frame) -> None:
    """Put a value in a variable, or in a part of one."""
    if isinstance(target, ir.Name):
        frame.state.values[target.id] = value
    elif isinstance(target, ir.Member | ir.Index) and "(" not in ir.dotted(target):
        owner = walker.value(target.owner, frame)
        key = target.name if isinstance(target, ir.Member) else containers.key_of(walker.value(target.key, frame))
        if key is not None and not value.deep:
            frame.state.check({taint.part(key).place: frozenset({HARMLESS}) for taint in owner.taints})
        change(walker, target.owner, containers.with_field(owner, key, value), frame)
