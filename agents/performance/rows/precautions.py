"""What a function does by hand to avoid a query for each row."""

from typing import NamedTuple

from ....codebase import form
from ..models import eager


class Precautions(NamedTuple):
    # The relations that it sets on rows itself.
    supplied: frozenset[str] = frozenset()
    # The attributes that it tries first, as `book_slug` in `$this->book_slug ?? $this->book->slug`.
    shortcuts: frozenset[str] = frozenset()

    def spare(self, name: str) -> bool:
        """Whether reading a relation or a column is only the last resort."""
        return any(name in each and each not in (name, f"{name}_id") for each in self.shortcuts)


def precautions_in(function: form.Function) -> Precautions:
    supplied, shortcuts = set[str](), set[str]()
    for node in form.walk(function.body):
        match node:
            case form.Call(callee=form.Member(name="setRelation")):
                supplied.update(eager.loaded_by(node))
            case form.Assign(target=form.Member(owner=form.Name(id=owner), name=name)) if owner not in ("self", "this"):
                supplied.add(f"{name}.{eager.ANY}")
            case form.Call(callee=form.Name(id="hasattr" | "getattr"), arguments=[_, name, *_]):
                shortcuts.add(form.literal(name) or "")
            case form.Call(callee=form.Name(id="isset"), arguments=[form.Member(name=name)]):
                shortcuts.add(name)
            case form.Operation(operator="or", operands=[form.Member(name=name), _]):
                shortcuts.add(name)
            case _:
                pass
    return Precautions(frozenset(supplied), frozenset(shortcuts))
