"""Plans a mechanism's force elements, and gives them their places in the state."""

from __future__ import annotations

from math import dist
from typing import TYPE_CHECKING

import numpy as np

from ..dynamics import laws
from ..dynamics.model import Column, Element
from ..dynamics.signals import Piecewise, SignalSource
from ..elements.body_elements import AppliedWrench, CustomWrench, LineSpring, SixAxisSpring
from ..elements.contact.planning import plan as plan_contacts
from ..elements.custom import law_of
from ..elements.joint_elements import (
    AppliedEffort,
    CoordinateSpring,
    ElasticCoupler,
    EndStop,
    Friction,
    Servo,
)
from ..mechanism.couplers import linear_form
from ..mechanism.description import Bushing, Coordinate, Coupler, CustomForce, Force, Limit, Spring
from ..spatial.frames import frame, joint_frames
from ..spatial.splines import integral, table_pieces
from ..spatial.values import Signal
from ..vehicle.planning import plan as plan_vehicles
from .signals import SignalPlanner

if TYPE_CHECKING:
    from .builder import CoordinateName, ModelBuilder

STOP_HARDNESS = 3e12  # 1/s²: a stop that is hit at 10 units a second gives way by 4e-4 units
OVERRUN = 0.02  # units past a limit at which a run is stopped


def needs_inertia(coordinate: Coordinate) -> bool:
    servo = coordinate.drive is not None and coordinate.drive.max_effort is not None
    return servo or coordinate.limit is not None or coordinate.friction is not None


class ElementPlanner:
    def __init__(self, builder: ModelBuilder, inertias: dict[CoordinateName, float]) -> None:
        self.builder = builder
        self.skeleton = builder.skeleton
        self.mechanism = mechanism = builder.mechanism
        self.planned: list[Element] = []
        self.auxiliaries: dict[Column, float] = {}  # with their units
        self.discretes: list[Column] = []
        self.guards: list[tuple[str, str]] = []
        self.reports: dict[tuple[str, str], int] = {}
        self.signals = SignalPlanner(self)
        self.releases = {
            ("joints", each.name): self.discrete("joints", each.name, "released")
            for each in mechanism.joints
            if each.may_let_go
        }
        paths = (
            each for each in mechanism.bodies if each.path and each.path.release_time is not None
        )
        self.releases |= {
            ("paths", each.name): self.discrete("bodies", each.name, "released") for each in paths
        }
        # An expression can use the reports of elements that are planned before its own.
        plan_vehicles(self)
        plan_contacts(self)
        self.planned += map(self._spring, mechanism.springs)
        self.planned += map(self._bushing, mechanism.bushings)
        for name, coordinate in builder.coordinates.items():
            self._coordinate(name, coordinate, inertias.get(name, 1.0))
        self.planned += [self._force(force) for force in mechanism.forces]
        self.planned += map(self._custom, mechanism.custom_forces)
        self.planned += [
            self._coupler(each) for each in mechanism.couplers if each.stiffness is not None
        ]

    def auxiliary(self, unit: float, *name: str) -> int:
        """A force state, which starts at zero. Each step's error is held to 1/1000 of the unit.

        Stored motion knows it by its `name`, which therefore never changes.
        """
        self.auxiliaries[name] = unit
        return len(self.auxiliaries) - 1

    def discrete(self, *name: str) -> int:
        """A value that starts at zero, and changes only between steps. It is named likewise."""
        self.discretes.append(name)
        return len(self.discretes) - 1

    def guard(self, name: str, problem: str) -> int:
        """The problem ends a sentence that begins "At 1.5 s, "."""
        self.guards.append((name, problem))
        return len(self.guards) - 1

    def report(self, element: str, quantity: str) -> int:
        return self.reports.setdefault((element, quantity), len(self.reports))

    def source(self, signal: Signal, owner: str) -> SignalSource:
        return self.signals.source(signal, owner)

    def _wrench_reports(self, name: str) -> tuple[int, ...]:
        return tuple(
            self.report(name, f"{kind}_{axis}") for kind in ("torque", "force") for axis in "xyz"
        )

    def _coupler(self, coupler: Coupler) -> ElasticCoupler:
        terms = linear_form(coupler, self.mechanism)
        keyed = tuple(
            (self.builder.key((joint, name)), float(factor)) for joint, name, factor in terms
        )
        return ElasticCoupler(keyed, float(coupler.stiffness or 0.0), float(coupler.damping))

    def _custom(self, force: CustomForce) -> CustomWrench:
        X_WF = frame(np.eye(3), force.point)
        ends = (self.skeleton.site(body, X_WF) for body in (force.reaction, force.body))
        return CustomWrench(
            law_of(force),
            next(ends),
            next(ends),
            tuple(map(float, force.parameters)),
            self._wrench_reports(force.name),
        )

    def _coordinate(self, name: CoordinateName, coordinate: Coordinate, inertia: float) -> None:
        key = self.builder.key(name)
        if spring := coordinate.spring:
            numbers = (spring.stiffness, spring.damping, spring.rest)
            self.planned.append(CoordinateSpring(key, *map(float, numbers)))
        if coordinate.effort is not None:
            self.planned.append(AppliedEffort(key, self.source(coordinate.effort, name[0])))
        if coordinate.limit:
            self._limit(name, coordinate.limit, inertia)
        if coordinate.friction is not None:
            most = self.source(coordinate.friction, name[0])
            self.planned.append(Friction(key, most, *self._grip(inertia, name, "friction")))
        if (drive := coordinate.drive) and drive.max_effort is not None:
            effort, by_position = float(drive.max_effort), drive.speed is None
            target = self.source((drive.position if by_position else drive.speed) or 0.0, name[0])
            acceleration = max(effort / inertia, 1e-30)
            grip = self._grip(inertia, name, "servo")
            self.planned.append(Servo(key, target, by_position, effort, acceleration, *grip))

    def _grip(self, inertia: float, name: CoordinateName, kind: str) -> tuple[laws.Grip, int]:
        play = laws.GRIP_PLAY * self.builder.unit(name)
        return laws.Grip(play, inertia), self.auxiliary(play, "joints", *name, kind)

    def _limit(self, name: CoordinateName, limit: Limit, inertia: float) -> None:
        key, unit = self.builder.key(name), self.builder.unit(name)
        stiffness = inertia * STOP_HARDNESS / unit
        stop = laws.Stop(stiffness, laws.bounce_damping(limit.bounce), laws.SLOWEST_IMPACT * unit)
        for side, position, word in ((-1, limit.lower, "lower"), (1, limit.upper, "upper")):
            if position is not None:
                problem = (
                    f"joint {name[0]!r} is forced past its {word} limit. Widen the limit, or give"
                    " the drive a maximum effort so that it can stall"
                )
                places = (
                    self.discrete("joints", *name, word),
                    OVERRUN * unit,
                    self.guard(name[0], problem),
                )
                self.planned.append(EndStop(key, side, float(position), stop, *places))

    def _spring(self, spring: Spring) -> LineSpring:
        drawn = dist(spring.point_a, spring.point_b)
        curve = table_pieces(spring.curve) if spring.curve else None
        return LineSpring(
            self.skeleton.point(spring.a, spring.point_a),
            self.skeleton.point(spring.b, spring.point_b),
            float(spring.stiffness),
            float(spring.damping),
            float(drawn if spring.rest_length is None else spring.rest_length),
            float(spring.preload),
            Piecewise(curve) if curve else None,
            Piecewise(integral(curve)) if curve else None,
            Piecewise(table_pieces(spring.damping_curve)) if spring.damping_curve else None,
            (self.report(spring.name, "length"), self.report(spring.name, "force")),
        )

    def _bushing(self, bushing: Bushing) -> SixAxisSpring:
        X_WF = joint_frames(bushing)[0]
        return SixAxisSpring(
            self.skeleton.site(bushing.a, X_WF),
            self.skeleton.site(bushing.b, X_WF),
            tuple(map(float, (*bushing.stiffness, *bushing.angular_stiffness))),
            tuple(map(float, (*bushing.damping, *bushing.angular_damping))),
            self._wrench_reports(bushing.name),
        )

    def _force(self, force: Force) -> AppliedWrench:
        return AppliedWrench(
            self.skeleton.point(force.reaction, force.point),
            self.skeleton.point(force.body, force.point),
            self.skeleton.site(force.axes, np.eye(4)),
            tuple(self.source(each, force.name) for each in (*force.torque, *force.force)),
            self._wrench_reports(force.name),
        )
