"""What an analysis tells the interpreter."""

from collections.abc import Generator
from contextlib import contextmanager

from msgspec import Struct

from ..syntax import ir
from .frames import Closure, Frame
from .values import UNKNOWN, Checked, Key, Taint, Taints, Value


class CallSite(Struct):
    """A call, with the values of its parts."""

    node: ir.Call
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
    # The taints on all that the call is given, apart from its receiver.
    taints: Taints = ()
    # The repository's functions whose bodies were walked for it.
    walked: tuple[ir.Function, ...] = ()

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
        holders = (self.keywords, *(argument.fields for argument in (*self.arguments, *self.spread)))
        return next((holder[name] for name in names for holder in holders if name in holder), None)


class Policy:
    """By itself it taints nothing and objects to nothing."""

    # The kinds of taints that are worth following into other functions.
    followed: frozenset[str] = frozenset()
    # How many calls deep the policy cares to look. Deeper calls count as unknown, and are no gap.
    horizon: int | None = None
    # Whether a function that is written inside another is taken to run, even where no call to it is seen.
    follows_closures = False

    def is_marked(self, value: Value) -> bool:
        """Whether it bears a taint that is followed."""
        return bool(value.deep) and any(taint.kind in self.followed for taint in value.deep)

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        """A parameter of a function whose caller is not known."""
        return value

    def receiver(self, value: Value, frame: Frame) -> Value:
        """The object of a method whose caller is not known."""
        return value

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        """A value that came from outside the function. Its chain says from where."""
        return value

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        """A member or an item that is read from a tainted value."""
        return part

    def read(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        """The same for any value, unless the code has put that member there itself."""
        return part

    @contextmanager
    def iterating(self, source: Value, item: Value, node: ir.Loop | ir.Call, frame: Frame) -> Generator[Value]:
        """The item of a loop, or what a call hands to its callback. The body is walked inside this context."""
        yield item

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        """A value on its way into a variable, a field or an entry of a map."""
        return value

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        """A tainted value that is joined into `text`, after `before`."""
        return taint

    def computed(self, taints: Taints) -> Taints:
        """The taints that outlast arithmetic or a numeric type, and that an index passes to the item which it picks."""
        return ()

    def fixed(self, value: Value) -> Checked:
        """What is checked when a value equals one that bears no taint."""
        return {}

    def lacks(self, value: Value, text: str) -> Checked:
        """What is checked when a string is known not to hold a text."""
        return {}

    def operated(self, node: ir.Operation, operands: list[Value], result: Value, frame: Frame) -> Value:
        """The result of a comparison, or of `and`, `or` or `not`."""
        return result

    def tested(self, node: ir.Branch, test: Value, frame: Frame) -> None:
        """The test of a branch has been evaluated."""

    def calling(self, site: CallSite) -> None:
        """A call is about to be answered, whether its function is the repository's or not."""

    def follows(self, site: CallSite) -> bool | None:
        """Whether to read the function that is called. None leaves that to the taints on the call."""
        return None

    def known(self, site: CallSite) -> Value | None:
        """The result of a call into a library, or None when the policy does not know it."""
        return None

    def unknown(self, site: CallSite) -> Value:
        """The result of a call that nobody knows."""
        return UNKNOWN

    def constructed(self, site: CallSite, instance: Value) -> Value:
        """An instance of one of the repository's classes, whose constructor is a library's."""
        return instance

    def followed_call(self, site: CallSite, result: Value) -> Value:
        """The result of a call whose function was read."""
        return result

    def finished(self, closure: Closure, frame: Frame) -> None:
        """A function whose caller is not known has been walked."""
