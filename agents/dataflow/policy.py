"""What an analysis tells the interpreter."""

from dataclasses import dataclass
from typing import Protocol

from ...codebase import form
from .frames import Closure, Frame
from .values import UNKNOWN, Checked, Key, Taint, Taints, Value


@dataclass(slots=True)
class Site:
    """A call, with the values of its parts."""

    node: form.Call
    frame: Frame
    # The callee with imports and variables resolved, and as it is written.
    chain: str
    written: str
    # The object of a method, or else the value that is called.
    receiver: Value
    # Empty unless a method is called.
    method: str
    arguments: list[Value]
    keywords: dict[str, Value]
    # Collections whose items are passed one by one.
    spread: list[Value]
    # The marks on all that the call is given, apart from its receiver.
    taints: Taints = ()

    @property
    def name(self) -> str:
        return self.method or self.written.rpartition(".")[2]

    @property
    def given(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values(), *self.spread]

    def argument(self, position: int) -> Value:
        return self.arguments[position] if -len(self.arguments) <= position < len(self.arguments) else UNKNOWN

    def option(self, *names: str) -> Value | None:
        """A keyword argument, or an entry of an options object."""
        holders = (self.keywords, *(each.fields for each in (*self.arguments, *self.spread)))
        return next((holder[name] for name in names for holder in holders if name in holder), None)


class Policy(Protocol):
    # The kinds of marks that are worth following into other functions.
    followed: frozenset[str]

    def parameter(self, closure: Closure, parameter: form.Parameter, value: Value, frame: Frame) -> Value:
        """A parameter of a function whose caller is not known."""
        ...

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        """A value that came from outside the function. Its chain says from where."""
        ...

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        """A member or an item that is read from a marked value."""
        ...

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        """A value on its way into a variable, a field or an entry of a map."""
        ...

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        """A marked value that is joined into `text`, after `before`."""
        ...

    def computed(self, taints: Taints) -> Taints:
        """The marks that outlast arithmetic, and that an index passes to the item which it picks."""
        ...

    def fixed(self, value: Value) -> Checked:
        """What is checked when a value equals one that bears no mark."""
        ...

    def lacks(self, value: Value, text: str) -> Checked:
        """What is checked when a string is known not to hold a text."""
        ...

    def known(self, site: Site) -> Value | None:
        """The result of a call into a library, or None when the policy does not know it."""
        ...

    def unknown(self, site: Site) -> Value:
        """The result of a call that nobody knows."""
        ...

    def constructed(self, site: Site, instance: Value) -> Value:
        """An instance of one of the repository's classes, whose constructor is a library's."""
        ...

    def followed_call(self, site: Site, result: Value) -> Value:
        """The result of a call whose function was read."""
        ...

    def finished(self, closure: Closure, frame: Frame) -> None:
        """A function whose caller is not known has been walked."""
        ...
