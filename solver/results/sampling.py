"""A mechanism at a number of times or poses. Each quantity is worked out when first wanted."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from ..dynamics.kinematics import TreeLink
from ..errors import TrunnionError, suggestion
from ..model.builder import ModelBuilder
from ..multibody.coordinates import CoordinateName
from ..spatial.values import GROUND, Vector
from . import readings
from .reactions import Balance

WORDS_AT_ONCE = 1 << 22


class States:
    """Of one group of connected bodies, a row for each time."""

    states: np.ndarray
    positions: np.ndarray  # the states, as far as the speeds at least
    ranks: np.ndarray  # of the closures
    accelerations: np.ndarray

    def __init__(self, builder: ModelBuilder, times: np.ndarray) -> None:
        self.builder, self.times = builder, times
        self._readings: dict[readings.Reading, np.ndarray] = {}

    def read(self, reading: readings.Reading) -> np.ndarray:
        if reading not in self._readings:
            is_posed = reading in (readings.poses, readings.separations)
            motion = (
                (self.positions,) if is_posed else (self.states, self.accelerations, self.times)
            )
            self._readings[reading] = readings.read(reading, self.builder, *motion)
        return self._readings[reading]

    def column(self, name: CoordinateName) -> int:
        return self._columns[self.builder.key(name)]

    def twist_turns(self, name: CoordinateName) -> np.ndarray | float:
        """The whole turns that a ball's twist has made, where the state does not count them."""
        return 0.0

    @cached_property
    def _columns(self) -> dict[tuple[int, str], int]:
        return {
            key: index for index, key in enumerate(readings.coordinate_keys(self.builder.model))
        }

    @cached_property
    def drive_efforts(self) -> np.ndarray:
        return self._balanced(Balance.drive_efforts)

    @cached_property
    def reactions(self) -> np.ndarray:
        return self._balanced(Balance.reactions)

    @cached_property
    def element_multipliers(self) -> np.ndarray:
        """A column for each of the model's `constraints`."""
        found = self._balanced(Balance.closure_multipliers)
        return found[:, found.shape[1] - len(self.builder.model.constraints) :]

    def _balanced(self, result: Callable[[Balance], np.ndarray]) -> np.ndarray:
        motion = (self.states, self.accelerations, self.times)
        places, results = [], []
        for rank in np.unique(self.ranks).tolist():
            alike = np.flatnonzero(self.ranks == rank)
            for group in groups_of_rows(self.builder, len(alike)):
                places.append(alike[group])
                results.append(
                    result(Balance(self.builder, rank, *(each[alike[group]] for each in motion)))
                )
        return np.concatenate(results)[np.argsort(np.concatenate(places))]


class GivenStates(States):
    def __init__(
        self,
        builder: ModelBuilder,
        rank: int,
        times: np.ndarray,
        states: np.ndarray,
        accelerations: np.ndarray,
    ) -> None:
        super().__init__(builder, times)
        self.states = self.positions = states
        self.ranks, self.accelerations = np.full(len(times), rank), accelerations


def groups_of_rows(builder: ModelBuilder, count: int) -> list[slice]:
    """So that a dense matrix for each row of a group fits in bounded memory."""
    group = max(1, WORDS_AT_ONCE // (6 * len(builder.joints)) ** 2)
    return [slice(start, start + group) for start in range(0, count, group)]


def displacement_of(pose: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """From a body's `readings.poses`, with time last, and its centre in the rest pose."""
    D = np.empty((4, 4, pose.shape[2]))  # with time last in memory, as keys are fitted
    D[:3, :3], D[3, :3], D[3, 3] = pose[:3], 0.0, 1.0
    D[:3, 3] = pose[3] - centre @ D[:3, :3]
    return D.transpose(2, 0, 1)


class Sample:
    """Results have a row for each time, in the world's axes. Points are given in the rest pose."""

    def __init__(
        self, times: np.ndarray, builders: Sequence[ModelBuilder], states: Callable[[int], States]
    ) -> None:
        self.times = times
        self._make_states = states
        self._states: dict[int, States] = {}
        self._bodies = {
            name: part for part, each in enumerate(builders) for name in each.body_index
        }
        self._joints = {
            name: part for part, each in enumerate(builders) for name in each.joint_index
        }
        self._builders = builders

    def displacement(self, body: str) -> np.ndarray:
        """The 4 x 4 matrix that takes the body from the rest pose to where it is."""
        return displacement_of(self._pose(body), self._centre(body))

    def position(self, body: str, point: Vector) -> np.ndarray:
        pose = self._pose(body)
        return np.asarray((point - self._centre(body)) @ pose[:3] + pose[3]).T

    def velocity(self, body: str, point: Vector) -> np.ndarray:
        w, v = np.swapaxes(self._body(body, readings.velocities), 0, 1)
        return np.asarray(v + np.cross(w, self._arm(body, point)))

    def acceleration(self, body: str, point: Vector) -> np.ndarray:
        alpha, a = np.swapaxes(self._body(body, readings.accelerations), 0, 1)
        w, arm = self.angular_velocity(body), self._arm(body, point)
        return np.asarray(a + np.cross(alpha, arm) + np.cross(w, np.cross(w, arm)))

    def angular_velocity(self, body: str) -> np.ndarray:
        return self._body(body, readings.velocities)[:, 0]

    def angular_acceleration(self, body: str) -> np.ndarray:
        return self._body(body, readings.accelerations)[:, 0]

    def coordinate(self, joint: str, coordinate: str | None = None) -> np.ndarray:
        """Angles accumulate. Without a coordinate's name, it is the joint's first."""
        states, name = self._coordinate(joint, coordinate)
        value = states.read(readings.coordinates)[:, states.column(name), 0]
        return value + 2.0 * np.pi * states.twist_turns(name) if name[1] == "twist" else value

    def speed(self, joint: str, coordinate: str | None = None) -> np.ndarray:
        states, name = self._coordinate(joint, coordinate)
        return states.read(readings.coordinates)[:, states.column(name), 1]

    def modal(self, body: str) -> np.ndarray:
        """A flexible body's modal coordinates, each the root mean square of its displacement."""
        states, link = self._modes(body)
        return states.states[:, link.position : link.position + link.speed_count]

    def modal_motion(self, body: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With their speeds and accelerations."""
        states, link = self._modes(body)
        own = slice(link.speed, link.speed + link.speed_count)
        speeds = states.states[:, states.builder.model.state.speeds :]
        return self.modal(body), speeds[:, own], states.accelerations[:, own]

    def effort(self, joint: str, coordinate: str | None = None) -> np.ndarray:
        """Of the coordinate's drive or, if it has none, of all else that acts on it."""
        states, name = self._coordinate(joint, coordinate)
        if name in states.builder.driven:
            return states.drive_efforts[:, states.builder.driven.index(name)]
        settings = states.builder.coordinates.get(name)
        return states.read(readings.own_efforts)[
            :, states.column(name), 0 if settings and settings.drive else 1
        ]

    def reaction(self, joint: str) -> np.ndarray:
        """The force on `b` and the torque about the joint: all that passes through it."""
        states = self.states(self._find(self._joints, "joint", joint))
        return states.reactions[:, states.builder.joint_index[joint]]

    def gap(self, joint: str) -> np.ndarray:
        """How far the joint has come apart (m)."""
        states = self.states(self._find(self._joints, "joint", joint))
        apart = states.read(readings.separations)[:, states.builder.joint_index[joint]]
        return np.asarray(np.linalg.norm(apart, axis=1))

    @cached_property
    def reported(self) -> dict[tuple[str, str], tuple[int, int]]:
        """Each element and quantity that `report` knows, and where to find it."""
        return {
            name: (part, index)
            for part, builder in enumerate(self._builders)
            for name, index in (
                dict.fromkeys(builder.elements.row_reports, -1) | builder.elements.reports
            ).items()
        }

    def report(self, element: str, quantity: str) -> np.ndarray:
        """A force element's own quantity, such as a spring's "force" or a tyre's "load"."""
        if (element, quantity) not in self.reported:
            known = [each for name, each in self.reported if name == element]
            raise TrunnionError(
                f"{element!r} has no {quantity!r}{suggestion(quantity, known)}", [element]
            )
        part, index = self.reported[element, quantity]
        builder = self._builders[part]
        if from_rows := builder.elements.row_reports.get((element, quantity)):
            rows, result = from_rows
            multipliers = self.states(part).element_multipliers[:, rows]
            return result(multipliers, partial(self.report, element))
        mechanism = builder.mechanism
        # These are read for every frame, and the contacts of a crash are slow to search.
        for items in (mechanism.tyres, (*mechanism.chains, *mechanism.ropes)):
            if element in (kin := {each.name for each in items}):
                own = tuple(at for (name, _), at in builder.elements.reports.items() if name in kin)
                return self.states(part).read(readings.SomeReports(own))[:, own.index(index)]
        return self.states(part).read(readings.reports)[:, index]

    def kinetic_energy(self) -> np.ndarray:
        return self._energies()[:, 0]

    def energy(self) -> np.ndarray:
        """Kinetic, and potential in gravity and springs."""
        return np.asarray(self._energies().sum(axis=1))

    def released(self) -> set[tuple[str, str]]:
        """The ("joints", name) and ("paths", body) that have let go by the first row."""
        return {
            name
            for part, builder in enumerate(self._builders)
            for name, discrete in builder.elements.releases.items()
            if self.states(part).states[0, builder.model.state.discretes + discrete]
        }

    def state(self, *column: str) -> float:
        """One number of the first row's state, by its name."""
        part = next(part for part, each in enumerate(self._builders) if column in each.columns)
        return float(self.states(part).states[0, self._builders[part].columns.index(column)])

    def states(self, part: int) -> States:
        if part not in self._states:
            self._states[part] = self._make_states(part)
        return self._states[part]

    def changed(self, change: Callable[[States], States]) -> "Sample":
        """With other states for each group of bodies."""
        return Sample(self.times, self._builders, lambda part: change(self.states(part)))

    def states_of(self, body: str) -> States:
        return self.states(self._find(self._bodies, "body", body))

    def _energies(self) -> np.ndarray:
        parts = range(len(self._builders))
        return np.asarray(sum(self.states(part).read(readings.energies) for part in parts))

    def _find(self, parts: dict[str, int], kind: str, name: str) -> int:
        if name not in parts:
            raise TrunnionError(f"There is no {kind} {name!r}{suggestion(name, parts)}")
        return parts[name]

    def _coordinate(self, joint: str, coordinate: str | None) -> tuple[States, CoordinateName]:
        states = self.states(self._find(self._joints, "joint", joint))
        return states, states.builder.name(joint, coordinate)

    def _modes(self, body: str) -> tuple[States, TreeLink]:
        states = self.states_of(body)
        if body not in states.builder.solids:
            raise TrunnionError(f"{body!r} is not a flexible solid", [body])
        return states, states.builder.links[states.builder.modal_links[body]]

    def _body(self, body: str, reading: readings.Reading) -> np.ndarray:
        if body == GROUND:
            still = np.eye(4, 3) if reading is readings.poses else np.zeros((2, 3))
            return np.tile(still, (len(self.times), 1, 1))
        states = self.states_of(body)
        return states.read(reading)[:, states.builder.body_index[body]]

    def _pose(self, body: str) -> np.ndarray:
        """With time last."""
        return self._body(body, readings.poses).transpose(1, 2, 0)

    def _centre(self, body: str) -> np.ndarray:
        if body == GROUND:
            return np.zeros(3)
        builder = self._builders[self._bodies[body]]
        return np.array(builder.mechanism.bodies[builder.body_index[body]].com)

    def _arm(self, body: str, point: Vector) -> np.ndarray:
        return np.asarray((point - self._centre(body)) @ self._pose(body)[:3]).T
