"""Has each element plan itself, and keeps what they ask for."""

from collections.abc import Callable
from typing import Any

from ..dynamics.forces import Forces
from ..dynamics.gauges import Gauge
from ..dynamics.instant import Instant
from ..dynamics.model import Column, CoordinateKey, Law
from ..elements.base import Arguments, Element
from ..elements.joint_forces import plan_coordinate
from ..multibody.coordinates import CoordinateName
from ..multibody.joints import Coordinate
from .signals import SignalPlanner
from .skeleton import Skeleton


class ElementPlanner:
    """The `Planner` that elements see. `inertias` are those that the coordinates feel."""

    def __init__(
        self,
        skeleton: Skeleton,
        coordinates: dict[CoordinateName, Coordinate],
        inertias: dict[CoordinateName, float],
    ) -> None:
        self._skeleton, self.typical_mass = skeleton, skeleton.typical_mass
        self.mechanism = mechanism = skeleton.mechanism
        self.site, self.point, self.unit = skeleton.site, skeleton.point, skeleton.unit
        self.forces: list[Law] = []
        self.constraints: list[Law] = []
        self.constrainers: list[Element] = []  # the owner of each
        self.acted_on: set[CoordinateName] = set()
        self.auxiliaries: dict[Column, float] = {}  # with their units
        self.discretes: list[Column] = []
        self.guards: list[tuple[str, str]] = []
        self.reports: dict[tuple[str, str], int] = {}
        self.signals = SignalPlanner(skeleton, self, self.reports)
        self.signal = self.signals.source
        self.releases = {
            ("joints", each.name): self.discrete("joints", each.name, "released")
            for each in mechanism.joints
            if each.may_let_go
        } | {
            ("paths", each.name): self.discrete("bodies", each.name, "released")
            for each in mechanism.bodies
            if each.path and each.path.release_time is not None
        }
        for element in mechanism.every(Element):
            element.plan(self)
        for name, settings in coordinates.items():
            plan_coordinate(self, name, settings, inertias.get(name, 1.0))

    def add(
        self, law: Callable[[Instant, Forces, *Arguments], None], *arguments: *Arguments
    ) -> None:
        self.forces.append(Law(law, arguments))

    def constrain(self, owner: Element, law: Callable[..., Gauge], *arguments: Any) -> None:
        self.constraints.append(Law(law, arguments))
        self.constrainers.append(owner)

    def coordinate(self, name: CoordinateName) -> CoordinateKey:
        self.acted_on.add(name)
        return self._skeleton.key(name)

    def auxiliary(self, unit: float, *name: str) -> int:
        self.auxiliaries[name] = unit
        return len(self.auxiliaries) - 1

    def discrete(self, *name: str) -> int:
        self.discretes.append(name)
        return len(self.discretes) - 1

    def guard(self, owner: str, problem: str) -> int:
        self.guards.append((owner, problem))
        return len(self.guards) - 1

    def report(self, owner: str, *quantities: str) -> tuple[int, ...]:
        return tuple(
            self.reports.setdefault((owner, each), len(self.reports)) for each in quantities
        )
