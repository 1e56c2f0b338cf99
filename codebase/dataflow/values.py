"""What is known about a value at one point of the code."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import reduce
from operator import attrgetter
from types import EllipsisType, MappingProxyType
from typing import Literal, NamedTuple, TypedDict, Unpack

from msgspec import Struct
from msgspec.structs import replace

# What `Taint.safe` may hold besides the policy's own hazards.
HARMLESS = "*"  # Every hazard is ruled out.
DOUBTED = "?"  # Code that is not understood has changed or checked the value.
PART = "part"  # It is a field or a piece of what came in, and not the whole.

_MAX_TAINTS = 5
_MAX_PLACE = 7
_MAX_WITHIN = 3
_MAX_SIZE = 160
_MAX_CHAIN = 140
_FIRST_STEPS, _LAST_STEPS = 8, 6

Key = str | int
Scalar = str | int | float | bool | None | EllipsisType
# The fields of a list are all of its items, in order. A bag is a list whose order is lost.
Shape = Literal["", "list", "bag", "record"]
# A source, and the keys that lead to one part of it.
Place = tuple[str, ...]
# The hazards that tests have ruled out for each place and all its parts.
Checked = Mapping[Place, frozenset[str]]


class Step(NamedTuple):
    path: str
    line: int


class Splice(NamedTuple):
    """Where a value became part of a longer text, and where the function that did it begins."""

    at: Step
    function: int


class Taint(Struct, frozen=True):
    """A mark on data that came from one source."""

    kind: str
    place: Place
    origin: str
    steps: tuple[Step, ...] = ()
    safe: frozenset[str] = frozenset()
    confidence: float = 1.0
    splice: Splice | None = None
    # Whatever else the policy knows about the data.
    state: Hashable = None
    # Where it lies in an object whose fields are no longer told apart, such as an item of a bag.
    within: tuple[str, ...] = ()

    def through(self, *steps: Step) -> "Taint":
        """The taint with a longer trace. Of a very long one the ends and the splice are kept."""
        last = self.steps[-1:]
        if steps == last:
            return self
        is_repeated = last and last[0] in steps
        longer = self.steps + (tuple([step for step in steps if step not in last]) if is_repeated else steps)
        if len(longer) > _FIRST_STEPS + _LAST_STEPS:
            kept = [step for step in longer[_FIRST_STEPS:-_LAST_STEPS] if self.splice and step == self.splice.at]
            longer = (*longer[:_FIRST_STEPS], *kept[:1], *longer[-_LAST_STEPS:])
        return replace(self, steps=longer)

    def part(self, key: Key) -> "Taint":
        safe = self.safe if PART in self.safe else self.safe | {PART}
        if key in self.within:
            return replace(self, safe=safe, within=self.within[self.within.index(str(key)) + 1 :])
        return replace(self, place=(*self.place, str(key))[:_MAX_PLACE], safe=safe)

    def without(self, hazards: Iterable[str]) -> "Taint":
        """The taint with more hazards ruled out."""
        return replace(self, safe=self.safe.union(hazards))


Taints = tuple[Taint, ...]
_SAMENESS = attrgetter("kind", "place", "safe", "state", "within")


class Proofs(NamedTuple):
    """What is checked when a value turns out to be true, and when it turns out to be false."""

    if_true: Checked = MappingProxyType({})
    if_false: Checked = MappingProxyType({})

    def given(self, outcome: bool) -> Checked:
        return self.if_true if outcome else self.if_false


NO_PROOFS = Proofs()
_NO_HAZARDS = frozenset[str]()
_NO_FIELDS: Mapping[Key, "Value"] = MappingProxyType({})


class _Changes(TypedDict, total=False):
    chain: str
    taints: Taints
    constant: Scalar
    text: str
    truth: bool | None
    fields: Mapping[Key, "Value"]
    shape: Shape
    code: Hashable
    proofs: Proofs


class Value:
    """Never changed once it is made. It is made millions of times, which is why it is no dataclass."""

    __slots__ = ("chain", "code", "constant", "deep", "fields", "proofs", "shape", "size", "taints", "text", "truth")

    def __init__(
        self,
        chain: str = "",
        taints: Taints = (),
        constant: Scalar = ...,
        text: str = "",
        truth: bool | None = None,
        fields: Mapping[Key, "Value"] = _NO_FIELDS,
        shape: Shape = "",
        code: Hashable = None,
        proofs: Proofs = NO_PROOFS,
        like: "Value | None" = None,
    ) -> None:
        """`like` has the same taints and fields, which then need not be gone through again."""
        deep, size = taints, 1
        if like:
            deep, size = like.deep, like.size
        elif fields:
            groups = [taints]
            for field in fields.values():
                size += field.size
                if field.deep:
                    groups.append(field.deep)
            deep = gathered(groups) if len(groups) > 1 else taints
            if size > _MAX_SIZE:
                taints = deep = _flattened(taints, fields)
                fields, size, shape = _NO_FIELDS, 1, "bag" if shape == "list" else shape
        # How it was obtained, with imports resolved, such as `sqlite3.connect().cursor()`.
        self.chain = chain
        # The taints on it as a whole, and so on any part that is not among its fields.
        self.taints = taints
        self.constant: Scalar = constant
        # A string's fixed text, with HOLE where something else goes.
        self.text = text
        self.truth = truth
        self.fields = fields
        self.shape: Shape = shape
        # The function, class or module that it is, or the class of which it is an instance.
        self.code = code
        self.proofs = proofs
        # The taints on it and on all of its fields.
        self.deep: Taints = deep
        self.size: int = size

    def but(self, **changes: Unpack[_Changes]) -> "Value":
        """A copy with some attributes replaced."""
        get = changes.get
        return Value(
            get("chain", self.chain),
            get("taints", self.taints),
            get("constant", self.constant),
            get("text", self.text),
            get("truth", self.truth),
            get("fields", self.fields),
            get("shape", self.shape),
            get("code", self.code),
            get("proofs", self.proofs),
            None if "taints" in changes or "fields" in changes else self,
        )

    def renamed(self, chain: str, code: Hashable = None) -> "Value":
        code = self.code or code
        return Value(
            chain, self.taints, self.constant, self.text, self.truth, self.fields, self.shape, code, self.proofs, self
        )

    @property
    def flat(self) -> Taints:
        """The taints on it and on its fields, each with the keys under which it lies."""
        return _flattened(self.taints, self.fields) if self.fields and self.deep else self.deep

    def with_taints(self, taints: Taints) -> "Value":
        """The same value as one whole."""
        return Value(self.chain, taints, ..., self.text, None, _NO_FIELDS, "bag" if self.is_list else self.shape)

    def mapped(self, change: Callable[[Taint], Taint | None]) -> "Value":
        """The value with each taint changed, in its fields too. Those that become harmless are dropped."""
        if not self.deep:
            return self
        taints = self.taints and tuple(
            [new for taint in self.taints if (new := change(taint)) and HARMLESS not in new.safe]
        )
        fields = self.fields and {
            key: field.mapped(change) if field.deep else field for key, field in self.fields.items()
        }
        return Value(
            self.chain, taints, self.constant, self.text, self.truth, fields, self.shape, self.code, self.proofs
        )

    def loosened(self) -> "Value":
        """What is still known of it when other code may have changed it."""
        if self.is_list:
            return self.with_taints(self.flat)
        fields = {key: field.loosened() for key, field in self.fields.items()} if self.fields else _NO_FIELDS
        return Value(self.chain, self.taints, ..., self.text, None, fields, self.shape, self.code)

    @property
    def is_list(self) -> bool:
        return self.shape in ("list", "bag")


UNKNOWN = Value()


def constant(scalar: Scalar) -> Value:
    return Value(constant=scalar, text=scalar if isinstance(scalar, str) else "", truth=bool(scalar))


def chained(chain: str, tail: str) -> str:
    longer = (chain or "?") + tail
    return longer if len(longer) <= _MAX_CHAIN else "?." + longer[-_MAX_CHAIN // 2 :].partition(".")[2]


def gathered(groups: Iterable[Taints]) -> Taints:
    """Each taint once. When there are too many, those that are least harmless stay."""
    filled = list(filter(None, groups))
    if len(filled) < 2:
        return filled[0] if filled else ()
    distinct: dict[Hashable, Taint] = {}
    for group in filled:
        for taint in group:
            if (sameness := _SAMENESS(taint)) not in distinct:
                distinct[sameness] = taint
    if len(distinct) <= _MAX_TAINTS:
        return tuple(distinct.values())
    ranked = sorted(distinct.values(), key=lambda taint: (DOUBTED in taint.safe, -taint.confidence, len(taint.safe)))
    return tuple(ranked[:_MAX_TAINTS])


def both(one: Checked, other: Checked) -> Checked:
    """What is checked once two tests have passed."""
    if not one or not other:
        return one or other
    return {**one, **{place: hazards | one.get(place, hazards) for place, hazards in other.items()}}


def either(one: Checked, other: Checked) -> Checked:
    """What is checked whichever of two paths was taken."""
    if one is other:
        return one
    common: dict[Place, frozenset[str]] = {}
    if not one or not other:
        return common
    for place in one.keys() | other.keys():
        first, second = checked_at(one, place), checked_at(other, place)
        if HARMLESS in first or HARMLESS in second:
            hazards = second if HARMLESS in first else first
        else:
            hazards = (first & second) | ({DOUBTED} & (first | second) if first and second else frozenset[str]())
        if hazards:
            common[place] = hazards
    return common


def checked_at(checked: Checked, place: Place) -> frozenset[str]:
    found = _NO_HAZARDS
    for end in range(1, len(place) + 1):
        if hazards := checked.get(place[:end]):
            found = found | hazards if found else hazards
    return found


def ruled_out(value: Value, *hazards: str) -> Checked:
    return dict.fromkeys((taint.place for taint in value.taints), frozenset(hazards)) if hazards else {}


def join(one: Value, other: Value) -> Value:
    """A value that may be either of two."""
    if one is other:
        return one
    is_list = (one.shape or other.shape) and (one.is_list or other.is_list)
    if is_list and (one.shape != other.shape or len(one.fields) != len(other.fields)):
        one, other = (side.with_taints(side.flat) if side.is_list else side for side in (one, other))
    is_same = one.constant == other.constant
    keys = {**one.fields, **other.fields} if one.fields or other.fields else ()
    fields = {key: join(_field(one, key), _field(other, key)) for key in keys} if keys else None
    return Value(
        one.chain or other.chain,
        gathered((one.taints, other.taints)) if one.taints and other.taints else one.taints or other.taints,
        one.constant if is_same else ...,
        other.text if (bool(other.deep), len(other.text)) > (bool(one.deep), len(one.text)) else one.text,
        one.truth if one.truth == other.truth else None,
        fields or _NO_FIELDS,
        one.shape if one.shape == other.shape else "bag" if is_list else "",
        one.code or other.code,
        NO_PROOFS if one.proofs is other.proofs is NO_PROOFS else _joined_proofs(one, other),
    )


def joined(values: Iterable[Value]) -> Value:
    return reduce(join, list(values) or [UNKNOWN])


def proving(value: Value, checked: Checked) -> Value:
    """The value of a path on which something was checked, whatever the value turns out to be."""
    return value.but(proofs=Proofs(*(both(checked, proven) for proven in value.proofs))) if checked else value


def negated(value: Value) -> Value:
    if value.truth is not None:
        return constant(not value.truth).but(proofs=Proofs(*reversed(value.proofs)))
    return UNKNOWN if value.proofs is NO_PROOFS else Value(proofs=Proofs(*reversed(value.proofs)))


def _joined_proofs(*values: Value) -> Proofs:
    possible = ([value.proofs.given(to) for value in values if value.truth in (to, None)] for to in (True, False))
    return Proofs(*(reduce(either, ways) if ways else {} for ways in possible))


def _field(owner: Value, key: Key) -> Value:
    return owner.fields.get(key) or Value(taints=parts(owner.taints, key))


def parts(taints: Taints, key: Key) -> Taints:
    """The taints on one member of a value. Those that are known to lie under other names are left out."""
    return tuple([taint.part(key) for taint in taints if not taint.within or key in taint.within or not _is_name(key)])


def _flattened(taints: Taints, fields: Mapping[Key, Value]) -> Taints:
    groups = [taints]
    for key, field in fields.items():
        if field.deep and _is_name(key):
            groups.append(tuple(replace(one, within=(str(key), *one.within)[:_MAX_WITHIN]) for one in field.flat))
        else:
            groups.append(field.flat)
    return gathered(groups)


def _is_name(key: Key) -> bool:
    """As opposed to a position, or to a key that is worked out."""
    return isinstance(key, str) and not key.startswith("[")
