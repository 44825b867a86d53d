"""Marks, and the timetable that brings a vehicle to each of them on time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...spatial.values import Vector
from .limits import Limits
from .lines import Line

PAUSE = 0.7  # s at a cusp, to turn the wheel
ENGINE = 0.93  # the share of it that a timetable counts on
ON_THE_MARK = 0.1  # m
SAME = 0.05  # m: marks that are nearer to each other are one place, at which it waits


@dataclass(frozen=True)
class Mark:
    """The driver's point is to be at the route's nearest to `point`, at `time`."""

    name: str
    point: Vector
    time: float


@dataclass(frozen=True, eq=False)
class Timing:
    times: np.ndarray
    distances: np.ndarray
    speeds: np.ndarray
    errors: np.ndarray  # the seconds by which it is late at each mark
    cruises: np.ndarray  # the even speed on the way to each

    @property
    def fault(self) -> tuple[int, list[bool], float]:
        """It is better to miss fewer marks, then later ones, and then by less."""
        is_missed = np.abs(self.errors) > 1e-3
        return int(is_missed.sum()), is_missed.tolist(), round(float(np.abs(self.errors).sum()), 3)

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances and the speeds, with the speed changing evenly between rows."""
        row = np.clip(np.searchsorted(self.times, times, "right") - 1, 0, len(self.times) - 2)
        share = (times - self.times[row]) / np.maximum(np.diff(self.times)[row], 1e-12)
        before, after = self.speeds[row], self.speeds[row + 1]
        speeds = before + share * (after - before)
        covered = share * (before + speeds + 1e-9) / (before + after + 1e-9)
        return self.distances[row] + covered * np.diff(self.distances)[row], speeds


def feet(line: Line, point: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """How far along the line the point is as seen from each station, and how far from there."""
    arms, reach = np.subtract(point[:2], line.points), 0.6 * np.diff(line.distances).max()
    ahead = np.clip((arms * line.tangents).sum(axis=1), -reach, reach)
    firsts = np.searchsorted(line.legs, line.legs)
    lasts = np.searchsorted(line.legs, line.legs, side="right") - 1
    along = np.clip(line.distances + ahead, line.distances[firsts], line.distances[lasts])
    misses = arms - (along - line.distances)[:, None] * line.tangents
    return along, np.linalg.norm(misses, axis=1)


def places_of(marks: Sequence[Mark], line: Line, start: float, lap_time: float) -> list[float]:
    """Each is where the line next passes it. One that it has passed for good lies behind."""
    places, time = [start], 0.0
    for mark in marks:
        along, misses = feet(line, mark.point)
        misses_around = np.pad(np.linalg.norm(line.points - mark.point[:2], axis=1), 1, "maximum")
        is_foot = misses_around[1:-1] <= np.minimum(misses_around[:-2], misses_around[2:])
        passes = along[is_foot & (misses < misses.min() + 0.25)]
        passes = passes if len(passes) else along[[misses.argmin()]]
        # On a circuit, the same place again is a lap later if there is time for one.
        beyond = max(places) + (1.0 if mark.time - time > lap_time else -1.0)
        places.append(float(next(iter(passes[passes > beyond]), passes[-1])))
        time = mark.time
    return places[1:]


def timing_of(
    efforts: Sequence[tuple[Limits, np.ndarray]],
    places: Sequence[float],
    times: Sequence[float],
    first: float | None,
    last: float,
) -> Timing:
    """Between marks it keeps an even speed, as far as the marks on either side allow.

    `efforts` are the limits and the caps on the way to each mark.
    The start is the first of the places. There, `first` is its speed, unless any will do. `last`
    is the most at the last mark.
    """
    places = np.maximum.accumulate(places).tolist()
    stretches = [
        _Stretch(*effort, *ends) for effort, ends in zip(efforts, pairwise(places), strict=True)
    ]
    allowed = np.diff(times)
    means = np.diff(places) / allowed
    passing = np.array(
        [means[0], *(2.0 * means[1:] * means[:-1] / (means[1:] + means[:-1] + 1e-9))]
    )
    passing = np.append(passing, min(last, 2.0 * means[-1]))
    best: Timing | None = None
    for attempt in range(14):
        passing[0] = passing[0] if first is None else first
        timing = _timed(stretches, passing, times, first is None, np.isinf(last))
        if best is None or timing.fault < best.fault:
            best = timing
        if not best.fault[0]:
            break
        # A stretch that takes too long is entered and left faster, and one too short slower.
        signs = np.sign(np.round(timing.errors, 3))
        nudges = np.append(signs, 0.0) + np.append(0.0, signs)
        passing = np.maximum(passing + nudges * (0.25 * passing + 1.0) * 0.87**attempt, 0.0)
    assert best is not None
    for _ in range(3):
        # Passing each mark at the lower of the speeds beside it saves a dab on the pedals.
        passing[1:-1] = np.minimum(best.cruises[1:], best.cruises[:-1])
        timing = _timed(stretches, passing, times, first is None, np.isinf(last))
        best = timing if timing.fault <= best.fault else best
    return best


def _timed(
    stretches: list["_Stretch"],
    passing: np.ndarray,
    times: Sequence[float],
    starts_freely: bool,
    ends_freely: bool,
) -> Timing:
    squares = np.square(passing)
    for at in reversed(range(len(stretches))):
        squares[at] = min(squares[at], stretches[at].braking_to(squares[at + 1])[0])
    square = squares[0] if starts_freely else passing[0] ** 2
    rows, errors, cruises, now = [], [], [], times[0]
    for at, stretch in enumerate(stretches):
        end = None if ends_freely and stretch is stretches[-1] else squares[at + 1]
        begin = None if starts_freely and not at else square
        taken, speeds, cruise = stretch.driven(begin, end, times[at + 1] - now)
        rows.append(np.column_stack([now + taken, stretch.distances, speeds]))
        now, square = now + taken[-1], speeds[-1] ** 2
        cruises.append(cruise)
        errors.append(now - times[at + 1])
    moments, distances, speeds = np.vstack(rows).T
    return Timing(moments, distances, speeds, np.array(errors), np.array(cruises))


class _Stretch:
    """From one mark to the next."""

    def __init__(self, limits: Limits, caps: np.ndarray, begin: float, end: float) -> None:
        along = limits.line.distances
        self.is_wait = end - begin < SAME
        inner = np.flatnonzero((along > begin + 1e-6) & (along < end - 1e-6) & (not self.is_wait))
        ends = [begin, 0.5 * (begin + end), end] if not len(inner) else [begin, end]
        self.distances = np.sort(np.concatenate([ends, along[inner]]))
        self.stations = np.minimum(np.searchsorted(along, self.distances), len(along) - 1).tolist()
        self.caps = np.interp(self.distances, along, caps) * (not self.is_wait)
        is_cusp = np.diff(self.distances) < 1e-9
        self.caps[1:][is_cusp] = self.caps[:-1][is_cusp] = 0.0
        self.pauses = PAUSE * is_cusp
        self.steps = np.diff(self.distances) / np.cos(limits.relief.slopes[self.stations[1:]])
        self.drive, self.brake = (limits.gain(each, engine=ENGINE) for each in (False, True))

    def braking_to(self, square: float) -> np.ndarray:
        return self._swept(square, -1, 1.0)

    def _swept(self, square: float, way: int, sign: float) -> np.ndarray:
        """The fastest (`sign` is 1) or the slowest, from one end at this square of speed."""
        gain = self.drive if way * sign > 0 else self.brake
        caps, stations = self.caps[::way].tolist(), self.stations[::way]
        found = [min(square, caps[0])]
        for step, cap, at in zip(self.steps[::way].tolist(), caps[1:], stations, strict=False):
            found.append(min(max(found[-1] + sign * 2.0 * step * gain(at, found[-1]), 0.0), cap))
            if sign < 0 and not found[-1]:
                break
        return np.pad(found, (0, len(caps) - len(found)))[::way]

    def driven(
        self, first: float | None, last: float | None, time: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The time and speed at each distance, and the even speed, given its ends' squares."""
        if self.is_wait:
            return np.linspace(0.0, max(time, 1e-3), len(self.caps)), 0.0 * self.caps, 0.0
        upper = self._swept(np.inf if first is None else first, 1, 1.0)
        lower = 0.0 * upper
        if last is not None:
            upper, lower = np.minimum(upper, self.braking_to(last)), self._swept(last, -1, -1.0)
        lower = np.minimum(lower, upper)
        if first is not None:
            lower = np.maximum(lower, self._swept(first, 1, -1.0))
        low, high = 0.0, float(np.sqrt(upper.max())) + 1.0
        for _ in range(40):
            cruise = 0.5 * (low + high)
            speeds = np.sqrt(np.maximum(np.minimum(cruise * cruise, upper), lower))
            taken = 2.0 * self.steps / np.maximum(speeds[1:] + speeds[:-1], 1e-6) + self.pauses
            low, high = (cruise, high) if taken.sum() > time else (low, cruise)
        return np.concatenate([[0.0], np.cumsum(taken)]), speeds, cruise
