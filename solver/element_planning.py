"""Plans a mechanism's force elements, and gives them their places in the state."""

from __future__ import annotations

from math import dist
from typing import TYPE_CHECKING

import numpy as np

from .dynamics import laws
from .dynamics.body_elements import AppliedWrench, LineSpring, SixAxisSpring
from .dynamics.joint_elements import AppliedEffort, CoordinateSpring, EndStop, Friction, Servo
from .dynamics.plan import Element
from .dynamics.signals import Constant, Curve, Ramp, Source, curve_in_time
from .frames import joint_frames
from .mechanism import Bushing, Coordinate, Drive, Force, Limit, Signal, Spring, Table
from .splines import integral, table_pieces

if TYPE_CHECKING:
    from .planning import Blueprint, Name

OVERRUN = 0.02  # units past a limit at which a run is stopped


def source_of(signal: Signal) -> Source:
    if isinstance(signal, Table):
        return curve_in_time(table_pieces(signal))
    return Constant(float(signal))


def travel_of(drive: Drive) -> Source:
    """The position that a drive prescribes, counted from its start if it gives a speed."""
    if drive.speed is None:
        assert drive.position is not None
        return source_of(drive.position)
    if isinstance(drive.speed, Table):
        return curve_in_time(integral(table_pieces(drive.speed)))
    return Ramp(float(drive.speed))


def needs_inertia(coordinate: Coordinate) -> bool:
    servo = coordinate.drive is not None and coordinate.drive.max_effort is not None
    return servo or coordinate.limit is not None or coordinate.friction is not None


class ElementPlanner:
    def __init__(self, blueprint: Blueprint, inertias: dict[Name, float]) -> None:
        self._blueprint = blueprint
        self._skeleton = blueprint.skeleton
        self.planned: list[Element] = []
        self.memory_units: list[float] = []  # for each force state, a change that matters fully
        self.latch_count = 0
        self.guards: list[tuple[str, str]] = []  # whose each is, and what it means when it trips
        mechanism = blueprint.mechanism
        for name, coordinate in blueprint.coordinates.items():
            self._coordinate(name, coordinate, inertias.get(name, 1.0))
        self.planned += map(self._spring, mechanism.springs)
        self.planned += map(self._bushing, mechanism.bushings)
        self.planned += map(self._force, mechanism.forces)

    def _coordinate(self, name: Name, coordinate: Coordinate, inertia: float) -> None:
        key, unit = self._blueprint.key(name), self._blueprint.unit(name)
        if spring := coordinate.spring:
            numbers = (spring.stiffness, spring.damping, spring.rest)
            self.planned.append(CoordinateSpring(key, *map(float, numbers)))
        if coordinate.effort is not None:
            self.planned.append(AppliedEffort(key, source_of(coordinate.effort)))
        if coordinate.limit:
            self._limit(name, coordinate.limit, inertia)
        if coordinate.friction is not None:
            effort = float(coordinate.friction)
            self.planned.append(Friction(key, effort, *self._grip(effort, inertia, unit)))
        if (drive := coordinate.drive) and drive.max_effort is not None:
            effort, by_position = float(drive.max_effort), drive.speed is None
            target = travel_of(drive) if drive.speed is None else source_of(drive.speed)
            acceleration = max(effort / inertia, 1e-30)
            grip = self._grip(effort, inertia, unit)
            self.planned.append(Servo(key, target, by_position, effort, acceleration, *grip))

    def _grip(self, effort: float, inertia: float, unit: float) -> tuple[laws.Grip, int]:
        grip = laws.grip(effort, inertia, unit)
        self.memory_units.append(grip.play)
        return grip, len(self.memory_units) - 1

    def _limit(self, name: Name, limit: Limit, inertia: float) -> None:
        key, unit = self._blueprint.key(name), self._blueprint.unit(name)
        stiffness = inertia * laws.STOP_FREQUENCY**2
        stop = laws.Stop(stiffness, laws.bounce_damping(limit.bounce), laws.SLOWEST_IMPACT * unit)
        for side, position, word in ((-1, limit.lower, "lower"), (1, limit.upper, "upper")):
            if position is not None:
                places = (self.latch_count, OVERRUN * unit, len(self.guards))
                self.planned.append(EndStop(key, side, float(position), stop, *places))
                self.latch_count += 1
                problem = (
                    f"joint {name[0]!r} is forced past its {word} limit. Widen the limit, or give"
                    " the drive a maximum effort so that it can stall"
                )
                self.guards.append((name[0], problem))

    def _spring(self, spring: Spring) -> LineSpring:
        drawn = dist(spring.point_a, spring.point_b)
        curve = table_pieces(spring.curve) if spring.curve else None
        return LineSpring(
            self._skeleton.point(spring.a, spring.point_a),
            self._skeleton.point(spring.b, spring.point_b),
            float(spring.stiffness),
            float(spring.damping),
            float(drawn if spring.rest_length is None else spring.rest_length),
            float(spring.preload),
            Curve(curve) if curve else None,
            Curve(integral(curve)) if curve else None,
            Curve(table_pieces(spring.damping_curve)) if spring.damping_curve else None,
        )

    def _bushing(self, bushing: Bushing) -> SixAxisSpring:
        X_WF = joint_frames(bushing)[0]
        return SixAxisSpring(
            self._skeleton.marker(bushing.a, X_WF),
            self._skeleton.marker(bushing.b, X_WF),
            tuple(map(float, (*bushing.stiffness, *bushing.angular_stiffness))),
            tuple(map(float, (*bushing.damping, *bushing.angular_damping))),
        )

    def _force(self, force: Force) -> AppliedWrench:
        return AppliedWrench(
            self._skeleton.point(force.reaction, force.point),
            self._skeleton.point(force.body, force.point),
            self._skeleton.marker(force.axes, np.eye(4)),
            tuple(map(source_of, (*force.torque, *force.force))),
        )
