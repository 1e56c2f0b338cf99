"""What the steps of the interpreter may ask of it. They import this protocol, and the interpreter imports them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from ..syntax import ir
from .frames import Closure, Frame, State
from .linking import Linker
from .policy import CallSite, Policy
from .values import Step, Value


class Gap(NamedTuple):
    """Code that was not followed, because it passed one of the limits."""

    at: Step
    reason: str


class Walker(Protocol):
    policy: Policy
    linker: Linker
    # The names of functions in other files that are worth reading even when they are given no taint.
    wanted: frozenset[str]
    # The result of a call. It is an attribute, since a method that passed the call on would deepen Python's stack.
    call: Callable[[CallSite], Value]
    gaps: list[Gap]
    # The work done so far, in the unit of `limits.py`.
    steps: int
    # Whether tainted data was handed to a call, which another file may answer.
    needs_other_files: bool

    def value(self, node: ir.Node, frame: Frame) -> Value:
        """Evaluate a node, which may change the frame's state."""
        ...

    def fork(self, state: State) -> State:
        """Copy a state for one side of a branch, and count the work."""
        ...

    def parameters(self, closure: Closure, frame: Frame) -> dict[str, Value]:
        """The parameters of a function whose caller is not known."""
        ...

    def concatenated(self, parts: list[Value], frame: Frame, line: int) -> Value:
        """Join values into one string."""
        ...

    def give_up(self, at: Step, reason: str) -> None:
        """Record a gap."""
        ...
