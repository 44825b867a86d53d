"""What can be read off states, for many of them at once. Each is traced when first wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compiler.backends import choose_backend
from ..compiler.batch import BatchFunction
from ..compiler.caching import cached
from ..dynamics.constraints import closure_equations, drive_equations, joint_gaps
from ..dynamics.forces import Forces
from ..dynamics.gauges import Gauge, Pair
from ..dynamics.instant import Instant
from ..dynamics.joints import CLOSURES
from ..dynamics.kinematics import GROUND_FRAME, shifted
from ..dynamics.loads import Loads, jacobian_row, shift_wrench
from ..dynamics.model import CoordinateKey, MultibodyModel, speed_units
from ..model.builder import ModelBuilder
from ..multibody.coordinates import COORDINATES

Reading = Callable[[Instant], Any]


def read(
    reading: Reading,
    builder: ModelBuilder,
    states: np.ndarray,
    accelerations: np.ndarray | None = None,
    times: np.ndarray | None = None,
) -> np.ndarray:
    """A row for each state. Without accelerations only the pose counts, as if at rest.

    The states may then stop short of the speeds, as they may for `shift`.
    """
    layout, posed, timed = builder.model.state, accelerations is None, times is not None

    def function(model: MultibodyModel, state: np.ndarray, *more: np.ndarray) -> Any:
        clock = np.array([*more[-1], 1.0] if timed else [0.0, 0.0, 1.0])
        if posed:
            return reading(Instant(model, clock, _at_rest(model, state)))
        return reading(Instant(model, clock, state, more[0]))

    vectors = [states[:, : layout.speeds]] if accelerations is None else [states, accelerations]
    if times is not None:
        # The last instant belongs to the piece of a table that leads up to it.
        inside = np.minimum(times, builder.mechanism.duration * (1.0 - 1e-12))
        vectors.append(np.column_stack([times, inside]))
    return _run(function, (reading, posed, timed), builder, vectors)


def shift(builder: ModelBuilder, states: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The states, with their poses moved by shifts in the speeds' own units."""

    def function(model: MultibodyModel, state: np.ndarray, amounts: np.ndarray) -> Any:
        instant = Instant(model, np.zeros(3), _at_rest(model, state))
        return shifted(model.links, instant.moving, instant.positions, amounts * speed_units(model))

    positions = _run(function, "shift", builder, [states[:, : builder.model.state.speeds], shifts])
    return np.hstack([positions, states[:, positions.shape[1] :]])


def _at_rest(model: MultibodyModel, positions: np.ndarray) -> np.ndarray:
    return np.concatenate([positions, np.zeros(model.state.speed_count)])


def _run(function: Any, key: Any, builder: ModelBuilder, vectors: list[np.ndarray]) -> np.ndarray:
    widths = [vector.shape[1] for vector in vectors]
    backend = choose_backend(builder.backend)
    batch = cached(
        (key, builder.inputs.structure, backend),
        lambda name: BatchFunction(function, builder.model, builder.inputs, widths, backend, name),
    )
    return batch(builder.inputs, *vectors)


def coordinate_keys(model: MultibodyModel) -> list[CoordinateKey]:
    return [
        (index, name)
        for index, joint in enumerate(model.joints)
        for name in COORDINATES[joint.type]
    ]


def poses(instant: Instant) -> Any:
    """For each body: the three rows of its rotation since the rest pose, and its centre."""
    return [[*frame.R, frame.p] for frame in map(instant.frame, instant.model.bodies)]


def velocities(instant: Instant) -> Any:
    """For each body: angular, and of its centre."""
    return [[frame.w, frame.v] for frame in map(instant.frame, instant.model.bodies)]


def accelerations(instant: Instant) -> Any:
    return [[frame.alpha, frame.a] for frame in map(instant.frame, instant.model.bodies)]


def coordinates(instant: Instant) -> Any:
    """For each of `coordinate_keys`: the value, the speed and the acceleration."""
    gauges = map(instant.coordinate, coordinate_keys(instant.model))
    return np.array([[each.value, each.rate, each.acceleration] for each in gauges]).reshape(-1, 3)


def separations(instant: Instant) -> Any:
    """For each joint: how far it is apart along each of three axes, where it should not be."""
    table = np.full((len(instant.model.joints), 3), 0.0, dtype=object)
    for index, joint in enumerate(instant.model.joints):
        if not joint.outboard:
            count = 1 if joint.type == "distance" else len(CLOSURES[joint.type][0])
            for axis, gauge in enumerate(joint_gaps(instant, index)[:count]):
                table[index, axis] = gauge.value / joint.per_metre
    return table


def energies(instant: Instant) -> Any:
    return [instant.kinetic_energy(), Forces(instant).potential]


def drive_positions(instant: Instant) -> Any:
    return [drive.travel(instant).value + drive.start for drive in instant.model.drives]


def variables(instant: Instant) -> Any:
    Forces(instant)
    return [instant.variable(index).value for index in range(len(instant.model.variables))]


def reports(instant: Instant) -> Any:
    Forces(instant)
    return [instant.reports[index] for index in range(len(instant.reports))]


@dataclass(frozen=True)
class SomeReports:
    """What only the others need is never worked out."""

    indices: tuple[int, ...]

    def __call__(self, instant: Instant) -> Any:
        every = reports(instant)
        return [every[index] for index in self.indices]


def kinetic_energy(instant: Instant) -> Any:
    return instant.kinetic_energy()


def closure_gaps(instant: Instant) -> Any:
    return [gauge.value for _, gauge in closure_equations(instant)]


def closure_jacobian(instant: Instant) -> Any:
    return _jacobian(instant, [gauge for _, gauge in closure_equations(instant)])


def drive_jacobian(instant: Instant) -> Any:
    return _jacobian(instant, [gauge for _, gauge in drive_equations(instant)])


def coordinate_jacobian(instant: Instant) -> Any:
    return _jacobian(instant, [instant.coordinate(key) for key in coordinate_keys(instant.model)])


def body_jacobian(instant: Instant) -> Any:
    """Six rows for each body: its turn, and the shift of its centre over the size."""
    gauges = []
    for site in instant.model.bodies:
        pair = Pair(GROUND_FRAME, instant.frame(site))
        scales = np.diag([1.0] * 3 + [instant.model.per_size] * 3)
        gauges += [Gauge(0.0, gradient={pair: row}) for row in scales]
    return _jacobian(instant, gauges)


def _jacobian(instant: Instant, gauges: list[Gauge]) -> np.ndarray:
    """By speeds in their own units."""
    units = speed_units(instant.model)
    matrix = np.full((len(gauges), len(units)), 0.0, dtype=object)
    for index, gauge in enumerate(gauges):
        for speed, each in jacobian_row(gauge, instant.model.links, instant.moving).items():
            matrix[index, speed] = each * units[speed]
    return matrix


def unbalanced(instant: Instant) -> Any:
    """The generalised forces that the constraints must supply, by speeds in their own units."""
    forces = Forces(instant).loads.generalised()
    return [-forces[speed] * unit for speed, unit in enumerate(speed_units(instant.model))]


def own_efforts(instant: Instant) -> Any:
    """For each of `coordinate_keys`: the effort of its servo, and that of its other elements."""
    forces = Forces(instant)
    keys = coordinate_keys(instant.model)
    efforts = [[forces.servos.get(key, 0.0), forces.efforts.get(key, 0.0)] for key in keys]
    return np.array(efforts).reshape(-1, 2)


def free_reactions(instant: Instant) -> Any:
    """Each joint's wrench on `b` if no row carried any load."""
    forces = Forces(instant)
    pushes = [
        (joint, instant.coordinate((joint, name)), effort)
        for efforts in (forces.efforts, forces.servos)
        for (joint, name), effort in efforts.items()
    ]
    return _reactions(instant, forces.loads, pushes)


def row_reactions(instant: Instant) -> Any:
    """For one unit of each closure's and then each drive's multiplier: each joint's wrench."""
    tables = []
    for _, gauge in closure_equations(instant) + drive_equations(instant):
        loads = instant.no_loads()
        loads.push(gauge, 1.0)
        joints = range(len(instant.model.joints))
        tables.append(_reactions(instant, loads, [(joint, gauge, 1.0) for joint in joints]))
    return np.array(tables).reshape(-1, len(instant.model.joints), 6)


def _reactions(instant: Instant, loads: Loads, pushes: list[tuple[int, Gauge, Any]]) -> np.ndarray:
    """Torque about the joint's point on `b`, then force: all that passes through the joint."""
    table = np.full((len(instant.model.joints), 6), 0.0, dtype=object)
    for index, gauge, effort in pushes:
        table[index] += gauge.gradient.get(instant.pair(index), 0.0) * effort
    carried = loads.carried()
    for index, joint in enumerate(instant.model.joints):
        link = (joint.b if joint.outboard > 0 else joint.a).link
        if joint.outboard and link in carried:
            arm = instant.moving[link].frame.p - instant.pair(index).b.p
            table[index] -= shift_wrench(carried[link], arm) * joint.outboard
    return table
