"""The values of literals, operations, assignments and calls."""

from ..syntax import ir
from . import conditions, containers, control, definitions, scalars, texts, variables
from .frames import Frame
from .policy import CallSite
from .signatures import as_declared, declared
from .values import UNKNOWN, Key, Value, chained, constant, gathered, joined, negated
from .walker import Walker


def text(walker: Walker, node: ir.Text, frame: Frame) -> Value:
    parts = [
        constant(scalars.unescaped(part)) if isinstance(part, str) else walker.value(part, frame) for part in node.parts
    ]
    return walker.concatenated(parts, frame, node.line)


def items(walker: Walker, node: ir.Items, frame: Frame) -> Value:
    is_record = isinstance(node, ir.Record) or any(isinstance(entry, ir.Pair) for entry in node.items[:1])
    if not is_record and not any(isinstance(entry, ir.Spread) for entry in node.items):
        return containers.listed([_given(walker, entry, frame) for entry in node.items])
    fields: dict[Key, Value] = {}
    loose: list[Value] = []
    for entry in node.items:
        value = _given(walker, entry, frame)
        if is_record and isinstance(entry, ir.Pair) and entry.key:
            fields[entry.key] = value
        elif is_record and isinstance(entry, ir.Name | ir.Function):
            fields[entry.id if isinstance(entry, ir.Name) else entry.name] = value
        elif is_record and isinstance(entry, ir.Spread):
            fields |= value.fields
            loose.append(Value(taints=value.taints))
        else:
            loose.append(value)
    return Value(taints=gathered(value.flat for value in loose), fields=fields, shape="record" if is_record else "bag")


def pair(walker: Walker, node: ir.Pair, frame: Frame) -> Value:
    within = frame.within
    frame.within = chained(within, f".{node.key}")
    value = walker.policy.stored(frame.within, _given(walker, node.value, frame), frame, node.line)
    frame.within = within
    return value


def _given(walker: Walker, node: ir.Node, frame: Frame) -> Value:
    """The value of an argument or an entry. A function that is written there gives its name to no variable."""
    return definitions.closure_of(walker, node, frame) if type(node) is ir.Function else walker.value(node, frame)


def call(walker: Walker, node: ir.Call, frame: Frame) -> Value:
    node = _direct(node)
    callee, written = node.callee, ir.dotted(node.callee)
    method = callee.name if isinstance(callee, ir.Member) else ""
    receiver = _given(walker, callee.owner if isinstance(callee, ir.Member) else callee, frame)
    chain = chained(receiver.chain, f".{method}") if method else receiver.chain
    site = CallSite(node, frame, chain, written, receiver, method, [], {}, [])
    within, frame.within = frame.within, chained(chain, "()")
    is_tainted = False
    for argument in node.arguments:
        value = _given(walker, argument, frame)
        is_tainted = is_tainted or bool(value.deep)
        if type(argument) is ir.Pair:
            site.keywords[argument.key] = value
        elif type(argument) is ir.Spread and value.shape == "list" and not value.taints and not site.spread:
            site.arguments += value.fields.values()
        else:
            (site.spread if type(argument) is ir.Spread else site.arguments).append(value)
    frame.within, site.taints = within, gathered([argument.deep for argument in site.given]) if is_tainted else ()
    return frame.state.vetted(walker.call(site))


def _direct(call: ir.Call) -> ir.Call:
    """`a.f.apply(a, [x])` and `a.f.call(a, x)` are `a.f(x)`."""
    callee = call.callee
    if type(callee) is not ir.Member or callee.name not in ("apply", "call") or len(call.arguments) < 2:
        return call
    function, (this, *rest) = callee.owner, call.arguments
    is_empty = type(this) is ir.Constant and this.text in ("null", "undefined")
    if not is_empty and ir.dotted(this) not in ("this", ir.dotted(function).rpartition(".")[0]):
        return call
    if callee.name == "apply":
        rest = rest[0].items if type(rest[0]) is ir.Items else [ir.Spread(call.line, rest[:1])]
    return ir.Call(call.line, function, list(rest), call.is_awaited)


def operation(walker: Walker, node: ir.Operation, frame: Frame) -> Value:
    sign = node.operator
    if sign in ("and", "or") and len(node.operands) == 2:
        return control.logic(walker, node, frame)
    operands = [walker.value(operand, frame) for operand in node.operands]
    if sign == ":":
        # A slice is known by its last bound, as `:10`.
        return Value(f":{operands[-1].constant}" if operands and type(operands[-1].constant) is int else ":")
    if not operands:
        return UNKNOWN
    if sign == "not":
        return walker.policy.operated(
            node, operands, negated(conditions.unless_empty(operands[0], node.operands[0], walker.policy)), frame
        )
    if (number := scalars.folded(sign, operands)) is not None:
        return number
    if sign in conditions.SIGNS and len(operands) == 2:
        result = conditions.compared(sign, operands[0], operands[1], walker.policy)
        return walker.policy.operated(node, operands, result, frame)
    if sign == "+" and len(operands) > 1:
        return _sum(walker, operands, frame, node.line)
    if sign == "%" and len(operands) == 2 and operands[0].text:
        given = list(operands[1].fields.values()) if operands[1].shape == "list" else [operands[1]]
        return walker.concatenated(list(texts.percent_filled(operands[0], given, operands[1].fields)), frame, node.line)
    if sign == "/" and len(operands) == 2 and all(type(operand.constant) is not int for operand in operands):
        # Paths are joined with it.
        path = walker.concatenated([operands[0], constant("/"), operands[1]], frame, node.line)
        return path.but(chain="Path()")
    return Value(taints=walker.policy.computed(gathered(operand.deep for operand in operands)))


def _sum(walker: Walker, operands: list[Value], frame: Frame, line: int) -> Value:
    if all(operand.shape == "list" for operand in operands):
        return containers.listed([item for operand in operands for item in operand.fields.values()])
    if any(operand.is_list for operand in operands):
        return containers.added(Value(shape="bag"), joined(operands))
    return walker.concatenated(operands, frame, line)


def assign(walker: Walker, node: ir.Assign, frame: Frame) -> Value:
    within, frame.within = frame.within, ir.dotted(node.target)
    value = walker.value(node.value, frame)
    frame.within = within
    if node.extends:
        before = walker.value(node.target, frame)
        is_count = type(value.constant) is int or type(before.constant) is int
        value = UNKNOWN if is_count else _sum(walker, [before, value], frame, node.line)
    if isinstance(node.target, ir.Name) and node.type:
        frame.types[node.target.id] = node.type
        value = as_declared(value, node.type, walker)
        value = value if value.code else value.but(code=declared(node.type, frame, walker))
    variables.bind(walker, node.target, value, frame, node.line)
    return value
