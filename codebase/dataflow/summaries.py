"""What a function does with tainted arguments, worked out once and applied at each call.

The function is walked with stand-ins for the caller's taints. Applying the summary puts the real ones back, with the
caller's trace in front of the function's own.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from .frames import Hit
from .values import NO_PROOFS, Checked, Place, Proofs, Step, Taint, Value

_STAND_IN = "#"


class Summary(NamedTuple):
    # Tells its stand-ins from those of the functions that called it.
    number: int
    result: Value
    # The arguments that it changes in place, by parameter.
    changed: dict[str, Value]
    # What it has checked by the time it returns at all.
    checked: Checked
    hits: list[Hit]
    returns: bool


def is_stand_in(taint: Taint) -> bool:
    return taint.place[0].startswith(_STAND_IN)


class Arguments:
    """The arguments of one call, as a summary sees them."""

    def __init__(self, given: Mapping[str, Value], followed: frozenset[str], *, vaguely: bool) -> None:
        """Taken `vaguely`, calls that differ only in their constants share one summary."""
        self._followed, self._vaguely = followed, vaguely
        self._given = given
        self._taints: dict[Taint, int] = {}
        self.key: Hashable = tuple((name, self._key(value)) for name, value in given.items())

    def with_stand_ins(self, number: int) -> dict[str, Value]:
        def stand_in(taint: Taint) -> Taint | None:
            if (position := self._taints.get(taint)) is None:
                return None
            place = (f"{_STAND_IN}{number}.{position}",)
            return Taint(taint.kind, place, "", safe=taint.safe, state=taint.state, within=taint.within)

        given = {name: value.mapped(stand_in) for name, value in self._given.items()}
        return {name: self._bare(value) for name, value in given.items()}

    def applied(self, summary: Summary, call: Step) -> Summary:
        real = {f"{_STAND_IN}{summary.number}.{position}": taint for taint, position in self._taints.items()}

        def restored(taint: Taint) -> Taint:
            if (own := real.get(taint.place[0])) is None:
                return taint
            # Data that the function itself read from what it was given starts its trace there.
            splice = own.splice or taint.splice
            steps = taint.steps if taint.origin else replace(own, splice=splice).through(call, *taint.steps).steps
            return Taint(
                taint.kind,
                own.place + taint.place[1:],
                taint.origin or own.origin,
                steps,
                taint.safe,
                own.confidence * taint.confidence,
                splice,
                taint.state,
                taint.within,
            )

        def translated(checked: Checked) -> Checked:
            def place(at: Place) -> Place:
                return real[at[0]].place + at[1:] if at[0] in real else at

            return {place(at): hazards for at, hazards in checked.items()}

        def value(original: Value) -> Value:
            if not original.deep and original.proofs is NO_PROOFS and not original.fields:
                return original
            fields = {key: value(inner) for key, inner in original.fields.items()}
            proofs = original.proofs if original.proofs is NO_PROOFS else Proofs(*map(translated, original.proofs))
            return original.but(taints=tuple(map(restored, original.taints)), fields=fields, proofs=proofs)

        return summary._replace(
            result=value(summary.result),
            changed={name: value(changed) for name, changed in summary.changed.items()},
            checked=translated(summary.checked),
            hits=[hit._replace(taint=restored(hit.taint)) for hit in summary.hits if hit.taint],
        )

    def _key(self, value: Value) -> Hashable:
        known, taints = self._taints, ()
        if value.taints:
            followed = [taint for taint in value.taints if taint.kind in self._followed]
            taints = tuple(
                [(known.setdefault(one, len(known)), one.kind, one.safe, one.state, one.within) for one in followed]
            )
        fields = tuple([(key, self._key(field)) for key, field in value.fields.items()]) if value.fields else ()
        exact = () if self._vaguely else (value.chain, value.constant, value.text, value.truth)
        return taints, fields, value.shape, value.code, exact

    def _bare(self, value: Value) -> Value:
        """The value with only that which is in the key."""
        fields = value.fields and {key: self._bare(field) for key, field in value.fields.items()}
        if self._vaguely:
            return Value(taints=value.taints, fields=fields, shape=value.shape, code=value.code)
        return value.but(fields=fields, proofs=NO_PROOFS) if fields or value.proofs is not NO_PROOFS else value
