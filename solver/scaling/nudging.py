"""Moves many poses a little at once, until some measures of each have the values that are wanted.

It is Newton's method with each pose's first slopes, which are found once and serve for any values.
Where that does not lead straight to the one answer, it says so, and a `Poser` must find the way.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dynamics.instant import Instant
from ..dynamics.model import CoordinateKey
from ..results import readings
from ..results.sampling import GivenStates, Sample, States, displacement_of
from ..spatial.poses import Array, Mask

Rows = np.ndarray | slice
# Columns in metres and radians, from some bodies' displacements in these rows.
Measures = Callable[[Mapping[str, Array], Rows], list[Array]]

TOLERANCE = 1e-6
PROBE = 1e-6  # the step that slopes are measured over
WEAKEST = 1e-3  # leverage: with less, the measures do not decide the pose
LONGEST_STEP = 1.0  # radians, or sizes of the mechanism
MOST_ROUNDS = 30
MOST_SPEEDS = 100  # the slopes of more would take too much memory


@dataclass(frozen=True)
class _Reading:
    """Some bodies' poses, some coordinates and the loops' gaps. Nothing else is worked out."""

    bodies: tuple[int, ...]
    coordinates: tuple[CoordinateKey, ...]

    def __call__(self, instant: Instant) -> Any:
        poses = np.array(readings.poses(instant), dtype=object)[list(self.bodies)]
        held = (instant.coordinate(key).value for key in self.coordinates)
        return [*poses.ravel(), *held, *readings.closure_gaps(instant)]


class Nudger:
    """Of one group of connected bodies. Use it only once `survey` has run to its end.

    The measures are of `bodies`. The `held` joints and the loops' gaps stay as they are.
    """

    def __init__(
        self, start: States, measures: Measures, bodies: list[str], held: list[str]
    ) -> None:
        builder = start.builder
        self._start, self._measures, self._bodies = start, measures, bodies
        keys = (builder.key(builder.name(joint, None)) for joint in held)
        self._reading = _Reading(tuple(builder.body_index[each] for each in bodies), tuple(keys))
        self._inverse: np.ndarray | None = None

    def survey(self) -> Generator[None, None, "Nudger"]:
        builder, states = self._start.builder, self._start.states
        self._values = self._measured(states, slice(None))
        count = builder.model.state.speed_count
        if count > min(self._values.shape[1], MOST_SPEEDS):
            return self
        columns = []
        for probe in PROBE * np.eye(count):
            moved = readings.shift(builder, states, np.tile(probe, (len(states), 1)))
            columns.append((self._measured(moved, slice(None)) - self._values) / PROBE)
            yield
        inverses, is_decided = [], []
        for slopes in np.array_split(np.stack(columns, axis=1), 1 + len(states) * count // 4000):
            gram = slopes @ slopes.swapaxes(1, 2) + 1e-4 * WEAKEST**2 * np.eye(count)
            spread = np.linalg.inv(gram)
            is_decided.append(np.einsum("nii->n", spread) < WEAKEST**-2)
            inverses.append((spread @ slopes).astype(np.float32))
            yield
        self._is_decided = np.concatenate(is_decided)
        self._inverse = np.concatenate(inverses) if self._is_decided.any() else None
        return self

    def reach(self, wanted: list[Array]) -> Generator[None, None, tuple[Sample, Mask]]:
        """The poses with these measures, and which of them have got there."""
        builder, states = self._start.builder, self._start.states.copy()
        is_there = np.zeros(len(states), dtype=bool)
        if self._inverse is None:
            return self._sample(states), is_there
        goals = np.column_stack([*wanted, self._values[:, len(wanted) :]])
        rows = np.flatnonzero(self._is_decided)
        misses, longest = (goals - self._values)[rows], np.full(len(rows), LONGEST_STEP)
        for _ in range(MOST_ROUNDS):
            steps = _times(self._inverse, rows, misses)
            lengths = np.abs(steps).max(axis=1)
            is_near = np.maximum(np.abs(misses).max(axis=1), lengths) < TOLERANCE
            is_there[rows[is_near]] = True
            goes_on = ~is_near & (lengths < longest)
            rows, longest = rows[goes_on], lengths[goes_on]
            if not len(rows):
                break
            states[rows] = moved = readings.shift(builder, states[rows], steps[goes_on])
            misses = goals[rows] - self._measured(moved, rows)
            yield
        return self._sample(states), is_there

    def _measured(self, states: Array, rows: Rows) -> Array:
        builder, count = self._start.builder, 12 * len(self._bodies)
        found = readings.read(self._reading, builder, states).T
        centres = (np.array(builder.mechanism.bodies[each].com) for each in self._reading.bodies)
        moved = map(displacement_of, found[:count].reshape(len(self._bodies), 4, 3, -1), centres)
        measured = self._measures(dict(zip(self._bodies, moved, strict=True)), rows)
        return np.array([*measured, *found[count:]]).T

    def _sample(self, states: Array) -> Sample:
        builder, times = self._start.builder, self._start.times
        still = np.zeros((len(states), builder.model.state.speed_count))
        return Sample(times, [builder], lambda _: GivenStates(builder, 0, times, states, still))


def _times(matrices: np.ndarray, rows: np.ndarray, vectors: Array) -> Array:
    """Some of the matrices, each times its vector. Picking many takes longer than using all."""
    if 3 * len(rows) < len(matrices):
        return np.asarray(matrices[rows] @ vectors.astype(np.float32)[..., None], float)[..., 0]
    every = np.zeros((len(matrices), vectors.shape[1], 1), np.float32)
    every[rows, :, 0] = vectors
    return np.asarray((matrices @ every)[rows, :, 0], float)
