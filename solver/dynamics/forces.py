"""All that acts on a mechanism at one instant, but for its constraints."""

import numpy as np

from ..compiler.scalars import Scalar, minimum
from ..spatial.frames import cross
from .gauges import Gauge, Pair
from .instant import Instant
from .kinematics import NOTHING
from .loads import shift_wrench
from .model import CoordinateKey

WRENCH_REPORTS = ("torque_x", "torque_y", "torque_z", "force_x", "force_y", "force_z")


class Forces:
    """Gravity, the elements, and the bodies' own resistance to the instant's accelerations."""

    def __init__(self, instant: Instant) -> None:
        model, layout = instant.model, instant.model.state
        self._instant = instant
        self.loads = instant.no_loads()
        self.auxiliary_rates: list[Scalar] = [0.0] * (layout.discretes - layout.auxiliaries)
        self.next_discretes: list[Scalar] = list(instant.state[layout.discretes : layout.speeds])
        self.guards: dict[int, Scalar] = {}  # the run ends where one rises above zero
        self.efforts: dict[CoordinateKey, Scalar] = {}  # all but the servos'
        self.servos: dict[CoordinateKey, Scalar] = {}
        self.potential: Scalar = 0.0
        self.longest_step: Scalar = 1e30
        self.pressure: Scalar = 0.0
        gravity = instant.gravity
        for mass, centre in instant.centres:
            pull = gravity
            if base := centre.base:
                pull = base.seen(gravity)
                self.potential -= mass.mass * (gravity @ base.frame.p)
            force = (pull - centre.a) * mass.mass
            torque = cross(mass.tensor @ centre.w, centre.w) - mass.tensor @ centre.alpha
            self.loads.add(centre.link, shift_wrench(np.concatenate([torque, force]), mass.r))
            self.potential -= mass.mass * (pull @ centre.p)
        for link, flexing in instant.flexings.items():
            torque, modal_efforts = flexing.resistance()
            self.loads.add(link, np.concatenate([torque, NOTHING]))
            self.loads.efforts.update(enumerate(modal_efforts, model.links[link].speed))
        for law in model.forces:
            law(instant, self)
        for efforts in (self.efforts, self.servos):
            for key, effort in efforts.items():
                efforts[key] = effort * instant.joint_holding(key)
                self.loads.push(instant.coordinate(key), efforts[key])

    def report(self, indices: tuple[int, ...], *values: Scalar) -> None:
        self._instant.reports.update(zip(indices, values, strict=True))

    def limit_step(self, longest: Scalar) -> None:
        self.longest_step = minimum(self.longest_step, longest)

    def note_pressure(self, load: Scalar) -> None:
        """Of a tyre, or a contact on facets, which are far rougher than the steps' errors."""
        self.pressure = self.pressure + load

    def add_wrench(self, pair: Pair, wrench: np.ndarray, reports: tuple[int, ...]) -> None:
        """On the pair's `b`, reacting on its `a`. The reports are those of `WRENCH_REPORTS`."""
        self.loads.add_between(pair, wrench)
        self.report(reports, *wrench)

    def add_effort(self, key: CoordinateKey, effort: Scalar) -> None:
        self.efforts[key] = self.efforts.get(key, 0.0) + effort

    def spring_effort(self, stretch: Gauge, stiffness: Scalar, damping: Scalar) -> Scalar:
        """Of a linear spring and damper, whose energy this counts."""
        self.potential += 0.5 * stiffness * stretch.value * stretch.value
        return -(stiffness * stretch.value + damping * stretch.rate)
