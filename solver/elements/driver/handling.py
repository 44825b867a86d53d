"""How a car's steering and pedals get what a planning driver wants, up to the limit of grip."""

from dataclasses import dataclass

from ...compiler.scalars import Scalar, atan2, clip, cos, exp, maximum, sin, sqrt
from ...dynamics.forces import Forces
from ...dynamics.instant import Instant
from ...dynamics.kinematics import Frame
from .abilities import SPINNING, Ability
from .wheels import FIRM_BRAKE, PARKED, PEDAL_OVERLAP
from .wishes import Wish, ramp, saturated, sign

YAW_RESPONSE = 16.0  # 1/s: how fast the front tyres bring the yaw rate to what is wanted
SPEED_GAIN, LAG_GAIN = 4.0, 4.0  # 1/s and 1/s²
SLIP_GAIN = 1.6  # for the steering that is lost to roll and to give in the links
EAGERNESS = 1.2  # times the driving force that the tyres are judged to have
TAIL_SLIP, CATCHING = 1.1, 3.0  # in units of the Magic Formula's x, and 1/s
WALKING = 2.5  # m/s: below this, wheels go where they point
MOST_SLIP = 2.3  # in units of the Magic Formula's x, a little past the usual peak


@dataclass(frozen=True, eq=False)
class Handling:
    mass: float
    wheelbase: float
    swing: float  # the front tyres' force for a yaw acceleration, over the mass that they carry
    grip: float  # the most side force over load
    slip: float  # the front tyres' slip angle for each unit of the Magic Formula's x
    shape: float
    pull: float  # the most driving force over load
    drag: float
    rolling: float

    @classmethod
    def of(cls, ability: Ability) -> "Handling":
        front = ability.front
        return cls(
            ability.mass,
            ability.wheelbase,
            ability.inertia / (ability.mass * ability.ahead),
            ability.cornering,
            front.shape * front.grip / front.cornering,
            front.shape,
            ability.pedals[0][0],
            ability.drag,
            ability.rolling * ability.gravity,
        )

    def steer(
        self, car: Frame, wish: Wish, swing: Scalar, across: Scalar, gripping: Scalar
    ) -> Scalar:
        """The way that the front axle is to go, and the slip that makes it do so.

        `swing` is a yaw rate beyond the bend's, and `across` the front tyres' force for each
        kilogram on them. It countersteers by itself, since it goes by how the car is sliding.
        """
        forwards, sideways, yaw = car.v @ car.R[:, 0], car.v @ car.R[:, 1], car.w @ car.R[:, 2]
        onwards = maximum(forwards, 0.0)
        brisk = onwards * onwards * (1.0 / WALKING**2)
        fast = brisk * brisk / (1.0 + brisk * brisk)
        per_speed = 1.0 / sqrt(forwards * forwards + 0.1)
        wanted = wish.curvature * sqrt(car.v @ car.v + 1e-9) + swing
        unit, tail = self.slip * wish.going.grip, sideways * per_speed
        # More yaw is no use once the rear tyres give all that they can.
        wanted += gripping * CATCHING * (tail - clip(tail, -TAIL_SLIP * unit, TAIL_SLIP * unit))
        across = across + YAW_RESPONSE * self.swing * (wanted - yaw)
        share = 0.99 * saturated(across / (self.grip * wish.going.grip * wish.going.load), 1.0)
        angle = atan2(share, sqrt(1.0 - share * share)) / self.shape
        aimed = atan2((sideways + self.wheelbase * wanted) * per_speed, 1.0)
        going = atan2((sideways + self.wheelbase * yaw) * per_speed, 1.0)
        slip = aimed - going + SLIP_GAIN * unit * sin(angle) / cos(angle)
        rolled = atan2(self.wheelbase * wish.curvature, 1.0)
        return rolled + fast * (
            going + saturated(slip, MOST_SLIP * unit + 0.3 * (1.0 - fast)) - rolled
        )

    def force(
        self, instant: Instant, forces: Forces, car: Frame, wish: Wish, speed: Scalar, lag: int
    ) -> Scalar:
        """That the tyres are to give along the road. `lag` is the state of the distance lost."""
        assert wish.speed
        error, lost = wish.speed.value - speed, instant.auxiliary(lag)
        # It forgets what it cannot make up, or it would be late on the brakes.
        forgetting = lost * (lost * lost + saturated(10.0 * error * error, 20.0))
        forces.auxiliary_rates[lag] = (saturated(error, 1.0) - forgetting) * instant.time.rate
        resistance = (self.drag * speed * speed + self.rolling) * sign(speed, 0.5)
        known = SPINNING * wish.speed.rate - instant.gravity @ car.R[:, 0] + resistance
        return self.mass * (known + SPEED_GAIN * error + LAG_GAIN * lost)

    def pedals(
        self, wish: Wish, force: Scalar, engine: Scalar, braking: Scalar
    ) -> tuple[Scalar, Scalar]:
        """The throttle and the brake. The throttle leaves the bend the grip that it needs."""
        assert wish.speed
        wanted, going = wish.speed.value, wish.going
        way, parked = sign(wanted, PARKED), exp(-wanted * wanted * (1.0 / PARKED**2))
        push = ramp(force * way, PEDAL_OVERLAP * engine)
        brake = clip((push - force * way) / braking, 0.0, 1.0)
        spare = sqrt(maximum(1.0 - going.use * going.use, 0.06))
        most = EAGERNESS * self.mass * self.pull * going.grip * going.load * spare
        throttle = way * clip(clip(push, 0.0, most) / engine, 0.0, 1.0)
        return throttle, brake + parked * (FIRM_BRAKE - brake)
