"""Bar charts as percentages, which an SVG can use at any width without stretching its labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import floor, log10

_GRID_LINES = 4


@dataclass(frozen=True)
class Column:
    label: str
    x: float
    width: float
    slices: list[tuple[float, float]]
    """The top and height of each series, from the top of the chart."""
    total: str


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    grid: list[tuple[float, str]]


def stacked(labels: Sequence[str], values: Sequence[Sequence[int]], written: Callable[[int], str]) -> Chart:
    step = _round_up(max(map(sum, values), default=0) / _GRID_LINES)
    scale, pitch = 100 / (step * _GRID_LINES), 100 / len(labels)
    columns = [
        Column(
            label,
            x=round((at + 0.15) * pitch, 3),
            width=round(0.7 * pitch, 3),
            slices=[
                (round(100 - top * scale, 3), round(value * scale, 3))
                for value, top in zip(series, accumulate(series), strict=True)
            ],
            total=written(sum(series)),
        )
        for at, (label, series) in enumerate(zip(labels, values, strict=True))
    ]
    return Chart(columns, [(100 - 100 * line / _GRID_LINES, written(line * step)) for line in range(_GRID_LINES + 1)])


def _round_up(value: float) -> int:
    """To a number that reads well on an axis."""
    power = int(10 ** floor(log10(max(value, 1))))
    return next(step for tenths in (10, 15, 20, 25, 30, 40, 50, 75, 100) if (step := tenths * power // 10) >= value)
