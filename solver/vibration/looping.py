"""A mode as a Motion that can be stored and keyed like any other: enlarged, slowed and seamless."""

from dataclasses import replace

import numpy as np

from ..results import readings
from ..results.motion import Motion, Polynomials, Trajectory
from ..runtime.work import DENSE_TERMS
from .linear import Linear
from .modes import Mode, Vibration

ABOUT = "A mode of vibration, enlarged"
POSES = 24  # in a cycle
STRIDES = 4  # in which each is reached, so that loops stay on their branch


def is_loop(motion: Motion) -> bool:
    return motion.mechanism.about == ABOUT


def loop_of(vibration: Vibration, mode: Mode | None, amplitude: float, period: float) -> Motion:
    """All but the mode's own group stands still. `amplitude` is a share of that group's size."""
    duration = vibration.mechanism.duration
    tracks = []
    for linear in vibration.groups:
        is_own = mode is not None and mode.linear is linear
        cycle = _cycle(linear, mode.shape * amplitude) if mode and is_own else linear.state[None]
        tracks.append(
            _repeated(linear, cycle, period if is_own else 2.0 * duration + 1.0, duration)
        )
    return Motion(replace(vibration.mechanism, about=ABOUT), tuple(tracks))


def _cycle(linear: Linear, shape: np.ndarray) -> np.ndarray:
    """States through one cycle. They are made smaller if the loops cannot close so far out."""
    shifts = (
        np.outer(np.exp(2j * np.pi * np.arange(POSES) / POSES), shape).imag * linear.builder.size
    )
    linkage, states = linear.linkage, np.tile(linear.state, (POSES, 1))
    work = linkage.work
    for _ in range(STRIDES):
        before, states = states, readings.shift(linear.builder, states, shifts / STRIDES)
        for state in states if linkage.has_equations else ():
            work.point[:], work.entry_time = state, -1.0
            if not linkage.enforce():
                work.point[:] = linear.state
                linkage.enforce()
                is_tiny = np.abs(shifts).max() < 1e-4
                return before if is_tiny else _cycle(linear, shape / 2)
            state[:] = work.point
    work.point[:] = linear.state
    linkage.enforce()
    return states


def _repeated(linear: Linear, cycle: np.ndarray, period: float, duration: float) -> Trajectory:
    """Cubics through the states, whose speeds are those of the poses as they are shown."""
    builder, first, count = linear.builder, linear.layout.speeds, len(cycle)
    step, cycle = period / count, cycle.copy()
    factors = 2j * np.pi * np.fft.rfftfreq(count, step)[:, None]

    def rates(values: np.ndarray) -> np.ndarray:
        return np.fft.irfft(np.fft.rfft(values, axis=0) * factors, count, axis=0)

    moves, cycle[:, first:] = rates(cycle), 0.0
    for link in builder.model.links:
        speeds = cycle[:, first + link.speed : first + link.speed + link.speed_count]
        if link.kind == "ball":
            own, tiny = slice(link.position, link.position + 4), 1e-6
            for axis in range(3):
                turn = np.zeros((count, len(linear.units)))
                turn[:, link.speed + axis] = tiny
                along = (readings.shift(builder, cycle, turn) - cycle)[:, own] / tiny
                speeds[:, axis] = 4.0 * (along * moves[:, own]).sum(axis=1)
        else:
            speeds[:] = moves[:, link.position : link.position + link.speed_count]
    slopes, changes = rates(cycle) * step, np.roll(cycle, -1, axis=0) - cycle
    terms = np.zeros((count, DENSE_TERMS, cycle.shape[1]))
    terms[:, 0], terms[:, 1], terms[:, 2] = cycle, changes, slopes - changes
    terms[:, 3] = 2.0 * changes - slopes - np.roll(slopes, -1, axis=0)
    steps = np.arange(int(duration / step) + 1)
    ranks = ((0.0, int(linear.linkage.work.rank)),)
    polynomials = Polynomials(terms[steps % count])
    return Trajectory(builder, ranks, steps * step, np.full(len(steps), step), polynomials)
