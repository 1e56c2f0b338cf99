"""What a function does by hand to avoid a query for each row."""

from typing import NamedTuple

from ....codebase.libraries.format.calls import WordSet
from ....codebase.syntax import ir
from ....codebase.web.models.eager import ANY, EagerLoading


class ManualLoading(NamedTuple):
    # The relations that it sets on rows itself.
    supplied: frozenset[str] = frozenset()
    # The attributes that it tries first, as `book_slug` in `$this->book_slug ?? $this->book->slug`.
    shortcuts: frozenset[str] = frozenset()
    # The variables that it asks whether they have such an attribute.
    probed: frozenset[str] = frozenset()
    # The relations of which it asks whether they are loaded.
    tested: frozenset[str] = frozenset()
    # By line, what it reads only when another attribute is empty, as `owner` in `row.name or row.owner.name`.
    last_resorts: frozenset[tuple[int, str]] = frozenset()

    def is_fallback(self, name: str) -> bool:
        """Whether reading a relation or a column happens only when a shortcut to it is missing."""
        return any(name in shortcut and shortcut not in (name, f"{name}_id") for shortcut in self.shortcuts)


def manual_loading_in(function: ir.Function, eager: EagerLoading, tests: WordSet) -> ManualLoading:
    """`tests` are the methods that ask whether a relation is loaded."""
    supplied, shortcuts, probed, tested = set[str](), set[str](), set[str](), set[str]()
    last_resorts = set[tuple[int, str]]()
    for node in ir.walk(function.body):
        match node:
            case ir.Call(callee=ir.Member(name=name)) if (entry := eager.entry(name)) and entry.takes == "value":
                supplied.update(eager.loaded_by(node))
            case ir.Call(callee=ir.Member(name=name), arguments=[relation, *_]) if name in tests:
                tested.add(ir.literal(relation) or "")
            case ir.Assign(target=ir.Member(owner=ir.Name(id=owner), name=name)) if owner not in ("self", "this"):
                supplied.add(f"{name}.{ANY}")
            case ir.Call(callee=ir.Name(id="hasattr" | "getattr"), arguments=[owner, name, *_]):
                shortcuts.add(ir.literal(name) or "")
                probed.add(ir.dotted(owner))
            case ir.Call(callee=ir.Name(id="isset"), arguments=[ir.Member(name=name)]):
                shortcuts.add(name)
            case ir.Operation(operator="or", operands=[ir.Member(owner=row, name=name), other]):
                shortcuts.add(name)
                if isinstance(other, ir.Member) and ir.dotted(other).startswith(prefix := f"{ir.dotted(row)}."):
                    last_resorts.add((other.line, ir.dotted(other).removeprefix(prefix).partition(".")[0]))
            case _:
                pass
    return ManualLoading(
        frozenset(supplied), frozenset(shortcuts), frozenset(probed), frozenset(tested), frozenset(last_resorts)
    )
