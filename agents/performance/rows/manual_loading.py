"""What a function does by hand to avoid a query for each row."""

from typing import NamedTuple

from ....codebase.syntax import ir
from ....codebase.web.models.eager import ANY, EagerLoading


class ManualLoading(NamedTuple):
    # The relations that it sets on rows itself.
    supplied: frozenset[str] = frozenset()
    # The attributes that it tries first, as `book_slug` in `$this->book_slug ?? $this->book->slug`.
    shortcuts: frozenset[str] = frozenset()

    def is_fallback(self, name: str) -> bool:
        """Whether reading a relation or a column happens only when a shortcut to it is missing."""
        return any(name in shortcut and shortcut not in (name, f"{name}_id") for shortcut in self.shortcuts)


def manual_loading_in(function: ir.Function, eager: EagerLoading) -> ManualLoading:
    supplied, shortcuts = set[str](), set[str]()
    for node in ir.walk(function.body):
        match node:
            case ir.Call(callee=ir.Member(name=name)) if (entry := eager.entry(name)) and entry.takes == "value":
                supplied.update(eager.loaded_by(node))
            case ir.Assign(target=ir.Member(owner=ir.Name(id=owner), name=name)) if owner not in ("self", "this"):
                supplied.add(f"{name}.{ANY}")
            case ir.Call(callee=ir.Name(id="hasattr" | "getattr"), arguments=[_, name, *_]):
                shortcuts.add(ir.literal(name) or "")
            case ir.Call(callee=ir.Name(id="isset"), arguments=[ir.Member(name=name)]):
                shortcuts.add(name)
            case ir.Operation(operator="or", operands=[ir.Member(name=name), _]):
                shortcuts.add(name)
            case _:
                pass
    return ManualLoading(frozenset(supplied), frozenset(shortcuts))
