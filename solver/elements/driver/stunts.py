"""Drifts and wheelspin, in which the driver holds wheels at speeds of their own.

Every force is still the tyres'. But the engine gives what the stunt takes, as in a stunt car.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...compiler.scalars import Scalar, atan2, clip, cos, maximum, sin, sqrt
from ...dynamics.forces import Forces
from ...dynamics.instant import Instant
from ...dynamics.kinematics import Frame
from ...dynamics.model import Law
from .abilities import Ability
from .wheels import DrivenWheel
from .wishes import Wish, ramp, saturated, sign

SWING = 3.0  # 1/s at which the drift angle closes on its key
LEARNING = 1.0  # 1/s at which it makes up for what it has misjudged
FASTEST_SWING = 0.6  # rad/s
YAW_RESPONSE = 7.0  # 1/s
WIDE = 0.3  # wheelbases outside the path, from which it gives up some of the angle
SLIGHT = 0.2  # a bend that takes less of the grip cannot be drifted round
SLIDING = 0.84  # of its grip, that a tyre keeps when it slides
MOST_SPIN = 5.0  # times the speed at which the rear tyres slide sideways
BURNOUT = 10.0  # m/s of wheelspin at its fullest
HOOKED_UP = 15.0  # m/s, by which wheelspin has died away


def drift_angle(car: Frame, ahead: float) -> Scalar:
    """How far the nose points to the left of where the centre of mass goes."""
    sideways = car.v @ car.R[:, 1] + ahead * (car.w @ car.R[:, 2])
    forwards = car.v @ car.R[:, 0]
    return atan2(-sideways, sqrt(forwards * forwards + 0.01))


@dataclass(frozen=True, eq=False)
class Slide:
    share: Scalar  # how far the drift has taken over from the pedals
    swing: Scalar  # the yaw rate beyond the bend's
    across: Scalar  # the front tyres' side force, for each kilogram on them


@dataclass(frozen=True, eq=False)
class Drifting:
    """Wheelspin sets how hard the rear pushes sideways, and the front wheels do the rest."""

    angle: Law
    shortfall: int  # the auxiliary state of the angle that it has lacked, over time
    mass: float
    ahead: float
    wheelbase: float
    height: float
    gyration: float  # the square of its radius, in yaw
    grip: float

    @classmethod
    def of(cls, angle: Law, shortfall: int, ability: Ability) -> "Drifting":
        sizes = ability.ahead, ability.wheelbase, ability.height, ability.inertia / ability.mass
        return cls(angle, shortfall, ability.mass, *sizes, ability.cornering)

    def looseness(self, instant: Instant) -> Scalar:
        key = self.angle(instant).value
        return key * key / (key * key + 0.01)

    def slide(
        self,
        instant: Instant,
        forces: Forces,
        car: Frame,
        wish: Wish,
        force: Scalar,
        wheels: Sequence[DrivenWheel],
    ) -> Slide:
        """`force` is what the speed calls for, along the path."""
        going, square, yaw = wish.going, car.v @ car.v, car.w @ car.R[:, 2]
        grip, key = self.grip * going.grip, self.angle(instant).value
        key, forwards = sqrt(key * key + 1e-12), car.v @ car.R[:, 0]
        bend = clip((going.bend * square + going.lean) / (SLIGHT * grip * going.load), -1.0, 1.0)
        wanted = key * bend * sqrt(bend * bend + 1e-9) * clip(0.5 * forwards - 1.0, 0.0, 1.0)
        # The path goes before the angle.
        wanted *= clip(2.0 + wish.miss * bend / (WIDE * self.wheelbase), 0.3, 1.0)
        angle = drift_angle(car, self.ahead)
        share = clip((sqrt(wanted * wanted + 1e-9) - 0.04) * 10.0, 0.0, 1.0) * instant.time.rate
        error, lacked = wanted - angle, instant.auxiliary(self.shortfall)
        learning = share * error / (1.0 + error * error * 50.0)
        forces.auxiliary_rates[self.shortfall] = learning - lacked * (
            3.0 - 3.0 * share + 10.0 * lacked * lacked
        )
        swing = saturated(SWING * (error + LEARNING * lacked), FASTEST_SWING)

        # For each kilogram, along the car and across it.
        inwards = wish.curvature * square + going.lean
        onwards = saturated(force / self.mass, 0.4 * grip * going.load)
        along = onwards * cos(angle) + inwards * sin(angle)
        across = inwards * cos(angle) - onwards * sin(angle)
        turning = YAW_RESPONSE * (wish.curvature * sqrt(square + 1e-9) + swing - yaw)
        front = self.ahead / self.wheelbase
        side = sign(wanted, 0.01)
        rear = side * (across * (1.0 - front) - turning * self.gyration / self.wheelbase)
        most = SLIDING * grip * (going.load * (1.0 - front) + along * self.height / self.wheelbase)
        rear = clip(rear / maximum(most, 0.1 * grip), 1.0 / sqrt(1.0 + MOST_SPIN**2), 0.99)
        push = sqrt(1.0 - rear * rear)
        sideways = car.v @ car.R[:, 1]
        spin = sqrt(sideways * sideways + 0.003 * square + 1e-6) * push / rear
        # The front wheels point nearly where they are going, so their forces are in those axes.
        course = atan2(sideways + self.wheelbase * yaw, sqrt(forwards * forwards + 0.1))
        left_along, left_across = along - push * most, across * front
        pull = left_along * cos(course) + left_across * sin(course)
        pull = saturated(pull, 0.6 * grip * going.load * front)
        hold = (left_across * cos(course) - left_along * sin(course)) / front
        counts = [sum(each.is_in_front == kind for each in wheels) for kind in (False, True)]
        for wheel in wheels:
            if wheel.is_in_front:
                wheel.turn(
                    forces,
                    share
                    * pull
                    * self.mass
                    / counts[1]
                    * wheel.bite(instant, forwards, going.grip),
                )
            else:
                usual = push * most * self.mass / counts[0]
                wheel.turn(forces, share * (usual + wheel.towards(instant, forwards + spin)))
        return Slide(share, share * swing, inwards + share * (hold - inwards))


@dataclass(frozen=True, eq=False)
class Wheelspin:
    amount: Law
    weight: float
    has_route: bool  # so it eases off before the tail, or the nose, slides off that

    def spin(
        self,
        instant: Instant,
        forces: Forces,
        car: Frame,
        force: Scalar,
        wheels: Sequence[DrivenWheel],
    ) -> None:
        """`force` is the driving force that is wanted. The other wheels hold back what is over."""
        speed, way = car.v @ car.R[:, 0], sign(force, 0.002 * self.weight)
        share = clip(force * way / (0.04 * self.weight) - 0.8, 0.0, 1.0) * instant.time.rate
        amount = clip(self.amount(instant).value, 0.0, 1.0)
        if self.has_route:
            across, sideways = speed * (car.w @ car.R[:, 2]), car.v @ car.R[:, 1]
            amount *= clip(1.2 - 0.3 * across * across - sideways * sideways, 0.0, 1.0)
        spin = BURNOUT * amount * clip(2.0 - 2.0 * speed * way / HOOKED_UP, 0.0, 1.0) * share
        engaged, surplus = clip(spin, 0.0, 1.0), -force * way
        is_all_driven = all(each.is_driven for each in wheels)
        idle = [
            each for each in wheels if (each.is_in_front if is_all_driven else not each.is_driven)
        ]
        for wheel in (each for each in wheels if each not in idle):
            wheel.turn(
                forces, engaged * way * ramp(way * wheel.towards(instant, speed + way * spin), 1.0)
            )
            surplus += way * instant.reports[wheel.push]
        surplus += force * way * sum(each.drive for each in idle)
        for wheel in idle:
            back = engaged * clip(surplus / len(idle), 0.0, 0.8 * wheel.hold)
            wheel.turn(forces, -back * sign(wheel.rolling(instant), 0.3))
