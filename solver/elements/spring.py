"""A spring and a damper on the line between two points."""

from dataclasses import dataclass
from math import dist

from ..compiler.inputs import numbers_of
from ..dynamics.forces import Forces
from ..dynamics.instant import Instant
from ..dynamics.kinematics import Site
from ..dynamics.signals import Piecewise
from ..multibody.items import Problems, not_negative
from ..spatial.splines import integral, table_pieces
from ..spatial.values import Table, Vector
from .base import Element
from .planner import Planner


@dataclass(frozen=True)
class Spring(Element):
    """tension = preload + stiffness e + damping e' + curve(e) + damping_curve(e').

    The extension e is the distance between the points less the rest length (default: as drawn).
    """

    a: str
    b: str
    point_a: Vector
    point_b: Vector
    stiffness: float = 0.0
    damping: float = 0.0
    rest_length: float | None = None
    preload: float = 0.0
    curve: Table | None = None
    damping_curve: Table | None = None

    is_measurable = True

    def problems(self) -> Problems:
        yield from not_negative(self, "rest_length")
        if self.point_a == self.point_b and (self.rest_length or self.preload):
            yield "its ends are at one point, so it has no direction: move one of them"

    def plan(self, planner: Planner) -> None:
        drawn = dist(self.point_a, self.point_b)
        curve = table_pieces(self.curve) if self.curve else None
        planner.add(
            _pull,
            numbers_of(self),
            (planner.point(self.a, self.point_a), planner.point(self.b, self.point_b)),
            float(drawn if self.rest_length is None else self.rest_length),
            (Piecewise(curve), Piecewise(integral(curve))) if curve else None,
            Piecewise(table_pieces(self.damping_curve)) if self.damping_curve else None,
            planner.report(self.name, "length", "force"),
        )


def _pull(
    instant: Instant,
    forces: Forces,
    spring: Spring,
    ends: tuple[Site, Site],
    rest_length: float,
    curve_and_energy: tuple[Piecewise, Piecewise] | None,
    damping_curve: Piecewise | None,
    reports: tuple[int, ...],
) -> None:
    stretch = instant.gauged(*ends).distance() - rest_length
    tension = spring.preload - forces.spring_effort(stretch, spring.stiffness, spring.damping)
    forces.potential += spring.preload * stretch.value
    if curve_and_energy:
        tension += curve_and_energy[0].at(stretch.value)
        forces.potential += curve_and_energy[1].at(stretch.value)
    if damping_curve:
        tension += damping_curve.at(stretch.rate)
    forces.loads.push(stretch, -tension)
    forces.report(reports, stretch.value + rest_length, tension)
