"""Force elements that act between bodies."""

from dataclasses import dataclass

import numpy as np

from ..dynamics.forces import Forces
from ..dynamics.gauges import Pair
from ..dynamics.instant import Instant
from ..dynamics.joints import measure
from ..dynamics.kinematics import Site
from ..dynamics.signals import Piecewise, SignalSource
from ..mechanism.description import COORDINATES
from .custom import Law


@dataclass(frozen=True, eq=False)
class LineSpring:
    a: Site
    b: Site
    stiffness: float
    damping: float
    rest_length: float
    preload: float
    curve: Piecewise | None
    curve_energy: Piecewise | None
    damping_curve: Piecewise | None
    reports: tuple[int, int]  # of its length and its tension

    def act(self, instant: Instant, forces: Forces) -> None:
        stretch = instant.between(self.a, self.b).distance() - self.rest_length
        tension = self.preload - forces.spring_effort(stretch, self.stiffness, self.damping)
        forces.potential = forces.potential + self.preload * stretch.value
        if self.curve and self.curve_energy:
            tension = tension + self.curve.at(stretch.value)
            forces.potential = forces.potential + self.curve_energy.at(stretch.value)
        if self.damping_curve:
            tension = tension + self.damping_curve.at(stretch.rate)
        forces.loads.push(stretch, -tension)
        forces.report(self.reports[0], stretch.value + self.rest_length)
        forces.report(self.reports[1], tension)


@dataclass(frozen=True, eq=False)
class SixAxisSpring:
    a: Site
    b: Site
    stiffness: tuple[float, ...]  # along and then about each axis
    damping: tuple[float, ...]
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        pair = instant.between(self.a, self.b)
        wrench = np.zeros(6)
        for name, stiffness, damping in zip(
            COORDINATES["free"], self.stiffness, self.damping, strict=True
        ):
            stretch = measure(pair, name)
            wrench = wrench + stretch.gradient[pair] * forces.spring_effort(
                stretch, stiffness, damping
            )
        _apply(forces, pair, wrench, self.reports)


@dataclass(frozen=True, eq=False)
class CustomWrench:
    law: Law
    reaction: Site
    point: Site
    parameters: tuple[float, ...]
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        pair = instant.between(self.reaction, self.point)
        _apply(
            forces,
            pair,
            self.law(instant.time.value, pair.b, pair.a, self.parameters),
            self.reports,
        )


@dataclass(frozen=True, eq=False)
class AppliedWrench:
    reaction: Site
    point: Site
    axes: Site
    components: tuple[SignalSource, ...]  # torque, then force
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        R = instant.frame(self.axes).R
        values = np.array([component.now(instant).value for component in self.components])
        wrench = np.concatenate([R @ values[:3], R @ values[3:]])
        _apply(forces, instant.between(self.reaction, self.point), wrench, self.reports)


def _apply(forces: Forces, pair: Pair, wrench: np.ndarray, reports: tuple[int, ...]) -> None:
    forces.loads.add_between(pair, wrench)
    for index, value in zip(reports, wrench, strict=True):
        forces.report(index, value)
