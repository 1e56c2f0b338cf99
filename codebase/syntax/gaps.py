"""The parts of a file that could not be read."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Gap(NamedTuple):
    """The lines of the function that holds the fault. Outside any function, those of the fault itself."""

    first: int
    last: int
    reason: Literal["a syntax error", "too deep nesting"]
    is_function: bool

    def touches(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last

    def __str__(self) -> str:
        lines = f"line {self.first}" if self.first == self.last else f"lines {self.first}-{self.last}"
        return f"{self.reason} in {lines}"


def in_order(gaps: Iterable[Gap]) -> tuple[Gap, ...]:
    """Without those that lie in another of their kind."""
    kept: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: (gap.first, -gap.last, gap[2:])):
        if not (kept and gap.last <= kept[-1].last and gap[2:] == kept[-1][2:]):
            kept.append(gap)
    return tuple(kept)
