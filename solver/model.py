"""A plan's structure, compiled: the kernels that the routines call, and the memory they share."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from math import prod
from typing import Any, TypeVar

import numpy as np

from .compiler.backends import Program
from .compiler.inputs import Inputs, traced
from .compiler.routines import Layout
from .compiler.scalars import Scalar, is_zero, sqrt
from .compiler.tape import Kernel, Tape
from .dynamics.forces import Forces
from .dynamics.instant import Instant
from .dynamics.kinematics import position_rates, shifted
from .dynamics.loads import jacobian_row
from .dynamics.plan import TARGET_WIDTHS, Plan, speed_units
from .dynamics.rows import Owner, Rows, closure_rows, drive_rows, target_rows
from .errors import TrunnionError
from .limits import MAX_IMPLICIT_STATES, MAX_ROWS, MAX_WORK_BYTES
from .planning import Blueprint
from .runtime import ENTRIES
from .runtime.work import Work, shapes

Built = TypeVar("Built")
_CACHE_SIZE = 64
_cache: OrderedDict[Hashable, Any] = OrderedDict()


def cached(key: Hashable, build: Callable[[], Built]) -> Built:
    """Compiled code, kept by structure. The least recently used goes first."""
    built = _cache[key] = _cache.pop(key) if key in _cache else build()
    if len(_cache) > _CACHE_SIZE:
        _cache.popitem(last=False)
    return built


def forget_compiled() -> None:
    _cache.clear()


def model_of(blueprint: Blueprint, backend: str, dynamic: bool = True) -> "Model":
    key = (blueprint.inputs.structure, backend, dynamic)
    return cached(key, lambda: Model(blueprint, backend, dynamic))


class Model:
    """Without `dynamic` it can only be posed. It holds no numbers, and never changes."""

    def __init__(self, blueprint: Blueprint, backend: str, dynamic: bool) -> None:
        plan, layout = blueprint.plan, blueprint.plan.state
        # The kernels' inputs come first in memory, so their addresses do not wait for the rest.
        speeds = layout.speed_count
        goals = sum(TARGET_WIDTHS[target.kind] for target in plan.targets)
        inputs: dict[str, tuple[int, ...]] = {
            "clock": (3,),
            "point": (layout.size,),
            "goal": (goals,),
        }
        inputs |= {"shift": (speeds,), "weighted": (speeds,), "load": (speeds,)}
        inputs |= {"numbers": (len(blueprint.inputs.numbers),)}
        early = Layout(Work, ENTRIES, inputs)
        tape = Tape()
        read = {name: tape.loads(early.address(name), *inputs[name]) for name in list(inputs)[:-1]}
        instant = Instant(
            traced(plan, tape, early.address("numbers")), read["clock"], read["point"]
        )

        closures = [row for row in closure_rows(instant) if not _idle(instant, row)]
        drives = [row for row in drive_rows(instant) if not _idle(instant, row)]
        rows = closures + drives + target_rows(instant, read["goal"])
        self.owners = [owner for owner, _ in rows]
        self.closures, self.drives_end = len(closures), len(closures) + len(drives)
        if self.drives_end > MAX_ROWS:
            raise TrunnionError(
                f"The loops, couplers and drives around {blueprint.mechanism.bodies[0].name!r} make"
                f" {self.drives_end:,} equations; the limit is {MAX_ROWS:,}"
            )
        jacobian = [jacobian_row(gauge, instant.plan.links, instant.moving) for _, gauge in rows]
        self.on_loop = np.zeros(speeds)
        for owner, row in zip(self.owners, jacobian, strict=True):
            if owner.kind == "joints":
                self.on_loop[[speed for speed, each in row.items() if not is_zero(each)]] = 1.0

        outputs = _constraint_outputs(instant, rows, jacobian, read["shift"]) if rows else {}
        if dynamic:
            outputs |= _dynamic_outputs(
                instant, rows[: self.drives_end], read, bool(self.on_loop.any())
            )
        implicit = dynamic and layout.size <= MAX_IMPLICIT_STATES
        sizes = (self.closures, self.drives_end, len(rows), len(blueprint.elements.guards))
        self._layout = Layout(Work, ENTRIES, inputs | shapes(layout, *sizes, implicit))
        if 8 * self._layout.end > MAX_WORK_BYTES:
            raise TrunnionError(
                f"The limits, friction and loops around {blueprint.mechanism.bodies[0].name!r} are"
                f" too many: solving them would take more than {MAX_WORK_BYTES >> 30} GB"
            )
        self._spans = _spans(outputs, *self._layout.arrays["jacobian"][1])
        kernels = {
            name: Kernel(self._stores(outputs.get(name, {})), after)
            for name, after in _FOLLOWS.items()
        }
        self._program = Program(backend, self._layout, tape, kernels)
        self.operations = self._program.operations

    def _stores(self, arrays: dict[str, Any]) -> dict[int, Scalar]:
        stores = {}
        for name, values in arrays.items():
            address, shape = self._layout.arrays[name]
            rows = values if len(shape) == 2 else [values]
            for index, row in enumerate(rows):
                start = address + index * prod(shape[1:])
                entries = row.items() if isinstance(row, dict) else enumerate(row)
                stores.update({start + column: value for column, value in entries})
        return stores

    def start(self, blueprint: Blueprint) -> Work:
        """A workspace in the rest pose."""
        plan, layout = blueprint.plan, blueprint.plan.state
        work: Work = self._program.start(blueprint.inputs)  # type: ignore[assignment]
        work.first_turn, work.first_latch = layout.turns, layout.latches
        work.first_speed = layout.speeds
        work.closures, work.drives_end = self.closures, self.drives_end
        work.targets_end = len(self.owners)
        work.spans[:] = self._spans
        firsts: dict[Owner, int] = {}
        work.owners[:] = [firsts.setdefault(each, row) for row, each in enumerate(self.owners)]
        work.units[:] = speed_units(plan)
        work.on_loop[:] = self.on_loop
        work.clearance = blueprint.mechanism.clearance
        work.margin = work.clock[2] = 1.0
        work.point[[link.position for link in plan.links if link.kind == "ball"]] = 1.0
        return work

    def load(self, work: Work, inputs: Inputs) -> None:
        self._program.load(work, inputs)


_FOLLOWS = {
    "forces": None,
    "accelerate": "forces",
    "weigh": "forces",
    "energise": "forces",
    "constraints": None,
    "displace": "constraints",
}
Outputs = dict[str, dict[str, Any]]  # by kernel and array: a list, or a dict by column


def _idle(instant: Instant, row: tuple[Owner, Any]) -> bool:
    """Whether the structure alone meets it, as it does a row out of a flat loop's plane."""
    if not is_zero(row[1].value):
        return False
    return all(map(is_zero, jacobian_row(row[1], instant.plan.links, instant.moving).values()))


def _constraint_outputs(
    instant: Instant, rows: Rows, jacobian: list[dict[int, Scalar]], shift: np.ndarray
) -> Outputs:
    plan: Plan = instant.plan
    units = speed_units(plan)
    return {
        "constraints": {
            "jacobian": [_sparse(row, units) for row in jacobian],
            "shortfall": [-gauge.value for _, gauge in rows],
            "slip": [-gauge.rate for _, gauge in rows],
            "turns": [gauge.value for gauge in instant.turn_gauges()],
        },
        "displace": {
            "moved": shifted(plan.links, instant.moving, instant.positions, shift * units)
        },
    }


def _dynamic_outputs(instant: Instant, rows: Rows, read: dict[str, Any], loops: bool) -> Outputs:
    plan, layout = instant.plan, instant.plan.state
    forces, articulated = Forces(instant), instant.articulated
    speeds = range(layout.speed_count)
    rates = position_rates(plan.links, instant.moving, instant.positions, instant.speeds)
    rates += [gauge.rate for gauge in instant.turn_gauges()] + forces.memory_rates
    first: dict[str, Any] = {
        "rate": dict(enumerate(rates)),
        "latched": forces.latches,
        "guards": forces.guards,
        "longest_step": [forces.longest_step],
    }
    gathered = articulated.gather(forces.loads)
    if not rows:
        scaled = [gathered[speed] * articulated.mobilities[speed] for speed in speeds]
        first["rate"].update(enumerate(articulated.spread(scaled), layout.speeds))
        return {"forces": first}

    roots = [sqrt(articulated.mobilities[speed]) for speed in speeds]
    first["weighted"] = [gathered[speed] * roots[speed] for speed in speeds]
    first["demand"] = [-gauge.acceleration for _, gauge in rows]
    first["weighted_rows"] = []
    for _, gauge in rows:
        loads = instant.no_loads()
        loads.push(gauge, 1.0)
        first["weighted_rows"].append(_sparse(articulated.gather(loads), roots))
    accelerations = articulated.spread(list(read["weighted"] * roots))
    outputs: Outputs = {
        "forces": first,
        "accelerate": {"rate": dict(enumerate(accelerations, layout.speeds))},
    }
    if loops:
        loads = instant.no_loads()
        loads.efforts = dict(enumerate(read["load"]))
        outputs["weigh"] = {"weighed": _sparse(articulated.gather(loads), roots)}
        outputs["energise"] = {"energy": [instant.kinetic_energy()]}
    return outputs


def _sparse(row: dict[int, Scalar], factors: Any) -> dict[int, Scalar]:
    return {speed: each * factors[speed] for speed, each in row.items() if not is_zero(each)}


def _spans(outputs: Outputs, count: int, width: int) -> np.ndarray:
    """The first column of each row that can be other than zero, and the one past its last."""
    spans = np.tile([0, width], (count, 1))
    weighted = outputs.get("forces", {}).get("weighted_rows", [])
    for index, row in enumerate(outputs.get("constraints", {}).get("jacobian", [])):
        columns = [*row, *(weighted[index] if index < len(weighted) else ())]
        spans[index] = (min(columns), max(columns) + 1) if columns else (0, 0)
    return spans
