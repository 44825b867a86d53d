"""Force elements that act on one coordinate of a joint."""

from dataclasses import dataclass

from ..compiler.scalars import maximum, sqrt
from ..dynamics.forces import Forces
from ..dynamics.gauges import Gauge
from ..dynamics.instant import Instant
from ..dynamics.laws import Grip, Stop
from ..dynamics.model import CoordinateKey
from ..dynamics.signals import SignalSource

SERVO_GAIN = 100.0  # 1/s: how fast a servo closes a small error


@dataclass(frozen=True, eq=False)
class CoordinateSpring:
    coordinate: CoordinateKey
    stiffness: float
    damping: float
    rest: float

    def act(self, instant: Instant, forces: Forces) -> None:
        stretch = instant.coordinate(self.coordinate) - self.rest
        stretch = stretch * instant.joint_holding(self.coordinate)
        forces.add_effort(
            self.coordinate, forces.spring_effort(stretch, self.stiffness, self.damping)
        )


@dataclass(frozen=True, eq=False)
class AppliedEffort:
    coordinate: CoordinateKey
    effort: SignalSource

    def act(self, instant: Instant, forces: Forces) -> None:
        forces.add_effort(self.coordinate, self.effort.now(instant).value)


@dataclass(frozen=True, eq=False)
class EndStop:
    coordinate: CoordinateKey
    side: int  # 1 for the upper limit, -1 for the lower
    position: float
    stop: Stop
    discrete: int
    overrun: float  # only a drive can push this deep
    guard: int

    def act(self, instant: Instant, forces: Forces) -> None:
        depth = (instant.coordinate(self.coordinate) - self.position) * self.side
        squeeze = maximum(depth.value, 0.0) * instant.joint_holding(self.coordinate)
        # The force goes with the square of the depth, so that it sets in without a kink.
        force, forces.next_discretes[self.discrete] = self.stop.push(
            squeeze * squeeze, depth.rate, instant.discrete(self.discrete)
        )
        forces.add_effort(self.coordinate, force * -self.side)
        forces.potential = forces.potential + self.stop.stiffness * squeeze**3 / 3.0
        forces.guards[self.guard] = squeeze - self.overrun


@dataclass(frozen=True, eq=False)
class Friction:
    coordinate: CoordinateKey
    effort: SignalSource
    grip: Grip
    auxiliary: int

    def act(self, instant: Instant, forces: Forces) -> None:
        slip = instant.coordinate(self.coordinate).rate
        most = maximum(self.effort.now(instant).value, 0.0)
        held, forces.auxiliary_rates[self.auxiliary] = self.grip.hold(
            slip, instant.auxiliary(self.auxiliary), most
        )
        forces.add_effort(self.coordinate, -held)


@dataclass(frozen=True, eq=False)
class ElasticCoupler:
    terms: tuple[tuple[CoordinateKey, float], ...]
    stiffness: float
    damping: float

    def act(self, instant: Instant, forces: Forces) -> None:
        twist = sum((instant.coordinate(key) * factor for key, factor in self.terms), Gauge(0.0))
        effort = forces.spring_effort(twist, self.stiffness, self.damping)
        for key, factor in self.terms:
            forces.add_effort(key, effort * factor)


@dataclass(frozen=True, eq=False)
class Servo:
    """A friction clutch to the wanted speed: exact up to its effort, with no droop under load."""

    coordinate: CoordinateKey
    target: SignalSource
    holds_position: bool
    effort: float
    acceleration: float  # the most that the effort can give
    grip: Grip
    auxiliary: int

    def act(self, instant: Instant, forces: Forces) -> None:
        coordinate, target = instant.coordinate(self.coordinate), self.target.now(instant)
        wanted = target.value * instant.time.rate
        if self.holds_position:
            # No faster than it can brake from, with half of its effort.
            closing = SERVO_GAIN * (target.value - coordinate.value)
            wanted = target.rate + closing / sqrt(
                1.0 + SERVO_GAIN * abs(closing) / self.acceleration
            )
        held, forces.auxiliary_rates[self.auxiliary] = self.grip.hold(
            coordinate.rate - wanted, instant.auxiliary(self.auxiliary), self.effort
        )
        forces.servos[self.coordinate] = -held
