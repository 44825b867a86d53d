"""The result of a simulation, which can be sampled at any time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics.model import speed_gives
from ..errors import TrunnionError
from ..mechanism.description import Mechanism
from ..mechanism.limits import MAX_SAMPLES
from ..model.builder import ModelBuilder
from ..multibody.coordinates import CoordinateName
from ..runtime.work import DENSE_TERMS
from . import readings
from .cycles import Cycle
from .restarting import starting_from, without_released
from .sampling import Sample, States, groups_of_rows

# As shares of the accuracy: a gap that is worth closing, and the most that closing it may move.
SEAM, MOST_MENDING = 2e-5, 0.1
MENDED_ACCURACY = 1e-4  # a rougher motion is not worth it
CACHED_WORDS = 1 << 15  # of the steps' terms, gathered at a time
# A term's weight is the last one's times 1, x, 1 - x, x, 1 - x, ...
_OFFSETS = np.resize([1.0, 0.0], DENSE_TERMS)
_SLOPES = np.append(0.0, np.resize([1.0, -1.0], DENSE_TERMS - 1))


class Polynomials:
    """The terms of a track's steps, which can make way for other things in memory."""

    def __init__(self, terms: np.ndarray) -> None:
        self._terms: np.ndarray | Callable[[], np.ndarray] = terms

    def put_away(self, fetch: Callable[[], np.ndarray]) -> None:
        """Until they are next wanted."""
        self._terms = fetch

    @property
    def terms(self) -> np.ndarray:
        if callable(self._terms):
            self._terms = self._terms()
        return self._terms


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The state of one group of connected bodies, as a polynomial for each step."""

    builder: ModelBuilder
    ranks: tuple[tuple[float, int], ...]  # of the closures, from each time on
    starts: np.ndarray
    lengths: np.ndarray
    polynomials: Polynomials
    cycle: Cycle | None = None  # if the steps hold a period of a loop

    @property
    def terms(self) -> np.ndarray:
        """(steps, terms, state), as `runtime.tableaux` describes."""
        return self.polynomials.terms

    @property
    def end(self) -> float:
        return float(self.starts[-1] + self.lengths[-1])

    @property
    def knots(self) -> np.ndarray:
        if not (cycle := self.cycle):
            return self.starts
        own = np.sort(self.starts[self.starts >= cycle.start] % cycle.period)
        periods = cycle.period * np.arange(min(cycle.count, MAX_SAMPLES // (len(own) + 1)))
        return np.add.outer(periods, own).ravel() / cycle.pace

    def true_times(self, times: np.ndarray) -> np.ndarray:
        """Those at which the signals were as they are at these times of a loop."""
        return self.cycle.start + self.cycle.phases(times)[1] if self.cycle else times

    def states_at(self, times: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
        if self.cycle:
            return self.cycle.repeated(replace(self, cycle=None).states_at, times)[:, columns]
        steps, x = self._locate(times)
        return self._sum(steps, (_OFFSETS + x[:, None] * _SLOPES).cumprod(axis=1), columns)

    def accelerations_at(self, times: np.ndarray) -> np.ndarray:
        """The rates of the speeds."""
        if self.cycle:
            return replace(self, cycle=None).accelerations_at(self.true_times(times))
        steps, x = self._locate(times)
        weights, product = np.zeros((len(x), DENSE_TERMS)), 1.0
        for term in range(1, DENSE_TERMS):
            factor = _OFFSETS[term] + x * _SLOPES[term]
            weights[:, term] = weights[:, term - 1] * factor + product * _SLOPES[term]
            product = product * factor
        weights /= self.lengths[steps, None]
        return self._sum(steps, weights, slice(self.builder.model.state.speeds, None))

    def _locate(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each time's step, and how far through it that is."""
        steps = self.starts[1:].searchsorted(times, side="right")
        x = (times - self.starts[steps]) / self.lengths[steps]
        return steps, np.minimum(x, 1.0)

    def _sum(self, steps: np.ndarray, weights: np.ndarray, columns: slice) -> np.ndarray:
        terms = self.terms[:, :, columns]
        sums = np.empty((len(steps), 1, terms.shape[2]))
        group = 1 + CACHED_WORDS // (terms[0].size + 1)
        for start in range(0, len(steps), group):
            rows = slice(start, start + group)
            np.matmul(weights[rows, None], terms[steps[rows]], out=sums[rows])
        return sums[:, 0]


class _TrackStates(States):
    def __init__(self, track: Trajectory, times: np.ndarray, mended: bool) -> None:
        super().__init__(track.builder, track.true_times(times))
        self._track, self._times = track, times
        self.positions = track.states_at(times, slice(track.builder.model.state.speeds))
        has_loops = any(rank for _, rank in track.ranks)
        if mended and has_loops and track.builder.mechanism.accuracy <= MENDED_ACCURACY:
            _mend(track.builder, self.positions)

    @cached_property
    def states(self) -> np.ndarray:  # type: ignore[override]
        speeds = self._track.states_at(self._times, slice(self.positions.shape[1], None))
        return np.hstack([self.positions, speeds])

    @cached_property
    def ranks(self) -> np.ndarray:  # type: ignore[override]
        starts, ranks = map(np.array, zip(*self._track.ranks, strict=True))
        return ranks[np.searchsorted(starts, self.times, side="right") - 1]

    @cached_property
    def accelerations(self) -> np.ndarray:  # type: ignore[override]
        return self._track.accelerations_at(self._times)

    def twist_turns(self, name: CoordinateName) -> np.ndarray | float:
        joint = self.builder.model.joints[self.builder.joint_index[name[0]]]
        if "twist" in dict(joint.turns):
            return 0.0
        times = np.concatenate([self._track.starts, self._times])
        order = np.argsort(times, kind="stable")
        coordinates = readings.read(
            readings.coordinates, self.builder, self._track.states_at(times)
        )
        twist = coordinates[order, self.column(name), 0]
        turns = np.empty(len(times))
        turns[order] = np.rint((np.unwrap(twist) - twist) / (2.0 * np.pi))
        return turns[len(self._track.starts) :]


def _mend(builder: ModelBuilder, states: np.ndarray) -> None:
    """Closes what interpolation has opened between steps. Play in the joints is left alone."""
    accuracy, gives = builder.mechanism.accuracy, speed_gives(builder.model)
    gaps = readings.read(readings.closure_gaps, builder, states)
    open_rows = np.flatnonzero(np.abs(gaps).max(axis=1) > SEAM * accuracy)
    for group in groups_of_rows(builder, len(open_rows)):
        rows = open_rows[group]
        J = readings.read(readings.closure_jacobian, builder, states[rows]) * gives
        gram = J @ np.swapaxes(J, 1, 2) + 1e-8 * np.eye(J.shape[1])
        shifts = -(np.swapaxes(J, 1, 2) @ np.linalg.solve(gram, gaps[rows, :, None]))[..., 0]
        shifts *= gives
        shifts *= np.abs(shifts).max(axis=1, keepdims=True) < MOST_MENDING * accuracy
        states[rows] = readings.shift(builder, states[rows], shifts)


@dataclass(frozen=True, eq=False)
class Motion:
    mechanism: Mechanism
    tracks: tuple[Trajectory, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def end(self) -> float:
        """The duration, unless the run failed before that."""
        if self.mechanism.loop:
            return self.mechanism.duration
        end = min(track.end for track in self.tracks)
        return self.mechanism.duration if end > self.mechanism.duration * (1.0 - 1e-12) else end

    @cached_property
    def knots(self) -> np.ndarray:
        """The times at which steps begin, and the end. They are dense where the motion is fast."""
        starts = np.concatenate([track.knots for track in self.tracks])
        return np.union1d(starts[starts < self.end], [self.end])

    def at(self, times: ArrayLike, mended: bool = True) -> Sample:
        """Before time zero and after the end, the mechanism holds its pose, unless it loops.

        Unless they are `mended`, loops may be open by a step's error, which no key could show.
        """
        wanted = np.array(times, dtype=float, ndmin=1)
        if wanted.ndim != 1 or not len(wanted) or not np.isfinite(wanted).all():
            raise TrunnionError("The times to sample must be a list of finite numbers")
        if len(wanted) > MAX_SAMPLES:
            raise TrunnionError(
                f"{len(wanted):,} samples are too many; the limit is {MAX_SAMPLES:,}"
            )
        inside = self._inside(wanted)
        builders = [track.builder for track in self.tracks]
        return Sample(
            wanted, builders, lambda part: _TrackStates(self.tracks[part], inside, mended)
        )

    def modal(self, body: str, times: np.ndarray) -> np.ndarray:
        """As `Sample.modal`, but far quicker, since nothing else is worked out."""
        track = next(each for each in self.tracks if body in each.builder.solids)
        link = track.builder.links[track.builder.modal_links[body]]
        own = slice(link.position, link.position + link.speed_count)
        return track.states_at(self._inside(times), own)

    def _inside(self, times: np.ndarray) -> np.ndarray:
        return times if self.mechanism.loop else np.minimum(np.maximum(times, 0.0), self.end)

    def over(self, span: float) -> "Motion":
        """A loop, with whole periods fitted to so many seconds. It is the same one every time."""
        if all(each.cycle is None or each.cycle.span == span for each in self.tracks):
            return self
        if span not in self._fitted:
            tracks = (
                replace(each, cycle=each.cycle and each.cycle.over(span)) for each in self.tracks
            )
            self._fitted.clear()
            self._fitted[span] = replace(self, tracks=tuple(tracks))
        return self._fitted[span]

    @cached_property
    def _fitted(self) -> dict[float, "Motion"]:
        return {}

    def restarted(self, time: float | None = None) -> Mechanism:
        """The mechanism, set to start from its state at this time (default: the end).

        Signals and animated bodies begin again from their own time zero.
        """
        sample = self.at(self.end if time is None else time)
        still_whole = without_released(self.mechanism, sample)
        return replace(
            starting_from(still_whole, sample), settle=False, run_up=0.0, until_steady=False
        )
