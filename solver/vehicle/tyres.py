"""A tyre's forces, and the geometry of its wheel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compiler.scalars import Scalar, atan2, maximum, minimum, sin, sqrt
from ..dynamics.forces import Forces
from ..dynamics.instant import Instant
from ..dynamics.kinematics import Site
from ..spatial.frames import cross
from .description import Tyre
from .road import RoadSurface

TYRE_REPORTS = (
    "load",
    "longitudinal_force",
    "lateral_force",
    "slip_ratio",
    "slip_angle",
    "deflection",
    "inclination",
)
SLIPS = ("slip_ratio", "slip_angle")  # its auxiliaries
GEOMETRY_REPORTS = ("travel", "camber", "toe", "caster")

STILL = 1e-4  # m/s: far below this the tread is a pure spring, so it never creeps
TREAD_LAG = 0.01  # s: the tread's damping. Above `WALKING`, rolling damps it instead
WALKING = 3.0  # m/s
SLIDING_SHARE = 0.15  # of the relaxation length, that is left when the tyre slides
ROLLING = 0.1  # m/s: rolling resistance fades below this
TOUCH = 1e-3  # m: damping fades in over this deflection, so that the load starts from zero


def magnitude(square: Scalar, soft: float) -> Scalar:
    """The square root, rounded off below `soft` so that it is smooth through zero."""
    return square / sqrt(square + soft * soft)


def crown_radius(tyre: Tyre) -> float:
    """The tyre is a torus, whose tube has this radius."""
    return 0.5 * min(tyre.width, tyre.radius)


def upright_loss(tyre: Tyre, cosine: Any) -> Any:
    """How much lower its centre rests for leaning, given the cosine of the lean."""
    return (tyre.radius - crown_radius(tyre)) * (1.0 - cosine)


def loaded_radius(tyre: Tyre) -> float:
    return max(tyre.radius - tyre.rated_load / tyre.stiffness, 0.7 * tyre.radius)


@dataclass(frozen=True, eq=False)
class MagicFormula:
    """One curve for both directions, over the length of the slips times their stiffnesses."""

    grip: float
    shape: float
    curvature: float

    def friction(self, along: Scalar, across: Scalar) -> tuple[Scalar, Scalar]:
        """Forces for each newton of load, from what they would be if the tyre were linear."""
        demand = sqrt(along * along + across * across + 1e-20)
        x = demand / (self.shape * self.grip)
        bent = x - self.curvature * (x - atan2(x, 1.0))
        share = self.grip * sin(self.shape * atan2(bent, 1.0)) / demand
        return along * share, across * share


@dataclass(frozen=True, eq=False)
class RollingTyre:
    """It remembers its slips, which follow the sliding over the relaxation length."""

    number: int
    centre: Site  # Z is the axle
    road: RoadSurface
    radius: float
    crown: float
    stiffness: float
    damping: float
    formula: MagicFormula
    slip_stiffnesses: tuple[float, float, float]  # longitudinal, cornering and camber
    rated_load: float
    load_sensitivity: float
    relaxation_length: float
    rolling_resistance: float
    strain: tuple[float, float]
    auxiliaries: tuple[int, int]
    guard: int
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        wheel = instant.frame(self.centre)
        axle = wheel.R[:, 2]
        seat, normal = self.road.seat(self.number, wheel.p, self.radius)
        sine = axle @ normal
        cosine = sqrt(1.0 + 1e-12 - sine * sine)
        forward = cross(axle, normal) * (1.0 / cosine)
        left = cross(normal, forward)
        depth = (seat - wheel.p[2]) * normal[2] - (self.radius - self.crown) * (1.0 - cosine)
        squeeze = maximum(depth, 0.0)
        arm = cross(axle, forward) * (self.radius - self.crown) - normal * (self.crown - squeeze)
        sliding = wheel.v + cross(wheel.w, arm)
        damping = self.damping * squeeze / (squeeze + TOUCH)
        load = maximum(self.stiffness * squeeze - damping * (sliding @ normal), 0.0)

        speed, slides = wheel.v @ forward, (sliding @ forward, sliding @ left)
        along, across = self._friction(instant, forces, speed, slides, sine)
        pressed = load / (1.0 + self.load_sensitivity * (load / self.rated_load - 1.0))
        force = normal * load + (forward * along + left * across) * pressed
        rolling = (wheel.w @ axle) * self.radius
        resistance = self.rolling_resistance * load * (self.radius - squeeze)
        torque = axle * (-resistance * rolling / sqrt(rolling * rolling + ROLLING * ROLLING))
        forces.loads.add_at(wheel.link, wheel.p + arm, np.concatenate([torque, force]))

        forces.potential = forces.potential + 0.5 * self.stiffness * squeeze * squeeze
        forces.guards[self.guard] = self.road.bottom - wheel.p[2]
        # So that no step leaps over a bump, or from the air into the road.
        reach = self.radius if self.road.index is None else 0.5 * self.radius
        moving = wheel.v[2] * wheel.v[2] if self.road.index is None else wheel.v @ wheel.v
        forces.longest_step = minimum(forces.longest_step, reach / sqrt(moving + 1e-20))
        rolled = sqrt(speed * speed + ROLLING * ROLLING * 1e-2)
        slips = (-slides[0] / rolled, atan2(-slides[1], rolled))
        values = (load, along * pressed, across * pressed, *slips, depth, atan2(-sine, cosine))
        for index, value in zip(self.reports, values, strict=True):
            forces.report(index, value)

    def _friction(
        self,
        instant: Instant,
        forces: Forces,
        speed: Scalar,
        slides: tuple[Scalar, Scalar],
        sine: Scalar,
    ) -> tuple[Scalar, Scalar]:
        longitudinal, cornering, camber = self.slip_stiffnesses
        ratio, angle = (
            self.strain[each] + instant.auxiliary(self.auxiliaries[each]) for each in (0, 1)
        )
        # With sliding counted in, a slip stays below 1 even for a wheel that spins on the spot.
        pace = magnitude(speed * speed + slides[0] * slides[0] + slides[1] * slides[1], STILL)
        ratio_rate = (-slides[0] - pace * ratio) / self.relaxation_length
        leaning = magnitude(speed * speed, ROLLING) * sine * camber / cornering
        angle_rate = (-slides[1] - leaning - pace * angle) / self.relaxation_length
        # A tread that slides bends no further, or a car would spring back after a skid.
        along, across = longitudinal * ratio, cornering * angle
        used = (along * along + across * across) / (4.0 * self.formula.grip * self.formula.grip)
        haste = (1.0 + used * used) / (1.0 + SLIDING_SHARE * used * used)
        for memory, rate in zip(self.auxiliaries, (ratio_rate, angle_rate), strict=True):
            forces.auxiliary_rates[memory] = rate * haste
        lag = TREAD_LAG / (1.0 + pace * pace * (1.0 / WALKING**2))
        return self.formula.friction(
            along + longitudinal * lag * ratio_rate, across + cornering * lag * angle_rate
        )


@dataclass(frozen=True, eq=False)
class WheelGeometry:
    """Positive: travel up, the top leaning out, toe in, and the steering axis leaning back."""

    chassis: Site  # at the wheel's centre as drawn, with X forward and Z up
    centre: Site
    kingpin: Site  # Z is the steering axis, upwards
    side: float  # 1 on the left
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        chassis, wheel = instant.frame(self.chassis), instant.frame(self.centre)
        x, y, z = chassis.R.T @ wheel.R[:, 2]
        forward, _, up = chassis.R.T @ instant.frame(self.kingpin).R[:, 2]
        values = (
            chassis.R[:, 2] @ (wheel.p - chassis.p),
            atan2(-self.side * z, sqrt(x * x + y * y)),
            atan2(self.side * x, y),
            atan2(-forward, up),
        )
        for index, value in zip(self.reports, values, strict=True):
            forces.report(index, value)
