"""What a function does by hand to avoid a query for each row."""

from typing import NamedTuple

from ....codebase.syntax import ir
from ....codebase.web.models import eager


class Precautions(NamedTuple):
    # The relations that it sets on rows itself.
    supplied: frozenset[str] = frozenset()
    # The attributes that it tries first, as `book_slug` in `$this->book_slug ?? $this->book->slug`.
    shortcuts: frozenset[str] = frozenset()

    def spare(self, name: str) -> bool:
        """Whether reading a relation or a column is only the last resort."""
        return any(name in each and each not in (name, f"{name}_id") for each in self.shortcuts)


def precautions_in(function: ir.Function) -> Precautions:
    supplied, shortcuts = set[str](), set[str]()
    for node in ir.walk(function.body):
        match node:
            case ir.Call(callee=ir.Member(name="setRelation")):
                supplied.update(eager.loaded_by(node))
            case ir.Assign(target=ir.Member(owner=ir.Name(id=owner), name=name)) if owner not in ("self", "this"):
                supplied.add(f"{name}.{eager.ANY}")
            case ir.Call(callee=ir.Name(id="hasattr" | "getattr"), arguments=[_, name, *_]):
                shortcuts.add(ir.literal(name) or "")
            case ir.Call(callee=ir.Name(id="isset"), arguments=[ir.Member(name=name)]):
                shortcuts.add(name)
            case ir.Operation(operator="or", operands=[ir.Member(name=name), _]):
                shortcuts.add(name)
            case _:
                pass
    return Precautions(frozenset(supplied), frozenset(shortcuts))
