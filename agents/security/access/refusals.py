"""The branches in a handler's own body that turn a caller away."""

from ....codebase.files.words import spoken
from ....codebase.syntax import ir
from . import vocabulary as says


def refuses(branch: ir.Branch) -> bool:
    """Whether the branch answers with 401, 403 or their like."""
    texts = (node.text if isinstance(node, ir.Constant) else ir.dotted(node) for node in ir.walk(branch.then))
    return any(says.REFUSES.search(spoken(text) or text) for text in texts)


def finds_no_caller(node: ir.Node) -> bool:
    """Whether it is a test such as `not request.user`."""
    return isinstance(node, ir.Operation) and node.operator == "not" and says.names_caller(ir.dotted(node.operands[0]))


def spelled(node: ir.Node) -> str:
    """A test as a report shows it."""
    if isinstance(node, ir.Operation):
        operands = [spelled(operand) for operand in node.operands]
        return f" {node.operator} ".join(operands) if operands[1:] else " ".join([node.operator, *operands])
    return node.text if isinstance(node, ir.Constant) else ir.dotted(node).replace("?", "…")
