"""A point that runs along a curve."""

from dataclasses import dataclass

from ..compiler.scalars import Scalar, floor
from .gauges import Gauge, Pair
from .signals import Piecewise


@dataclass(frozen=True, eq=False)
class Rail:
    """The curve's channels are its point and then its tangent, by length along it."""

    curve: Piecewise
    start: float  # where the travel is zero
    length: float
    closed: bool

    def misses(self, pair: Pair, travel: Gauge) -> tuple[list[Gauge], list[Gauge]]:
        """From the curve at this travel to `b`'s origin, and the curve's tangent there."""
        along = travel + self.start
        if self.closed:
            along = along - self.length * floor(along.value / self.length)
        channels = self.curve.channels(along, along.value)
        return [pair.offset(axis) - channels[axis] for axis in range(3)], channels[3:]

    def travel(self, pair: Pair, near: Scalar) -> Gauge:
        """To the nearest point. The first step gets the rate right, and the second all else."""
        travel = Gauge(near)
        for _ in range(2):
            misses, tangent = self.misses(pair, travel)
            ahead = sum((each * way for each, way in zip(misses, tangent, strict=True)), Gauge(0.0))
            travel = travel + ahead * (1.0 / sum((way * way for way in tangent), Gauge(0.0)))
        return travel
