"""Aerodynamic forces in a body's own axes."""

from dataclasses import dataclass

import numpy as np

from ..dynamics.forces import Forces
from ..dynamics.instant import Instant
from ..dynamics.kinematics import NOTHING, Site
from ..dynamics.signals import SignalSource
from .tyres import magnitude

AIR_REPORTS = ("drag", "side_force", "lift")
CALM = 1e-2  # m/s


@dataclass(frozen=True, eq=False)
class Air:
    centre: Site  # X forward and Z up
    drag: float  # each is its coefficient times half the density times the area
    side: float
    lift: float
    wind: tuple[SignalSource, ...]
    reports: tuple[int, ...]

    def act(self, instant: Instant, forces: Forces) -> None:
        body = instant.frame(self.centre)
        wind = np.array([each.now(instant).value for each in self.wind])
        vx, vy, _ = body.R.T @ (body.v - wind)
        drag = self.drag * vx * magnitude(vx * vx, CALM)
        side = -self.side * vy * magnitude(vy * vy, CALM)
        lift = self.lift * vx * vx
        force = body.R @ np.array([-drag, side, lift])
        forces.loads.add_at(body.link, body.p, np.concatenate([NOTHING, force]))
        for index, value in zip(self.reports, (drag, side, lift), strict=True):
            forces.report(index, value)
