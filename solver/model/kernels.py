"""What each of the kernels that `runtime.work.Work` lists writes, traced from the physics."""

from typing import Any

import numpy as np

from ..compiler.scalars import Scalar, is_zero, sqrt
from ..dynamics.carriers import carriers_of, least_change
from ..dynamics.constraints import (
    EquationOwner,
    closure_equations,
    drive_equations,
    target_equations,
)
from ..dynamics.forces import Forces
from ..dynamics.instant import Instant
from ..dynamics.kinematics import position_rates, shifted
from ..dynamics.loads import jacobian_row
from ..dynamics.model import speed_gives, speed_units
from ..dynamics.multipliers import Sparse, dot, factorised, unrolled_size

FOLLOWS = {
    "forces": None,
    "weigh_rows": "forces",
    "accelerate": "forces",
    "weigh": "forces",
    "energise": "forces",
    "constraints": None,
    "displace": "constraints",
    "project": "constraints",
    "balance": None,
}


class Kernels:
    """`read` holds the arrays that kernels load. `outputs` go by kernel and array.

    Each is a list, or a dict by column. For a matrix there is one of those for each row.
    """

    def __init__(self, instant: Instant, read: dict[str, np.ndarray]) -> None:
        self._instant, self._read = instant, read
        self.outputs: dict[str, dict[str, Any]] = {}
        self.is_unrolled, self.solve_size = False, 0
        self.owners: list[EquationOwner] = []
        self.jacobian: list[Sparse] = []
        self.places: list[int] = []  # of the rows, among all the equations that were offered
        self._gauges: list[Any] = []
        self._offered = 0
        self.closures = self._add_equations(closure_equations(instant, simplified=True))
        self.drives_end = self._add_equations(drive_equations(instant))
        self._add_equations(target_equations(instant, read["goal"]), even_idle=True)
        self.on_loop = np.zeros(len(instant.speeds))
        self.tied = np.zeros(len(instant.speeds))
        for owner, row in zip(self.owners, self.jacobian, strict=True):
            if owner.kind in ("joints", "paths"):
                self.tied[list(row)] = 1.0
            if owner.kind == "joints":
                self.on_loop[list(row)] = 1.0
        for link in instant.model.links:
            if link.modal:  # a walk along the loops does not bend the parts
                own = slice(link.speed, link.speed + link.speed_count)
                self.on_loop[own] = self.tied[own] = 0.0

    def _add_equations(self, rows: list[tuple[EquationOwner, Any]], even_idle: bool = False) -> int:
        """The structure alone meets an idle row, such as one out of a flat loop's plane."""
        instant = self._instant
        units = speed_units(instant.model)
        for place, (owner, gauge) in enumerate(rows, self._offered):
            row = _scaled(jacobian_row(gauge, instant.model.links, instant.moving), units)
            if row or even_idle or not is_zero(gauge.value):
                self.owners.append(owner)
                self.jacobian.append(row)
                self.places.append(place)
                self._gauges.append(gauge)
        self._offered += len(rows)
        return len(self.owners)

    def add_constraints(self) -> None:
        instant = self._instant
        self.outputs["constraints"] = {
            "jacobian": self.jacobian,
            "position_residual": [-gauge.value for gauge in self._gauges],
            "velocity_residual": [-gauge.rate for gauge in self._gauges],
            "turns": [gauge.value for gauge in instant.turn_gauges()],
        }
        shift = self._read["shift"] * speed_units(instant.model)
        moved = shifted(instant.model.links, instant.moving, instant.positions, shift)
        self.outputs["displace"] = {"moved": moved}

    def add_dynamics(self, most_unrolled: int) -> None:
        """The solves are unrolled if that takes no more operations than the most."""
        instant = self._instant
        forces, articulated = Forces(instant), instant.articulated
        rates = position_rates(
            instant.model.links, instant.moving, instant.positions, instant.speeds
        )
        rates += [gauge.rate for gauge in instant.turn_gauges()] + forces.auxiliary_rates
        self.outputs["forces"] = {
            "rate": dict(enumerate(rates)),
            "next_discretes": forces.next_discretes,
            "guards": forces.guards,
            "longest_step": [forces.longest_step],
            "pressure": [forces.pressure],
        }
        gathered = articulated.gather(forces.loads)
        free = _scaled(gathered, articulated.mobilities)
        if not self.drives_end:
            self.outputs["forces"]["rate"] |= self._accelerations(free)
            return
        rows = []
        for gauge in self._gauges[: self.drives_end]:
            loads = instant.no_loads()
            loads.push(gauge, 1.0)
            rows.append(_scaled(articulated.gather(loads), [1.0] * len(instant.speeds)))
        bias = [-gauge.acceleration for gauge in self._gauges[: self.drives_end]]
        self._add_weighing(gathered, rows, bias)
        self.solve_size = unrolled_size(rows)
        if self.solve_size <= most_unrolled:
            self._add_solves(free, rows, bias)

    def _add_weighing(self, gathered: Sparse, rows: list[Sparse], bias: list[Scalar]) -> None:
        """For a routine to solve with."""
        instant, articulated = self._instant, self._instant.articulated
        roots = [sqrt(articulated.mobilities[speed]) for speed in range(len(instant.speeds))]
        self.outputs["weigh_rows"] = {
            "weighted": [gathered[speed] * root for speed, root in enumerate(roots)],
            "weighted_rows": [_scaled(row, roots) for row in rows],
            "acceleration_bias": bias,
        }
        weighted = dict(enumerate(self._read["weighted"] * roots))
        self.outputs["accelerate"] = {"rate": self._accelerations(weighted)}
        if self.on_loop.any():
            loads = instant.no_loads()
            loads.efforts = dict(enumerate(self._read["load"]))
            self.outputs["weigh"] = {"weighed": _scaled(articulated.gather(loads), roots)}
            self.outputs["energise"] = {"energy": [instant.kinetic_energy()]}

    def _add_solves(self, free: Sparse, rows: list[Sparse], bias: list[Scalar]) -> None:
        self.is_unrolled = True
        speeds, enforced = range(len(self._instant.speeds)), self._read["enforced"].tolist()
        misses = [wanted - dot(row, free) for wanted, row in zip(bias, rows, strict=True)]
        jacobian, geometry = self.jacobian[: self.drives_end], self.outputs["constraints"]
        mobilities = self._instant.articulated.mobilities
        change = least_change(rows, mobilities, enforced, misses, carriers_of(rows, jacobian))
        held = {speed: free.get(speed, 0.0) + change.get(speed, 0.0) for speed in speeds}
        self.outputs["forces"]["rate"] |= self._accelerations(held)

        weights = (speed_gives(self._instant.model) ** 2).tolist()
        factors = factorised(jacobian, weights, enforced)
        self.outputs["project"] = {"squared_pivots": factors.pivots}
        for name, misses in (
            ("shift", geometry["position_residual"]),
            ("velocity_correction", geometry["velocity_residual"]),
        ):
            change = factors.least_change(misses[: self.drives_end])
            self.outputs["project"][name] = [change.get(speed, 0.0) for speed in speeds]

    def _accelerations(self, values: Sparse) -> Sparse:
        """By their places in the state."""
        instant = self._instant
        spread = instant.articulated.spread(
            [values.get(n, 0.0) for n in range(len(instant.speeds))]
        )
        return dict(enumerate(spread, instant.model.state.speeds))


def _scaled(row: Sparse, factors: Any) -> Sparse:
    return {speed: each * factors[speed] for speed, each in row.items() if not is_zero(each)}
