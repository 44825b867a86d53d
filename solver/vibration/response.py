"""The steady response of any measure to an input that is a sine."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..compiler.background import pause
from ..measures.series import Series
from ..model.builder import ModelBuilder
from ..results import readings
from ..results.motion import Motion, Polynomials, Trajectory
from ..runtime.work import DENSE_TERMS
from .inputs import Input
from .linear import PUSH, Linear
from .modes import Vibration

INSTANT = 1e-13  # s between the states that are shown to a measure, so that signals stand still
POINTS, MODES_SHOWN = 300, 12

Measurer = Callable[[Motion, np.ndarray], Series]


@dataclass(frozen=True, eq=False)
class FrequencyResponse:
    frequencies: np.ndarray  # Hz
    values: np.ndarray  # complex, with a column for each of the measure's if it has several
    columns: tuple[str, ...]
    unit: str

    @property
    def gain(self) -> np.ndarray:
        return np.abs(self.values)

    @property
    def phase(self) -> np.ndarray:
        """In radians, by which the measure leads the input."""
        return np.unwrap(np.angle(self.values), axis=0)


def response_of(
    vibration: Vibration, given: Input, measure: Measurer, frequencies: np.ndarray | None = None
) -> FrequencyResponse:
    linear = next(each for each in vibration.groups if given.body in each.builder.body_index)
    if frequencies is None:
        frequencies = _around_modes(vibration, linear)
    probe, count = _Probe(vibration, linear, measure), len(linear)
    A, series = linear.matrix, probe.series
    C = linear.in_ways(probe.by_states(*linear.probes(linear.directions)))
    by_accelerations = probe.by_accelerations(linear.ways, linear.directions)
    B, D = _of_drive(probe, given) if given.driven else _of_load(probe, given)
    values = []
    for s in 2j * np.pi * frequencies:
        pause()
        powers = np.array([1.0, s, s * s])
        # A hair of damping keeps an undamped mode's own frequency finite.
        x = np.linalg.solve((s + 1e-12 * abs(s)) * np.eye(len(A)) - A, B @ powers)
        values.append(C @ x + by_accelerations @ x[count : 2 * count] * s + D @ powers)
    kept = [index for index, name in enumerate(series.columns) if name != "magnitude"]
    found = np.array(values)[:, kept]
    return FrequencyResponse(
        frequencies,
        found[:, 0] if len(kept) == 1 else found,
        tuple(series.columns[index] for index in kept),
        f"{series.unit or '1'} per {given.unit}",
    )


def _around_modes(vibration: Vibration, linear: Linear) -> np.ndarray:
    """Evenly in their logarithm, and closely around each peak."""
    own = [each for each in vibration.modes if each.linear is linear][:MODES_SHOWN]
    low, high = (own[0].frequency / 8, own[-1].frequency * 4) if own else (0.1, 100.0)
    sides = np.array([0.15, 0.4, 0.7, 1.0, 1.5, 2.2, 3.3, 5.0])
    sides = np.concatenate([sides, -sides])
    peaks = [
        each.frequency * np.exp(sides * np.clip(each.damping_ratio, 2e-3, 0.05)) for each in own
    ]
    return np.unique(np.concatenate([np.geomspace(low, high, POINTS), *peaks]))


class _Probe:
    """Shows a measure states that are close to the operating one, each for an instant."""

    def __init__(self, vibration: Vibration, linear: Linear, measure: Measurer) -> None:
        self.vibration, self.linear, self._measure = vibration, linear, measure
        self.series = self.take(
            linear.builder, linear.state[None], np.zeros((1, len(linear.units)))
        )

    def take(self, builder: ModelBuilder, states: np.ndarray, more: np.ndarray) -> Series:
        """`more` is added to the accelerations."""
        start, tracks = self.linear.operating.time, []
        times = start + np.arange(len(states)) * INSTANT * max(start, 1.0)
        for group in self.vibration.groups:
            is_own, first = group is self.linear, group.layout.speeds
            terms = np.zeros((len(states), DENSE_TERMS, len(group.state)))
            terms[:, 0] = states if is_own else group.state
            terms[:, 1, first:] = group.rate[first:] + (more if is_own else 0.0)
            own = builder if is_own else group.builder
            ranks = ((0.0, int(group.linkage.work.rank)),)
            polynomials = Polynomials(_in_columns(group, own, terms))
            tracks.append(Trajectory(own, ranks, times, np.ones(len(times)), polynomials))
        mechanism = replace(self.vibration.mechanism, duration=start + 0.5)
        return self._measure(Motion(mechanism, tuple(tracks)), times)

    def by_states(self, sides: np.ndarray, steps: np.ndarray) -> np.ndarray:
        if not len(steps):
            return np.zeros((len(self.series.columns), 0))
        states = sides.reshape(-1, sides.shape[2])
        values = self.take(self.linear.builder, states, np.zeros(1)).values
        ahead, behind = values.reshape(2, len(steps), -1)
        return np.asarray((ahead - behind).T / (2.0 * steps))

    def by_accelerations(self, ways: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Along the ways, which are mixes of these orthonormal directions."""
        linear, step = self.linear, PUSH**0.5
        more = np.vstack([directions, -directions, 0 * linear.units]) * step * linear.units
        values = self.take(linear.builder, np.tile(linear.state, (len(more), 1)), more).values
        ahead, behind = values[: len(directions)], values[len(directions) : -1]
        return np.asarray((ways @ directions.T @ (ahead - behind)).T / (2.0 * step))


def _in_columns(linear: Linear, builder: ModelBuilder, values: np.ndarray) -> np.ndarray:
    """For a builder of nearly the same mechanism, whose state may be longer."""
    places = {name: index for index, name in enumerate(linear.builder.columns)}
    padded = np.concatenate([values, 0 * values[..., :1]], axis=-1)
    return padded[..., [places.get(name, -1) for name in builder.columns]]


def _of_drive(probe: _Probe, given: Input) -> tuple[np.ndarray, np.ndarray]:
    """What the input, its rate and its acceleration add to the state's rate and to the measure."""
    assert given.driven
    linear = probe.linear
    way = linear.driven_direction(given.driven)[None]
    length = float(np.linalg.norm(way))
    sides, steps = linear.probes(way / length)
    sides, steps = sides[:, :2], steps[:2] / length
    B = np.pad(linear.slopes(sides, steps), ((len(linear), 0), (0, 1)))
    return B, np.hstack([probe.by_states(sides, steps), probe.by_accelerations(way, way / length)])


def _of_load(probe: _Probe, given: Input) -> tuple[np.ndarray, np.ndarray]:
    """Likewise, from two mechanisms that differ only in the input."""
    assert given.applied
    linear, efforts, measured = probe.linear, [], []
    own, first = linear.builder, linear.layout.speeds
    for amount in (given.step, -given.step):
        builder = ModelBuilder(given.applied(own.mechanism, amount), own.targets, own.tree.names)
        builder.backend = own.backend
        builder.tune(own.tuning)
        motion = linear.rate[None, first:], np.array([linear.operating.time])
        state = _in_columns(linear, builder, linear.state[None])
        efforts.append(-readings.read(readings.unbalanced, builder, state, *motion)[0])
        measured.append(probe.take(builder, linear.state[None], np.zeros(1)).values[0])
    B = np.zeros(len(linear.matrix))
    B[len(linear) : 2 * len(linear)] = linear.ways @ (efforts[0] - efforts[1])
    powers = np.array([1.0, given.lead, 0.0]) / (2.0 * given.step)
    return np.outer(B, powers), np.outer(measured[0] - measured[1], powers)
