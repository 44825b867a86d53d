"""What acts on one coordinate of a joint: its spring, effort, limits, friction and servo."""

from dataclasses import dataclass

from ..compiler.inputs import numbers_of
from ..compiler.scalars import maximum, sqrt
from ..dynamics.forces import Forces
from ..dynamics.instant import Instant
from ..dynamics.model import CoordinateKey, Law
from ..multibody.coordinates import CoordinateName
from ..multibody.joints import Coordinate, JointSpring, Limit
from .planner import Planner
from .stops_and_grips import GRIP_PLAY, SLOWEST_IMPACT, Grip, Stop, bounce_damping

SERVO_GAIN = 100.0  # 1/s: how fast a servo closes a small error
STOP_HARDNESS = 3e12  # 1/s²: a stop that is hit at 10 units a second gives way by 4e-4 units
OVERRUN = 0.02  # units past a limit at which a run is stopped


def needs_inertia(coordinate: Coordinate) -> bool:
    servo = coordinate.drive is not None and coordinate.drive.max_effort is not None
    return servo or coordinate.limit is not None or coordinate.friction is not None


def plan_coordinate(
    planner: Planner, name: CoordinateName, settings: Coordinate, inertia: float
) -> None:
    """`inertia` is what the coordinate has to move. Stops and grips are tuned to it."""
    if (
        not (settings.spring or settings.drive or needs_inertia(settings))
        and settings.effort is None
    ):
        return
    key, joint = planner.coordinate(name), name[0]
    grip = Grip(GRIP_PLAY * planner.unit(name), inertia)
    if settings.spring:
        planner.add(_spring, key, numbers_of(settings.spring))
    if settings.effort is not None:
        planner.add(_effort, key, planner.signal(settings.effort, joint))
    if settings.limit:
        _plan_limit(planner, name, settings.limit, inertia)
    if settings.friction is not None:
        most = planner.signal(settings.friction, joint)
        planner.add(
            _rub, key, most, grip, planner.auxiliary(grip.play, "joints", *name, "friction")
        )
    if (drive := settings.drive) and drive.max_effort is not None:
        effort, by_position = float(drive.max_effort), drive.speed is None
        target = planner.signal((drive.position if by_position else drive.speed) or 0.0, joint)
        bend = planner.auxiliary(grip.play, "joints", *name, "servo")
        planner.add(
            _Servo(key, target, by_position, effort, max(effort / inertia, 1e-30), grip, bend)
        )


def _plan_limit(planner: Planner, name: CoordinateName, limit: Limit, inertia: float) -> None:
    key, unit = planner.coordinate(name), planner.unit(name)
    stop = Stop(inertia * STOP_HARDNESS / unit, bounce_damping(limit.bounce), SLOWEST_IMPACT * unit)
    for side, position, word in ((-1, limit.lower, "lower"), (1, limit.upper, "upper")):
        if position is not None:
            problem = (
                f"joint {name[0]!r} is forced past its {word} limit. Widen the limit, or give"
                " the drive a maximum effort so that it can stall"
            )
            impact, guard = planner.discrete("joints", *name, word), planner.guard(name[0], problem)
            planner.add(_EndStop(key, side, float(position), stop, impact, OVERRUN * unit, guard))


def _spring(instant: Instant, forces: Forces, key: CoordinateKey, spring: JointSpring) -> None:
    stretch = (instant.coordinate(key) - spring.rest) * instant.joint_holding(key)
    forces.add_effort(key, forces.spring_effort(stretch, spring.stiffness, spring.damping))


def _effort(instant: Instant, forces: Forces, key: CoordinateKey, effort: Law) -> None:
    forces.add_effort(key, effort(instant).value)


def _rub(
    instant: Instant, forces: Forces, key: CoordinateKey, most: Law, grip: Grip, bend: int
) -> None:
    slip, force = instant.coordinate(key).rate, maximum(most(instant).value, 0.0)
    held, forces.auxiliary_rates[bend] = grip.hold(slip, instant.auxiliary(bend), force)
    forces.add_effort(key, -held)


@dataclass(frozen=True, eq=False)
class _EndStop:
    coordinate: CoordinateKey
    side: int  # 1 for the upper limit, -1 for the lower
    position: float
    stop: Stop
    impact: int  # the discrete state of the speed that it was hit with
    overrun: float  # only a drive can push this deep
    guard: int

    def __call__(self, instant: Instant, forces: Forces) -> None:
        depth = (instant.coordinate(self.coordinate) - self.position) * self.side
        squeeze = maximum(depth.value, 0.0) * instant.joint_holding(self.coordinate)
        # The force goes with the square of the depth, so that it sets in without a kink.
        force, forces.next_discretes[self.impact] = self.stop.push(
            squeeze * squeeze, depth.rate, instant.discrete(self.impact)
        )
        forces.add_effort(self.coordinate, force * -self.side)
        forces.potential += self.stop.stiffness * squeeze**3 / 3.0
        forces.guards[self.guard] = squeeze - self.overrun


@dataclass(frozen=True, eq=False)
class _Servo:
    """A friction clutch to the wanted speed: exact up to its effort, with no droop under load."""

    coordinate: CoordinateKey
    target: Law
    holds_position: bool
    effort: float
    acceleration: float  # the most that the effort can give
    grip: Grip
    bend: int

    def __call__(self, instant: Instant, forces: Forces) -> None:
        coordinate, target = instant.coordinate(self.coordinate), self.target(instant)
        wanted = target.value * instant.time.rate
        if self.holds_position:
            # No faster than it can brake from, with half of its effort.
            closing = SERVO_GAIN * (target.value - coordinate.value)
            wanted = target.rate + closing / sqrt(
                1.0 + SERVO_GAIN * abs(closing) / self.acceleration
            )
        held, forces.auxiliary_rates[self.bend] = self.grip.hold(
            coordinate.rate - wanted, instant.auxiliary(self.bend), self.effort
        )
        forces.servos[self.coordinate] = -held
