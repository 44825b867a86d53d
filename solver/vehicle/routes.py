"""The line that a driver follows, seen from above and measured by the distance along it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..dynamics.signals import Curve
from ..splines import table_pieces
from ..values import Table
from .description import Driver

STRAY = 0.5  # wheelbases from the route, at which the driver has lost it
MOST_STATIONS = 20_000
OVERLAP = 8  # stations by which a loop runs on at both ends, to be smooth where it closes


class Route:
    """Stations about a third of a wheelbase apart: finer detail would only shake the steering."""

    def __init__(self, driver: Driver) -> None:
        points = np.array(driver.route + driver.route[: driver.closed], dtype=float)
        steps = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)
        along = np.concatenate([[0.0], np.cumsum(steps)])
        self.length, self.closed = float(along[-1]), driver.closed
        count = int(np.clip(np.ceil(3.0 * self.length / driver.wheelbase), 3, MOST_STATIONS))
        self._spacing = self.length / count
        self._along, self._points = along, points
        self.distances = np.arange(count + 1) * self._spacing
        self.stations = self.at(self.distances)

    def at(self, distances: np.ndarray) -> np.ndarray:
        within = distances % self.length if self.closed else distances
        return np.column_stack([np.interp(within, self._along, each) for each in self._points.T])

    @cached_property
    def curves(self) -> tuple[Curve, Curve]:
        extra = OVERLAP * self.closed
        distances = np.arange(-extra, len(self.distances) + extra) * self._spacing
        x, y = (
            Curve(table_pieces(Table(tuple(distances), tuple(each), outside="extrapolate")))
            for each in self.at(distances).T[:2]
        )
        return x, y

    def nearest(self, point: np.ndarray, heading: np.ndarray | None = None) -> tuple[float, float]:
        """The distance along the route, and from it. It runs on straight beyond its ends.

        Where it crosses itself, the stretch that runs along `heading` is the nearer.
        """
        starts, chords = self.stations[:-1, :2], np.diff(self.stations[:, :2], axis=0)
        shares = np.sum((point[:2] - starts) * chords, axis=1) / self._spacing**2
        misses = starts + np.clip(shares, 0.0, 1.0)[:, None] * chords - point[:2]
        costs = np.linalg.norm(misses, axis=1)
        best = int(np.argmin(costs if heading is None else costs - chords @ heading[:2]))
        lowest = -np.inf if best == 0 and not self.closed else 0.0
        highest = np.inf if best == len(chords) - 1 and not self.closed else 1.0
        share = np.clip(shares[best], lowest, highest)
        miss = np.linalg.norm(starts[best] + share * chords[best] - point[:2])
        return float((best + share) * self._spacing), float(miss)

    def direction(self, distance: float) -> np.ndarray:
        first = int(np.clip(distance / self._spacing, 0, len(self.stations) - 2))
        chord = (self.stations[first + 1] - self.stations[first]) * [1.0, 1.0, 0.0]
        return np.asarray(chord / (np.linalg.norm(chord) or 1.0))


def strayings(driver: Driver, motion: Any) -> Iterator[str]:
    """Says where the car could not hold its route."""
    if not driver.route or driver.guide:
        return
    route, times = Route(driver), np.linspace(0.0, motion.end, min(int(motion.end * 20), 2000) + 2)
    found = np.array(
        [route.nearest(p) for p in motion.at(times).position(driver.body, driver.point)]
    )
    near = found[:, 1] <= STRAY * driver.wheelbase
    lost = np.flatnonzero(~near & (np.cumsum(near) > 0 if near.any() else True))
    if len(lost):
        yield (
            f"{driver.name!r} could not hold its path from {times[lost[0]]:.1f} s,"
            f" {found[lost[0], 0]:.0f} m along it, and strayed up to {found[lost, 1].max():.1f} m."
            " Lower its speed there, widen the bend or give its tyres more grip"
        )
