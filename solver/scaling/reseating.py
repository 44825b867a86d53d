"""Moves a mechanism so that its joints hold while its solids are given other shapes.

Of the ways to do that, it takes the one that turns the bodies least. All poses go at once.
"""

from collections.abc import Collection, Mapping

import numpy as np

from ..compiler.background import pause
from ..dynamics.model import speed_units
from ..results import readings
from ..results.sampling import GivenStates, States, groups_of_rows
from ..spatial.poses import Array

# Weights on the squares of: a turn, a shift over the size, and any move of what should stay.
TURN, SHIFT, HELD = 1.0, 1e-3, 1e6
FREE = 1e-4  # the square of a pivot below which the joints have no say
STRIDE = 0.4  # radians, or sizes
MOST_STEPS, CLOSED = 16, 1e-9


def reseated(
    start: States, shapes: Mapping[str, Array], movers: Collection[str], held: Collection[str]
) -> States:
    """`shapes` are modal coordinates by body. Bodies that neither move nor are held just ride."""
    builder, states = start.builder, start.states.copy()
    weights = np.zeros((len(builder.body_index), 6))
    for name, index in builder.body_index.items():
        weights[index] = np.repeat([TURN, SHIFT], 3) * (name in movers) + HELD * (name in held)
    for rows in groups_of_rows(builder, len(states)):
        metric = _metric(start, rows, weights.ravel())
        for body, q in shapes.items():
            first = builder.links[builder.modal_links[body]].position
            states[rows, first : first + q.shape[1]] = q[rows]
        states[rows] = _closed(start, states[rows], metric)
    return GivenStates(builder, 0, start.times, states, start.accelerations)


def _joint_speeds(start: States) -> np.ndarray:
    return np.flatnonzero([column[0] == "joints" for column in start.builder.speeds])


def _metric(start: States, rows: slice, weights: Array) -> Array:
    builder, states, own = start.builder, start.states[rows], _joint_speeds(start)
    moves = readings.read(readings.body_jacobian, builder, states)[..., own]
    driven = readings.read(readings.drive_jacobian, builder, states, None, start.times[rows])
    driven = driven[..., own]
    metric = moves.swapaxes(1, 2) @ (moves * weights[:, None])
    return metric + HELD * driven.swapaxes(1, 2) @ driven + 0.1 * SHIFT * np.eye(len(own))


def _closed(start: States, states: Array, metric: Array) -> Array:
    builder, own = start.builder, _joint_speeds(start)
    travelled = np.zeros((len(states), len(own), 1))
    shifts = np.zeros((len(states), len(speed_units(builder.model))))
    for _ in range(MOST_STEPS):
        pause()
        gaps = readings.read(readings.closure_gaps, builder, states)[..., None]
        if np.linalg.norm(gaps, axis=1).max(initial=0.0) < CLOSED * np.sqrt(FREE):
            break  # as the step would say, which takes far longer to find
        J = readings.read(readings.closure_jacobian, builder, states)[..., own]
        squares, ways = np.linalg.eigh(J.swapaxes(1, 2) @ J)
        is_free = squares <= FREE
        inverses = np.where(is_free, 0.0, 1.0 / np.maximum(squares, FREE))[..., None]
        step = -ways @ (inverses * ((J @ ways).swapaxes(1, 2) @ gaps))
        if np.abs(step).max(initial=0.0) < CLOSED:
            break
        free = ways * is_free[:, None]
        along = free.swapaxes(1, 2) @ metric
        reduced = along @ free + ~is_free[:, None] * np.eye(len(own))
        step -= free @ np.linalg.solve(reduced, along @ (travelled + step))
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / STRIDE, 1.0)
        travelled += step
        shifts[:, own] = step[..., 0]
        states = readings.shift(builder, states, shifts)
    return states
