"""Terrain, tyres, air and drivers as plain data. For all of them, up is +Z."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import dist, hypot
from typing import Any

from ..errors import suggestion
from ..spatial.values import GROUND, ZERO, Mesh, Quaternion, Signal, Signals, Vector

UP: Vector = (0.0, 0.0, 1.0)
ROUGHNESS_CLASSES = tuple("ABCDEFGH")


@dataclass(frozen=True)
class Terrain:
    """What tyres roll on. With no mesh it is flat, at `height`."""

    name: str
    mesh: Mesh | None = None
    height: float = 0.0
    roughness: str = ""  # a class of ISO 8608, from "A" to "H"
    seed: int = 0
    grip: float = 1.0  # multiplies that of the tyres

    def problems(self, mechanism: Any) -> Iterator[str]:
        yield from _above_zero(self, "grip")
        if self.mesh is not None and not len(self.mesh.triangles):
            yield "its mesh has no faces"
        if self.roughness not in ("", *ROUGHNESS_CLASSES):
            yield f"roughness is {self.roughness!r}, but must be a class from A to H"
        if self.seed < 0:
            yield f"seed is negative ({self.seed})"


@dataclass(frozen=True)
class Tyre:
    """On the wheel `body`, with its centre at `point`. Its `axis` points to the vehicle's left.

    The three slip stiffnesses are for each newton of load. Wheel geometry is measured against
    `chassis`.
    """

    name: str
    body: str
    point: Vector
    axis: Vector
    radius: float  # with no load
    width: float = 0.2
    stiffness: float = 250e3
    damping: float = 300.0
    grip: float = 1.0  # the peak friction coefficient at the rated load
    longitudinal_stiffness: float = 20.0
    cornering_stiffness: float = 16.0
    camber_stiffness: float = 0.8
    shape: float = 1.4  # C of the Magic Formula
    curvature: float = 0.0  # E of the Magic Formula
    rated_load: float = 4000.0
    load_sensitivity: float = 0.1  # the share of grip that is lost as the load doubles, nearly
    relaxation_length: float = 0.3
    rolling_resistance: float = 0.012
    terrain: str = ""  # default: flat ground at z = 0
    chassis: str = GROUND
    strain: tuple[float, float] = (0.0, 0.0)  # the slips that its tread starts with

    def touches(self, mechanism: Any) -> list[str]:
        return [self.chassis]

    def problems(self, mechanism: Any) -> Iterator[str]:
        yield from _above_zero(self, "radius", "width", "stiffness", "grip", "rated_load")
        yield from _above_zero(self, "longitudinal_stiffness", "cornering_stiffness")
        yield from _above_zero(self, "relaxation_length")
        for field, lowest, highest in (
            ("shape", 1.0, 2.0),
            ("curvature", -10.0, 1.0),
            ("load_sensitivity", 0.0, 0.5),
            ("rolling_resistance", 0.0, 1.0),
        ):
            if not lowest <= (value := getattr(self, field)) <= highest:
                yield f"{field} is {value:g}, but must be from {lowest:g} to {highest:g}"
        yield from _not_upright(self.axis, UP)
        yield from _known("terrain", self.terrain, mechanism.terrains, "")
        yield from _known("body", self.chassis, mechanism.bodies, GROUND)
        if self.body == GROUND:
            yield "it must be on a wheel, not on the ground"


@dataclass(frozen=True)
class Aero:
    """The air's force at a point of `body`, whose forward direction is `axis`."""

    name: str
    body: str
    point: Vector
    axis: Vector
    up: Vector = UP
    area: float = 2.2
    drag: float = 0.3
    side: float = 0.8
    lift: float = 0.0
    density: float = 1.225
    wind: Signals = ZERO

    def problems(self, mechanism: Any) -> Iterator[str]:
        yield from _not_negative(self, "area", "drag", "side", "density")
        yield from _not_upright(self.axis, self.up)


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

    `offset` is how far its wheel is to the left of the middle, for Ackermann's geometry.
    """

    joint: str
    ratio: float = 1.0  # the joint's radians or metres for each radian that the wheel steers
    offset: float = 0.0


@dataclass(frozen=True)
class Guide:
    """Keyed poses of the driver's point, with rotations from the rest pose, as in a `Path`."""

    times: tuple[float, ...]
    positions: tuple[Vector, ...]
    rotations: tuple[Quaternion, ...]
    position_noise: float = 0.0
    rotation_noise: float = 0.0


@dataclass(frozen=True)
class Driver:
    """Steers, drives and brakes `body`, whose forward direction is `axis`.

    `point` is on the road, between the wheels that do not steer. The driver steers along `route`,
    or else by `steer`, and holds `speed`, or else works `throttle` and `brake`. With a `guide`, the
    body is led along it instead, and the wheels steer and roll to suit.
    """

    name: str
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

    def touches(self, mechanism: Any) -> list[str]:
        tyres, joints = {each.tyre for each in self.wheels}, {each.joint for each in self.steering}
        steered = [(each.a, each.b) for each in mechanism.joints if each.name in joints]
        return [*(each.body for each in mechanism.tyres if each.name in tyres), *sum(steered, ())]

    def problems(self, mechanism: Any) -> Iterator[str]:
        yield from _above_zero(self, "wheelbase", "lock", "power", "traction", "braking")
        yield from _not_upright(self.axis, self.up)
        if self.body == GROUND:
            yield "it must be on a body, not on the ground"
        if self.route and all(dist(each[:2], self.route[0][:2]) < 1e-3 for each in self.route):
            yield "its path has no length, seen from above: draw the curve out along the road"
        if guide := self.guide:
            counts = {len(guide.times), len(guide.positions), len(guide.rotations)}
            if len(counts) > 1 or not guide.times or sorted(set(guide.times)) != list(guide.times):
                yield "its guide needs a position and a rotation for each of some increasing times"
        tyres = {each.name: each for each in mechanism.tyres}
        for wheel in self.wheels:
            yield from _known("tyre", wheel.tyre, mechanism.tyres)
            yield from _not_negative(wheel, "drive", "brake")
            if axle_of(tyres[wheel.tyre], mechanism) is None:
                yield f"the wheel {tyres[wheel.tyre].body!r} has no hinge to spin on: add one"
        joints = {each.name: each for each in mechanism.joints}
        for each in self.steering:
            yield from _known("joint", each.joint, mechanism.joints)
            joint = joints[each.joint]
            springs = [c.spring.stiffness for c in joint.coordinates if c.spring]
            if joint.type not in ("revolute", "prismatic") or not any(springs):
                yield f"to steer, {each.joint!r} must be a hinge or a slider with a spring"


def axle_of(tyre: Tyre, mechanism: Any) -> Any:
    """The hinge that a tyre's wheel spins on, or None."""
    hinges = (each for each in mechanism.joints if each.type == "revolute")
    return next((each for each in hinges if tyre.body in (each.a, each.b)), None)


def _above_zero(item: Any, *fields: str) -> Iterator[str]:
    for field in fields:
        if (value := getattr(item, field)) <= 0:
            yield f"{field} is {value:g}, but must be above zero"


def _not_negative(item: Any, *fields: str) -> Iterator[str]:
    for field in fields:
        if (value := getattr(item, field)) < 0:
            yield f"{field} is negative ({value:g})"


def _not_upright(axis: Vector, up: Vector) -> Iterator[str]:
    along = sum(a * b for a, b in zip(axis, up, strict=True))
    if abs(along) >= 0.999 * hypot(*axis) * hypot(*up):
        yield "its axis points straight up or down: turn it to lie level"


def _known(kind: str, name: str, items: Any, *others: str) -> Iterator[str]:
    names = [each.name for each in items]
    if name not in (*names, *others):
        yield f"there is no {kind} {name!r}{suggestion(name, names)}"
