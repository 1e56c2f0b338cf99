"""The geometry of the chart: a bar for each audit, stacked by severity."""

import math
from typing import NamedTuple

from ...agents.audit.results import Point
from ...config.settings import SEVERITIES

_WIDTH, _HEIGHT = 960, 150
_LEFT, _TOP = 44, 10
_WIDEST_SLOT = 80
_LABEL_WIDTH = 80


class Block(NamedTuple):
    severity: str
    y: float
    height: float


class Bar(NamedTuple):
    x: float
    width: float
    blocks: list[Block]
    # Empty where labels would overlap.
    label: str
    title: str


class Chart(NamedTuple):
    bars: list[Bar]
    # The height and value of each level line.
    levels: list[tuple[float, int]]
    severities: list[str]
    left: int = _LEFT
    right: int = _WIDTH
    floor: int = _TOP + _HEIGHT


def chart(points: list[Point]) -> Chart:
    step = _round_up(max((sum(point.counts.values()) for point in points), default=0) / 4)
    unit = _HEIGHT / (4 * step)
    slot = min(_WIDEST_SLOT, (_WIDTH - _LEFT - _LABEL_WIDTH / 2) / max(1, len(points)))
    labelled = math.ceil(_LABEL_WIDTH / slot)
    is_one_day = len({point.at.date() for point in points}) == 1 < len(points)
    bars: list[Bar] = []
    for position, point in enumerate(points):
        blocks, y = list[Block](), float(_TOP + _HEIGHT)
        counts = [(name, point.counts[name]) for name in reversed(SEVERITIES) if point.counts.get(name)]
        for name, count in counts:
            y -= count * unit
            blocks.append(Block(name, round(y, 1), round(count * unit, 1)))
        label = f"{point.at:%H:%M}" if is_one_day else f"{point.at.day} {point.at:%b}"
        told = ", ".join(f"{count} {name}" for name, count in counts) or "no findings"
        bars.append(
            Bar(
                round(_LEFT + slot * (position + 0.15), 1),
                round(slot * 0.7, 1),
                blocks,
                label if (len(points) - 1 - position) % labelled == 0 else "",
                f"{point.at:%Y-%m-%d %H:%M} UTC: {told}",
            )
        )
    levels = [(_TOP + _HEIGHT - level * step * unit, level * step) for level in range(5)]
    return Chart(
        bars, levels, [name for name in reversed(SEVERITIES) if any(point.counts.get(name) for point in points)]
    )


def _round_up(value: float) -> int:
    """To 1, 2 or 5 times a power of ten."""
    power = 10 ** max(0, math.floor(math.log10(max(value, 1))))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= value)
