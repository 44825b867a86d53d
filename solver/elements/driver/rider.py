"""The rider of a two-wheeler, who steers to keep its balance, and holds it up when it is slow.

To turn, it must first lean, and to lean it must first steer the other way. So the rider takes the
curvature that the driver wants, and steers for the one that brings the lean that this needs.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...compiler.scalars import Scalar, atan2, clip, cos, sin, sqrt
from ...dynamics.forces import Forces
from ...dynamics.instant import Instant
from ...dynamics.kinematics import Frame
from ...multibody.bodies import Body
from ...spatial.frames import axes_along, cross, unit
from ...spatial.values import Vector
from ..planner import Planner
from ..tyre.alignment import OnChassis
from ..tyre.element import Tyre

FEET = 1.0, 2.2  # m/s: the feet hold it alone below the first, and are up above the second
FALLEN = 0.6, 0.9  # rad of lean, between which a foot ceases to hold it
ON_SIDE = 0.75, 0.85  # squares of the sine of the lean: from 60° to 67°
LEANING, STANDING = 5.5, 9.0  # rad/s: how briskly the steering and the feet correct the lean
LURCH = 0.5  # rad: the most error that it acts on, or it would throw itself over
TRIM = 1.0  # 1/s: how fast the rider learns the steering that holds a lean
GRIP_USED = 0.75  # the most, in a steady turn
YAW_GAIN = 0.05  # s
BRISK = 8.0  # m/s, from which the tyres' slip matters
JERK_DAMPING = 100.0  # s: it goes by the cube of the rate, so that hills hardly feel it
CURVATURE, PUSH = 1e-2, 0.1  # changes that matter fully to the error control

# What a driver must allow for.
LEANING_TIME = 0.47  # s by which the bend that it takes lags the one that it wants
CLOSING = 1.0  # rad/s at which it may close on a line: much faster, and that lag makes it weave
PLANNED_GRIP = 0.62  # this leaves some to correct with
PLANNED_BRAKING = 0.5  # of its brakes: more would leave the rear tyre too light to lean in on
SWING = 3.0, 1.1  # wheelbases each way, and the bend that a change within them counts as


@dataclass(frozen=True, eq=False)
class Rider:
    mass: float
    height: float  # of the centre of mass
    ahead: float  # likewise, from the rear wheel
    wheelbase: float
    crown: float  # the radius of the treads, across
    spinning: float  # the wheels' angular momentum, over the momentum of the whole
    grip: float
    cornering: float  # the front tyre's stiffness, for each newton of load
    camber: float  # likewise, for leaning
    is_led: bool  # keys move it, so that steering could not balance it
    path: int  # the auxiliary states of the curvature that is steered, and of the trim
    trim: int

    def steer(
        self, instant: Instant, forces: Forces, bike: Frame, wanted: Scalar, gain: Scalar
    ) -> Scalar:
        """The front wheel's angle on the road, given the curvature and the acceleration wanted."""
        forward, left = bike.R[:, 0], bike.R[:, 1]
        speed, gravity = bike.v @ forward, sqrt(instant.gravity @ instant.gravity + 1e-6)
        sine = left @ instant.gravity / gravity
        cosine = sqrt(1.0 + 1e-6 - sine * sine)
        lean, rate = atan2(sine, cosine), -(bike.w @ forward)
        most = GRIP_USED * self.grip * gravity
        soon = speed + LEANING_TIME * _within(gain, 5.0)
        turning = _within(soon * soon * wanted, most)
        error = self._lean_for(turning / gravity) - lean
        riding = 0.0 if self.is_led else _rising(speed, *FEET)
        if self.is_led:
            self._hold_down(forces, bike, left * cosine + bike.R[:, 2] * sine)
        self._hold_up(forces, bike, 1.0 - riding, lean, error, rate)

        trim = instant.auxiliary(self.trim)
        tipping = LEANING * (LEANING * _within(error, LURCH) - 2.0 * rate) * self.height
        holding = gravity * sine * (self.height - self.crown)
        push = (holding - tipping) / (
            self.crown + (self.height - self.crown + self.spinning) * cosine
        ) + trim
        push = _within(push, 1.5 * self.grip * gravity)
        learning = riding * TRIM * LEANING * self.height * _within(error, 0.05)
        forces.auxiliary_rates[self.trim] = -learning - trim * (1.0 - riding + 0.02 * trim * trim)
        # The centre of mass is pushed sideways by the curvature, and by its rate too.
        pace, path = sqrt(speed * speed + 0.01), instant.auxiliary(self.path)
        aim = _within(wanted + riding * (push / (pace * pace) - wanted), 1.0 / self.wheelbase)
        haste = (pace / self.ahead + 5.0 * (1.0 - riding)) * instant.time.rate
        forces.auxiliary_rates[self.path] = (aim - path) * haste
        steer = atan2(self.wheelbase * path * cosine, 1.0)
        return steer + riding * self._for_slip(bike, pace, path, gravity, sine, cosine)

    def carried(self, bike: Frame) -> Frame:
        """Moving as the rider does. Steering by the wheels, which first swing out, would weave."""
        rolling = bike.R[:, 0] * (bike.w @ bike.R[:, 0])
        return replace(bike, v=bike.v + cross(rolling, bike.R[:, 2] * self.height))

    def is_up(self, instant: Instant, bike: Frame) -> Scalar:
        """0 once it lies on its side, and the rider has let go."""
        sine = bike.R[:, 1] @ instant.gravity
        return 1.0 - _rising(sine * sine / (instant.gravity @ instant.gravity + 1e-6), *ON_SIDE)

    def _for_slip(
        self, bike: Frame, pace: Scalar, path: Scalar, gravity: Scalar, sine: Scalar, cosine: Scalar
    ) -> Scalar:
        """More steering, as the tyres do not go where they point. It matters most at speed."""
        level = bike.R[:, 1] * cosine + bike.R[:, 2] * sine
        upright = bike.R[:, 2] * cosine - bike.R[:, 1] * sine
        drift = (bike.v @ level + self.crown * (bike.w @ bike.R[:, 0])) / pace
        slip = (pace * pace * path / gravity - self.camber * sine) / self.cornering
        yawing = YAW_GAIN * (pace * path - bike.w @ upright)
        return (drift + slip + yawing) * cosine * pace * pace / (pace * pace + BRISK**2)

    def _lean_for(self, pull: Scalar) -> Scalar:
        """At a sideways acceleration in g. Wide tyres and spinning wheels call for more."""
        ideal = atan2(pull, 1.0)
        extra = self.crown + self.spinning * cos(ideal)
        return ideal + sin(ideal) * extra / (self.height - self.crown)

    def _hold_up(
        self, forces: Forces, bike: Frame, share: Scalar, lean: Scalar, error: Scalar, rate: Scalar
    ) -> None:
        if not self.is_led:
            share = share * (1.0 - _rising(sqrt(lean * lean + 1e-6), *FALLEN))
        frequency = STANDING * (3.0 if self.is_led else 1.0)
        torque = self.mass * self.height * self.height * frequency * (frequency * error - 2 * rate)
        _twist(forces, bike, bike.R[:, 0] * (-share * torque))

    def _hold_down(self, forces: Forces, bike: Frame, level: np.ndarray) -> None:
        """Keys may start and stop in a frame, which would throw it end over end."""
        pitching = bike.w @ level
        torque = (
            JERK_DAMPING * self.mass * self.height * self.height * pitching * pitching * pitching
        )
        _twist(forces, bike, level * -torque)


def _twist(forces: Forces, bike: Frame, torque: np.ndarray) -> None:
    forces.loads.add_at(bike.link, bike.p, np.concatenate([torque, np.zeros(3)]))


def _rising(value: Scalar, start: float, end: float) -> Scalar:
    share = clip((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def _within(value: Scalar, limit: Scalar) -> Scalar:
    square = value * value / (limit * limit)
    fourth = square * square
    return value / sqrt(sqrt(sqrt(1.0 + fourth * fourth)))


def swinging(distances: np.ndarray, curvatures: np.ndarray, wheelbase: float) -> np.ndarray:
    """The bends that a plan must slow for, so that there is time to lean from one into the next."""
    reach = SWING[0] * wheelbase
    before, after = (np.interp(distances + each, distances, curvatures) for each in (-reach, reach))
    return np.asarray(np.copysign(SWING[1] * np.abs(after - before), curvatures))


def plan_rider(
    planner: Planner, driver: OnChassis, point: Vector, wheelbase: float, is_led: bool
) -> Rider:
    """`point` is on the road, under the rear wheel."""
    bodies = [each for each in planner.mechanism.every(Body) if not each.path]
    tyres = [each for each in planner.mechanism.every(Tyre) if each.chassis == driver.body]
    centre = np.average([each.com for each in bodies], 0, [each.mass for each in bodies])
    ahead, _, height = ((centre - point) @ axes_along(driver.up, driver.axis)).tolist()
    height = max(height, 0.1 * wheelbase)
    front = max(tyres, key=lambda each: float(np.dot(each.point, driver.axis)))
    crown = np.mean([each.crown_radius - each.radius + each.loaded_radius for each in tyres])
    inertias = {each.name: np.array(each.inertia) for each in bodies}
    spinning = sum(unit(t.axis) @ inertias[t.body] @ unit(t.axis) / t.radius for t in tyres)
    return Rider(
        float(sum(each.mass for each in bodies)),
        height,
        max(ahead, 0.1 * wheelbase),
        float(wheelbase),
        float(np.clip(crown, 0.0, 0.5 * height)),
        float(spinning / sum(each.mass for each in bodies)),
        float(min(each.grip for each in tyres)),
        float(front.cornering_stiffness),
        float(front.camber_stiffness),
        is_led,
        planner.auxiliary(CURVATURE, "drivers", driver.name, "curvature"),
        planner.auxiliary(PUSH, "drivers", driver.name, "trim"),
    )
