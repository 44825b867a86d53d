"""The measures that expressions can use."""

from dataclasses import dataclass

from ..compiler.scalars import sqrt
from .forces import Forces
from .gauges import Gauge, Pair, angle, root
from .instant import Instant
from .kinematics import Site
from .model import CoordinateKey

# Each angle is atan2(sign * Q[first], Q[second]).
_ANGLES = {
    "ax": (-1.0, (1, 2), (2, 2)),
    "ay": (1.0, (0, 2), (2, 2)),
    "az": (1.0, (1, 0), (0, 0)),
    "yaw": (1.0, (1, 0), (0, 0)),
    "roll": (1.0, (2, 1), (2, 2)),
    "phi": (1.0, (2, 0), (2, 1)),
}


@dataclass(frozen=True, eq=False)
class Linear:
    """A position (d), a velocity (v) or an angular velocity (w): one component, or the size (m)."""

    name: str
    action: Site
    base: Site
    reference: Site

    def now(self, instant: Instant) -> Gauge:
        action, base, reference = map(instant.frame, (self.action, self.base, self.reference))
        quantity, part = self.name[0], self.name[1]
        if self.name in ("dm", "vr"):
            distance = Pair(base, action).distance()
            return distance if quantity == "d" else Gauge(distance.rate)
        if quantity == "d":
            axis = "xyz".index(part)
            return Pair(reference, action).offset(axis) - Pair(reference, base).offset(axis)
        vector = action.v - base.v if quantity == "v" else action.w - base.w
        return Gauge(
            sqrt(vector @ vector) if part == "m" else reference.R[:, "xyz".index(part)] @ vector
        )


@dataclass(frozen=True, eq=False)
class Angle:
    """With a discrete state, it accumulates past a full turn."""

    name: str
    action: Site
    base: Site
    discrete: int | None

    def now(self, instant: Instant) -> Gauge:
        Q = instant.between(self.base, self.action).cosine
        if self.name == "theta":
            return angle(root(Q(0, 2) * Q(0, 2) + Q(1, 2) * Q(1, 2)), Q(2, 2))
        if self.name == "pitch":
            return angle(-Q(2, 0), root(Q(0, 0) * Q(0, 0) + Q(1, 0) * Q(1, 0)))
        if self.name == "psi":
            return angle(Q(0, 2), -Q(1, 2))
        sign, first, second = _ANGLES[self.name]
        near = None if self.discrete is None else instant.discrete(self.discrete)
        return angle(Q(*first) * sign, Q(*second), near)


def accumulate(instant: Instant, forces: Forces, sensor: Angle) -> None:
    assert sensor.discrete is not None
    now = sensor.now(instant)
    forces.next_discretes[sensor.discrete] = now.value
    forces.limit_step(1.0 / (abs(now.rate) + 1e-30))


@dataclass(frozen=True, eq=False)
class JointReading:
    coordinate: CoordinateKey
    is_speed: bool

    def now(self, instant: Instant) -> Gauge:
        gauge = instant.coordinate(self.coordinate)
        return Gauge(gauge.rate) if self.is_speed else gauge


@dataclass(frozen=True, eq=False)
class Reported:
    index: int

    def now(self, instant: Instant) -> Gauge:
        return Gauge(instant.reports[self.index])
