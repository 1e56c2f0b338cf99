"""What a request passes on its way to a handler: middleware, dependencies, wrappers, decorators and base classes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..libraries.format.web import HTTP_METHODS
from ..syntax import ir
from .arguments import all_given, given, is_true
from .direction import admits_only_strangers
from .frameworks import Frameworks
from .selectors import selectors_in


class Layer(NamedTuple):
    name: str
    path: str
    line: int
    # It holds only for URLs that begin so.
    under: str = ""
    # It holds only for what is registered from this line on, in its own file unless another is given.
    since: int = 0
    since_path: str = ""
    # It holds only for the method of this name.
    action: str = ""
    # What it checks unless its name says otherwise.
    presumed: tuple[str, ...] = ()
    # The keywords that it is given as true.
    switches: tuple[str, ...] = ()
    # Whether it is given a test that only strangers pass.
    is_inverted: bool = False
    # The selectors of the routes to which it is limited, and of those that it lets by.
    only: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()
    # While a route is followed to the top: its URL as this layer's router sees it.
    sees: str = ""


# What was last assigned to a variable.
Earlier = Callable[[ir.Node], ir.Node | None]


def layers_in(nodes: Iterable[ir.Node], path: str, known: Frameworks, earlier: Earlier | None = None) -> list[Layer]:
    found: list[Layer] = []
    for node in nodes:
        if isinstance(node, ir.Pair) and node.key.upper() in HTTP_METHODS:
            found += [layer._replace(action=node.key) for layer in layers_in([node.value], path, known)]
        elif isinstance(node, ir.Items | ir.Pair | ir.ElseIfChain | ir.Spread | ir.Operation):
            found += layers_in(node.children(), path, known, earlier)
        elif isinstance(node, ir.Branch):
            found += layers_in([node.then, node.otherwise], path, known)
        elif isinstance(node, ir.Call):
            found += _called(node, path, known, earlier)
        elif earlier and (value := earlier(node)) and _holds_layers(value, known):
            found += layers_in([value], path, known, earlier)
        elif isinstance(node, ir.Name | ir.Member | ir.Text):
            found.append(Layer(ir.literal(node) or ir.dotted(node).removesuffix(".class"), path, node.line))
    return found


def is_carrier(call: ir.Call, known: Frameworks) -> bool:
    return bool(known.carriers.spelled(ir.dotted(call.callee)))


def _holds_layers(value: ir.Node, known: Frameworks) -> bool:
    return type(value) is ir.Items or (isinstance(value, ir.Call) and is_carrier(value, known))


def _called(call: ir.Call, path: str, known: Frameworks, earlier: Earlier | None) -> list[Layer]:
    if isinstance(call.callee, ir.Member) and call.callee.name in known.same_handler:
        return layers_in([call.callee.owner], path, known)
    if isinstance(call.callee, ir.Member) and call.callee.name in known.unless:
        spares = selectors_in(all_given(call, ("path",)), lambda node: ir.literal(node) or "$", are_prefixes=False)
        return [layer._replace(spares=spares) for layer in layers_in([call.callee.owner], path, known)]
    if len(call.arguments) == 1:
        for inner in call.arguments:
            # Whatever a wrapper is called, it makes no guard of what is known to be none.
            if isinstance(inner, ir.Call) and any(
                not one.checks for one in known.guards.spelled(ir.dotted(inner.callee))
            ):
                return _called(inner, path, known, earlier)
    name = ir.dotted(call.callee)
    for carrier in known.carriers.spelled(name)[:1]:
        action = ir.literal(given(call, carrier.action)) or ""
        action = "" if action in known.before else action
        carried = layers_in(all_given(call, carrier.layers), path, known, earlier)
        return [layer._replace(action=action, presumed=carrier.checks) for layer in carried]
    options = (item for one in call.arguments for item in (one.items if isinstance(one, ir.Record) else [one]))
    switches = tuple(pair.key for pair in options if isinstance(pair, ir.Pair) and is_true(pair.value))
    is_inverted = any(map(admits_only_strangers, call.positional))
    return [Layer(name.removesuffix("()"), path, call.line, switches=switches, is_inverted=is_inverted)]
