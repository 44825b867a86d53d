"""Curves of one quantity against another, or against time."""

from dataclasses import dataclass

from ..compiler.inputs import Lookup
from ..compiler.scalars import Scalar
from ..spatial.splines import POWERS
from .gauges import Gauge


@dataclass(frozen=True, eq=False)
class Piecewise:
    pieces: Lookup

    def channels(self, x: Gauge, near: Scalar) -> list[Gauge]:
        """On the piece that holds `near`."""
        origin, *coefficients = self.pieces.row(near)
        offset = x.value - origin
        gauges = []
        for first in range(0, len(coefficients), POWERS):
            value = slope = half_curvature = 0.0
            for coefficient in reversed(coefficients[first : first + POWERS]):
                half_curvature = half_curvature * offset + slope
                slope = slope * offset + value
                value = value * offset + coefficient
            gauges.append(x.through(value, slope, 2.0 * half_curvature))
        return gauges

    def at(self, x: Scalar) -> Scalar:
        return self.channels(Gauge(x), x)[0].value


class Timetable(Lookup):
    """Pieces in time. Steps end on their breaks, where a signal need not be smooth."""


def curve_in_time(pieces: Lookup) -> Piecewise:
    return Piecewise(Timetable(pieces.breaks, pieces.rows))
