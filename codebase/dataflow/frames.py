"""Where the interpreter is: the running function, its variables, and the code that values stand for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct, field

from ..syntax import ir
from .values import Checked, Step, Taint, Value, both, checked_at, either, join


class Hit(NamedTuple):
    """Something that a policy records, such as a taint that reaches a sink."""

    rule: str
    # The hazard that a check would have to rule out.
    hazard: str
    at: Step
    # Where the function that holds it begins.
    function: int
    called: str
    taint: Taint | None
    confidence: float = 1.0
    fix: str = ""
    # What to call it in a message, where no taint says that.
    subject: str = ""


class State(Struct):
    """The variables on one path through a function."""

    values: dict[str, Value] = {}
    checked: Checked = {}
    # Whether that path has returned, raised or jumped.
    ended: bool = False

    def fork(self) -> "State":
        return State(dict(self.values), self.checked)

    def check(self, checked: Checked) -> None:
        self.checked = both(self.checked, checked)

    def vetted(self, value: Value) -> Value:
        """The value, less the hazards that tests on this path have ruled out."""
        if self.checked:
            for taint in value.deep:
                if not checked_at(self.checked, taint.place) <= taint.safe:
                    return value.mapped(self.vetted_taint)
        return value

    def vetted_taint(self, taint: Taint) -> Taint:
        hazards = checked_at(self.checked, taint.place) if self.checked else taint.safe
        return taint if hazards <= taint.safe else taint.without(hazards)


def merged(states: Iterable[State], otherwise: State) -> State:
    """The state where paths meet, which takes over the first. When no path arrives, `otherwise` has ended."""
    result: State | None = None
    for state in (state for state in states if not state.ended):
        if result is None:
            result = state
            continue
        values, is_checked_alike = result.values, result.checked == state.checked
        for name, value in state.values.items():
            own = values.get(name)
            if own is None:
                values[name] = state.vetted(value).loosened()
            elif own is not value or (value.deep and not is_checked_alike):
                values[name] = join(result.vetted(own), state.vetted(value))
        if len(values) > len(state.values):
            for name in values.keys() - state.values.keys():
                values[name] = result.vetted(values[name]).loosened()
        result.checked = either(result.checked, state.checked)
    return result or State(otherwise.values, otherwise.checked, ended=True)


class Outcome(NamedTuple):
    value: Value
    state: State


class Frame(Struct, eq=False):
    """A function, a class's body or a module while it runs."""

    path: str
    outer: "Frame | None" = None
    function: ir.Function | None = None
    state: State = field(default_factory=State)
    # How many calls lead here from the function at which the analysis began, and how many of them carried no taint.
    depth: int = 0
    idle: int = 0
    # How many branches surround the current node that may or may not be taken, and how many loops.
    conditions: int = 0
    loops: int = 0
    # The call, the variable and the keys inside which the current node is written.
    within: str = ""
    returns: list[Outcome] = []
    breaks: list[State] = []
    continues: list[State] = []
    # Variables that were given another value, as opposed to having theirs changed.
    rebound: set[str] = set()
    types: dict[str, str] = {}
    hits: list[Hit] = []
    # The functions that were defined here and have not been walked.
    pending: list["Closure"] = []

    @property
    def start(self) -> int:
        return self.function.line if self.function else 0

    def at(self, line: int) -> Step:
        return Step(self.path, line)

    def scopes(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.outer


class Class(Struct, eq=False):
    node: ir.Type
    body: Frame


class Closure(Struct, eq=False):
    node: ir.Function
    outer: Frame
    owner: Class | None = None
    # The call to which it is handed, as in `socket.on("event", …)`.
    given_to: str = ""
    # The tainted variables where it is written, and what was checked there. None once a call to it has been walked.
    captured: State | None = None


class Instance(NamedTuple):
    of: Class


class Elsewhere(Struct, frozen=True):
    """Something in another file, which is read only when that matters.

    `names` lead to it from `module` as the file `importer` spells that, with `()` for a call. Without a module they
    start among the names that the file sees without an import.
    """

    importer: str
    module: str
    names: tuple[str, ...] = ()
    # Whether they start at the module's default export.
    is_default: bool = False
