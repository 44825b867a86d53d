"""A driver, its wheels and its steering, and how they become the laws of `driving`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import dist
from typing import Any, Self

import numpy as np

from ...dynamics.signals import curve_in_time
from ...multibody.bodies import Body
from ...multibody.items import (
    Multibody,
    Problems,
    above_zero,
    badly_sampled,
    not_negative,
    not_upright,
    unknown,
)
from ...multibody.joints import Joint
from ...spatial.frames import axes_along, frame, frame_at, quaternion_matrix, unit
from ...spatial.splines import integral, path_pieces, table_pieces, values_at
from ...spatial.values import GROUND, UP, Guide, Signal, Table, Vector
from ..planner import Planner
from ..tyre.alignment import OnChassis, axle_of, rolling_sign
from ..tyre.element import Tyre
from .abilities import is_in_front
from .driving import Driving, Follower, Leader, Planned, SteeredJoint
from .handling import Handling
from .marks import Mark
from .notes import drift_notes, mark_notes
from .pilot import pilot_of
from .plans import Plan, plan_of
from .rider import plan_rider
from .routes import Route, route_of
from .skidding import Skidding
from .stunts import Drifting, Wheelspin
from .wheels import DrivenWheel

STRAY = 0.5  # wheelbases from the route, at which the driver has lost it
NEVER = 1e12  # m
BEND, DISTANCE = 0.1, 0.01  # changes that matter fully to the error control


@dataclass(frozen=True)
class Wheel:
    """A tyre's shares of the driving and of the braking force."""

    tyre: str
    drive: float = 0.0
    brake: float = 0.0
    strain: float = 0.0  # the share of its brake's force that is in use at the start


@dataclass(frozen=True)
class Steering:
    """A joint that steers, by the driver moving the rest position of its spring.

    `offset` is how far its wheel is to the left of the middle, for Ackermann's geometry, and
    `reach` is how many wheelbases it is ahead of the driver's point.
    """

    joint: str
    ratio: float = 1.0  # the joint's radians or metres for each radian that the wheel steers
    offset: float = 0.0
    reach: float = 1.0


@dataclass(frozen=True)
class Driver(OnChassis):
    """Steers, drives and brakes `body`, whose forward direction is `axis`.

    `point` is on the road, between the wheels that do not steer. The driver steers along `route`,
    or else by `steer`, and holds `speed`, or else works `throttle` and `brake`. With a `guide`, the
    body is led along it instead, and the wheels steer and roll to suit.
    """

    body: str
    point: Vector
    axis: Vector
    wheelbase: float
    wheels: tuple[Wheel, ...] = ()
    steering: tuple[Steering, ...] = ()
    up: Vector = UP
    lock: float = 0.6  # the most that it steers by itself
    power: float = 120e3
    traction: float = 6e3  # the driving force at full throttle, from rest
    braking: float = 15e3  # the braking force at full brake
    route: tuple[Vector, ...] = ()
    closed: bool = False  # the route is a loop. Otherwise the driver stops at its end
    speed: Signal | None = None
    steer: Signal = 0.0  # radians to the left
    throttle: Signal = 0.0  # from -1, in reverse, to 1
    brake: Signal = 0.0  # from 0 to 1
    guide: Guide | None = None
    pace: float | None = None  # from 0, gentle, to 1, flat out. It makes `speed` a limit
    marks: tuple[Mark, ...] = ()
    reverses: bool = False  # it changes direction at each cusp of its route
    drift: Signal = 0.0  # radians by which its nose points into bends
    handbrake: Signal = 0.0  # from 0 to 1
    wheelspin: Signal = 0.0  # likewise
    rider: bool = False  # it has a single track, and is balanced by its steering
    skids: bool = False  # it steers by running one side faster, as on tracks

    is_measurable = True

    @property
    def followed_route(self) -> Route | None:
        is_followed = self.route and not self.guide
        return route_of(self.route, self.closed, self.wheelbase) if is_followed else None

    @property
    def backs_away(self) -> bool:
        """It sets off along an open route tail first, unless it stands on it facing along it."""
        if not (self.reverses and not self.closed and (route := self.followed_route)):
            return False
        speeds = self.speed.y if isinstance(self.speed, Table) else (self.speed,)
        first = next(
            (each for each in speeds if isinstance(each, float | int) and abs(each) > 1e-6), 0.0
        )
        return first < 0.0 and not route.is_beside(np.array(self.point), unit(self.axis))

    def start_pose(self, mechanism: Multibody) -> tuple[np.ndarray, np.ndarray]:
        """Where its point starts, and the way that it faces."""
        body = mechanism.named(Body)[self.body]
        point, forward = np.array(self.point), unit(self.axis)
        if body.start:
            R = quaternion_matrix(np.array(body.start.rotation))
            return body.start.position + R @ (point - body.com), R @ forward
        return point, forward

    def route_plan(self, mechanism: Multibody) -> Plan | None:
        return plan_of(self, mechanism, *self.start_pose(mechanism))

    @property
    def may_plan(self) -> bool:
        wishes = self.marks or self.reverses or self.drift or self.wheelspin
        return bool(self.pace is not None or wishes)

    def touches(self, mechanism: Multibody) -> list[str]:
        tyres, joints = {each.tyre for each in self.wheels}, {each.joint for each in self.steering}
        steered = [end for j in mechanism.every(Joint) if j.name in joints for end in (j.a, j.b)]
        return [each.body for each in mechanism.every(Tyre) if each.name in tyres] + steered

    def problems(self) -> Problems:
        yield from above_zero(self, "wheelbase", "lock", "power", "traction", "braking")
        yield from not_upright(self.axis, self.up)
        if self.body == GROUND:
            yield "it must be on a body, not on the ground"
        if self.route and all(dist(each[:2], self.route[0][:2]) < 1e-3 for each in self.route):
            yield "its path has no length, seen from above: draw the curve out along the road"
        if self.pace is not None and not 0.0 <= self.pace <= 1.0:
            yield f"pace is {self.pace:g}, but must be from 0 to 1"
        if (self.marks or self.drift) and not self.route:
            yield "marks and a drift need a path: give it one"
        if self.marks and self.speed is None:
            yield "it cannot meet marks while its pedals are keyed: give it a speed"
        for before, after in pairwise(sorted(self.marks, key=lambda each: each.time)):
            if before.time == after.time:
                yield f"the marks {before.name!r} and {after.name!r} are due at once: change one"
        if self.rider and self.drift:
            yield "a two-wheeler cannot hold a drift: set its Drift to zero"
        if self.skids and (self.drift or self.rider):
            yield "with skid steering it can neither drift nor balance: switch that off"
        guide = self.guide
        if guide and any(badly_sampled(guide.times, guide.positions, guide.rotations)):
            yield "its guide needs a position and a rotation for each of some increasing times"

    def conflicts(self, mechanism: Multibody) -> Problems:
        tyres, joints = mechanism.named(Tyre), mechanism.named(Joint)
        if self.rider and not any(each.chassis == self.body for each in tyres.values()):
            yield f"to be balanced, {self.body!r} must be the chassis of its tyres"
        for wheel in self.wheels:
            yield from unknown("tyre", wheel.tyre, tyres)
            yield from not_negative(wheel, "drive", "brake")
            if axle_of(tyres[wheel.tyre], mechanism) is None:
                yield f"the wheel {tyres[wheel.tyre].body!r} has no hinge to spin on: add one"
        if self.skids and np.ptp([0.0, *_offsets(self, mechanism)]) < 1e-3 * self.wheelbase:
            yield "to steer by skidding, it needs wheels on both sides"
        for each in self.steering:
            yield from unknown("joint", each.joint, joints)
            joint = joints[each.joint]
            springs = [c.spring.stiffness for c in joint.coordinates if c.spring]
            if joint.type not in ("revolute", "prismatic") or not any(springs):
                yield f"to steer, {each.joint!r} must be a hinge or a slider with a spring"

    def plan(self, planner: Planner) -> None:
        route, is_led = self.followed_route, self.guide is not None
        plan = self.route_plan(planner.mechanism) if self.may_plan else None
        planned = plan if plan and plan.is_needed else None
        centre = np.subtract(planner.mechanism.named(Body)[self.body].com, self.point)
        weight = _free_mass(planner) * (planner.mechanism.strongest_gravity or 1.0)
        driving = Driving(
            planner.rigid_site(self.body, frame_at(self.point, self.up, self.axis)),
            tuple(_driven(planner, self, each) for each in self.wheels),
            tuple(_steered(planner, self, each) for each in self.steering),
            _free_mass(planner),
            float(self.wheelbase),
            float(self.lock),
            float(self.power),
            float(self.traction),
            float(self.braking),
            _follower(planner, self, route) if route and not planned else None,
            _leader(planner, self, self.guide) if self.guide else None,
            None if self.speed is None or is_led else planner.signal(self.speed, self.name),
            planner.signal(self.steer, self.name),
            planner.signal(0.0 if is_led else self.throttle, self.name),
            planner.signal(0.0 if is_led else self.brake, self.name),
            planner.auxiliary(DISTANCE, "drivers", self.name, "lag"),
            planner.report(self.name, "speed", "steer", "throttle", "brake", "path_error", "drift"),
            float(centre @ unit(self.axis)),
            planner.signal(self.handbrake, self.name) if self.handbrake else None,
            Wheelspin(planner.signal(self.wheelspin, self.name), weight, bool(route))
            if self.wheelspin
            else None,
            _planned(planner, self, planned) if planned else None,
            plan_rider(planner, self, self.point, self.wheelbase, is_led) if self.rider else None,
            _skidding(planner, self) if self.skids else None,
        )
        planner.add(driving)

    def restarted(self, state: Callable[..., float]) -> Self:
        """With its brakes as strained, so that a parked car starts at rest."""
        wheels = (
            replace(each, strain=each.strain + state("drivers", self.name, each.tyre, "brake"))
            for each in self.wheels
        )
        return replace(self, wheels=tuple(wheels))

    def run_notes(self, motion: Any) -> Iterator[str]:
        """Says where the car could not hold its route, its marks or its drift."""
        if not (route := self.followed_route):
            return
        if self.marks or self.drift:
            if plan := self.route_plan(motion.mechanism):
                yield from mark_notes(plan, motion)
                yield from drift_notes(plan, motion)
            else:
                yield (
                    f"{self.name!r} ignores its marks and its drift, which need gravity, wheels"
                    " at both ends, and a path with no vertical loop"
                )
        times = np.linspace(0.0, motion.end, min(int(motion.end * 20), 2000) + 2)
        along, misses = route.nearest(
            motion.at(times, mended=False).position(self.body, self.point)
        )
        if self.may_plan and (plan := self.route_plan(motion.mechanism)) and plan.is_needed:
            # It means to cut sharp corners.
            misses = np.minimum(misses, np.abs(motion.at(times).report(self.name, "path_error")))
        # In a drift the tail swings out, and so do the wheels of a two-wheeler as it leans.
        allowed = STRAY * self.wheelbase * (2.0 if self.drift or self.rider else 1.0)
        near = misses <= allowed
        lost = np.flatnonzero(~near & (np.cumsum(near) > 0 if near.any() else True))
        if len(lost):
            yield (
                f"{self.name!r} could not hold its path from {times[lost[0]]:.1f} s,"
                f" {along[lost[0]]:.0f} m along it, and strayed up to {misses[lost].max():.1f} m."
                " Lower its speed there, widen the bend or give its tyres more grip"
            )


def _free_mass(planner: Planner) -> float:
    return float(sum(body.mass for body in planner.mechanism.every(Body) if not body.path))


def _offsets(driver: Driver, mechanism: Multibody) -> tuple[float, ...]:
    tyres, left = mechanism.named(Tyre), axes_along(driver.up, driver.axis)[:, 1]
    places = [float(left @ tyres[each.tyre].point) for each in driver.wheels]
    return tuple(each - sum(places) / len(places) for each in places)


def _skidding(planner: Planner, driver: Driver) -> Skidding:
    lag = planner.auxiliary(DISTANCE, "drivers", driver.name, "turn")
    offsets = _offsets(driver, planner.mechanism)
    return Skidding(offsets, float(driver.wheelbase), lag, driver.guide is not None)


def _steered(planner: Planner, driver: Driver, steering: Steering) -> SteeredJoint:
    (coordinate,) = planner.mechanism.named(Joint)[steering.joint].coordinates
    assert coordinate.spring is not None
    return SteeredJoint(
        planner.coordinate((steering.joint, coordinate.name)),
        float(coordinate.spring.stiffness * steering.ratio),
        steering.offset / driver.wheelbase,
        float(steering.reach),
    )


def _driven(planner: Planner, driver: Driver, wheel: Wheel) -> DrivenWheel:
    mechanism = planner.mechanism
    tyre = mechanism.named(Tyre)[wheel.tyre]
    auxiliary = planner.auxiliary(BEND, "drivers", driver.name, tyre.name, "brake")
    return DrivenWheel(
        planner.coordinate((axle_of(tyre, mechanism).name, "angle")),
        rolling_sign(mechanism, tyre, np.cross(driver.up, driver.axis)) * tyre.loaded_radius,
        wheel.drive / (sum(each.drive for each in driver.wheels) or 1.0),
        wheel.brake / (sum(each.brake for each in driver.wheels) or 1.0),
        float(wheel.strain),
        auxiliary,
        is_in_front(driver, tyre),
        bool(wheel.drive),
        float(tyre.grip * tyre.rated_load),
        *planner.report(tyre.name, "slip_ratio", "longitudinal_force"),
    )


def _planned(planner: Planner, driver: Driver, plan: Plan) -> Planned:
    auxiliary = planner.auxiliary(DISTANCE, "drivers", driver.name, "distance")
    drifting = None
    if driver.drift:
        shortfall = planner.auxiliary(BEND, "drivers", driver.name, "drift")
        drifting = Drifting.of(planner.signal(driver.drift, driver.name), shortfall, plan.ability)
    pilot = pilot_of(planner, driver.name, plan, auxiliary)
    return Planned(pilot, Handling.of(plan.ability), drifting)


def _follower(planner: Planner, driver: Driver, route: Route) -> Follower:
    start, _ = route.nearest(*driver.start_pose(planner.mechanism))
    stop = route.length - start
    if driver.closed or _farthest(driver.speed, planner.mechanism.duration) <= stop:
        stop = NEVER
    auxiliary = planner.auxiliary(DISTANCE, "drivers", driver.name, "distance")
    return Follower(*route.curves, route.length, driver.closed, start, stop, auxiliary)


def _farthest(speed: Signal | None, duration: float) -> float:
    """That the car is asked to go. It brakes for the route's end only if it would get there."""
    if isinstance(speed, Table):
        times = np.linspace(0.0, duration, 1000)
        return float(values_at(integral(table_pieces(speed)), times).max())
    return NEVER if speed is None or isinstance(speed, str) else speed * duration


def _leader(planner: Planner, driver: Driver, guide: Guide) -> Leader:
    axes = axes_along(driver.up, driver.axis)
    body = planner.mechanism.named(Body)[driver.body]
    up = axes[:, 2]
    arm = np.subtract(body.com, driver.point)
    arm -= up * (arm @ up)
    return Leader(
        curve_in_time(path_pieces(guide)),
        planner.rigid_site(driver.body, frame(axes, driver.point + arm)),
        arm,
        axes[:, 0].copy(),
        _free_mass(planner),
        float(up @ np.array(body.inertia) @ up),
    )
