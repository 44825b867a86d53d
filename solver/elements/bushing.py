"""An elastic mount, which gives way in all six directions."""

from dataclasses import dataclass

import numpy as np

from ..compiler.inputs import floats
from ..dynamics.forces import WRENCH_REPORTS, Forces
from ..dynamics.instant import Instant
from ..dynamics.joints import measure
from ..dynamics.kinematics import Site
from ..multibody.coordinates import COORDINATES
from ..multibody.items import Problems, not_negative
from ..spatial.frames import frame_at
from ..spatial.values import ZERO, Vector
from .base import Element
from .planner import Planner


@dataclass(frozen=True)
class Bushing(Element):
    """A spring and a damper along and about each axis of a frame, laid out as a joint's."""

    a: str
    b: str
    point: Vector
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None
    stiffness: Vector = ZERO
    damping: Vector = ZERO
    angular_stiffness: Vector = ZERO
    angular_damping: Vector = ZERO

    is_measurable = True

    def problems(self) -> Problems:
        yield from not_negative(self, "angular_stiffness", "angular_damping")

    def plan(self, planner: Planner) -> None:
        X_WF = frame_at(self.point, self.axis, self.axis2)
        planner.add(
            _resist,
            (planner.site(self.a, X_WF), planner.site(self.b, X_WF)),
            floats(*self.stiffness, *self.angular_stiffness),
            floats(*self.damping, *self.angular_damping),
            planner.report(self.name, *WRENCH_REPORTS),
        )


def _resist(
    instant: Instant,
    forces: Forces,
    ends: tuple[Site, Site],
    stiffnesses: tuple[float, ...],
    dampings: tuple[float, ...],
    reports: tuple[int, ...],
) -> None:
    pair, wrench = instant.between(*ends), np.zeros(6)
    for name, stiffness, damping in zip(COORDINATES["free"], stiffnesses, dampings, strict=True):
        stretch = measure(pair, name)
        wrench = wrench + stretch.gradient[pair] * forces.spring_effort(stretch, stiffness, damping)
    forces.add_wrench(pair, wrench, reports)
