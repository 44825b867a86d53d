"""The line that a driver follows, seen from above and measured by the distance along it."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...dynamics.signals import Piecewise
from ...spatial.splines import table_pieces
from ...spatial.values import Table, Vector

MOST_STATIONS = 20_000
PAIRS_AT_ONCE = 20_000
BESIDE = 1.5  # wheelbases: a car that is this near to its route, and faces along it, stays put
FACING = np.cos(np.radians(60))
OVERHANG = 3.0  # a route that is steeper is a loop or a wall, which is not planned for
OVERLAP = 8  # stations by which a loop runs on at both ends, to be smooth where it closes


class Route:
    """Stations about a third of a wheelbase apart: finer detail would only shake the steering."""

    def __init__(self, line: tuple[Vector, ...], closed: bool, wheelbase: float) -> None:
        points = np.array(line + line[:closed], dtype=float)
        steps = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)
        is_steep = np.abs(np.diff(points[:, 2])) > OVERHANG * steps
        self.overhangs = bool(is_steep[: len(line) - 1].sum() > 2)
        along = np.concatenate([[0.0], np.cumsum(steps)])
        self.length, self.closed = float(along[-1]), closed
        count = int(np.clip(np.ceil(3.0 * self.length / wheelbase), 3, MOST_STATIONS))
        self._spacing = self.length / count
        self._along, self._points, self._reach = along, points, BESIDE * wheelbase
        self.distances = np.arange(count + 1) * self._spacing
        self.stations = self.at(self.distances)

    def at(self, distances: np.ndarray) -> np.ndarray:
        within = distances % self.length if self.closed else distances
        return np.column_stack([np.interp(within, self._along, each) for each in self._points.T])

    @cached_property
    def curves(self) -> tuple[Piecewise, Piecewise]:
        extra = OVERLAP * self.closed
        distances = np.arange(-extra, len(self.distances) + extra) * self._spacing
        x, y = (
            Piecewise(table_pieces(Table(tuple(distances), tuple(each), outside="extrapolate")))
            for each in self.at(distances).T[:2]
        )
        return x, y

    def nearest(self, points: np.ndarray, heading: np.ndarray | None = None) -> Any:
        """The distance along the route, and from it, of a point or of each row of points.

        It runs on straight beyond its ends. Where it crosses itself,
        the stretch that runs along `heading` is the nearer.
        """
        rows = np.atleast_2d(points)[:, :2]
        starts, chords = self.stations[:-1, :2], np.diff(self.stations[:, :2], axis=0)
        bonus = 0.0 if heading is None else chords @ heading[:2]
        groups = np.array_split(rows, 1 + len(rows) * len(chords) // PAIRS_AT_ONCE)
        best = np.concatenate([np.argmin(self._misses(each) - bonus, axis=1) for each in groups])
        lowest = np.where((best == 0) & (not self.closed), -np.inf, 0.0)
        highest = np.where((best == len(chords) - 1) & (not self.closed), np.inf, 1.0)
        arms, chord = rows - starts[best], chords[best]
        shares = np.clip((arms * chord).sum(axis=1) / self._spacing**2, lowest, highest)
        misses = np.linalg.norm(shares[:, None] * chord - arms, axis=1)
        found = np.array([(best + shares) * self._spacing, misses])
        return found if points.ndim == 2 else found[:, 0].tolist()

    def is_beside(self, point: np.ndarray, forward: np.ndarray) -> bool:
        """Whether a vehicle stands near it, and faces along it."""
        along, miss = self.nearest(point, forward)
        is_near = miss < self._reach and -self._reach < along < self.length
        return bool(is_near and self.direction(along) @ forward > FACING)

    def _misses(self, points: np.ndarray) -> np.ndarray:
        """From each point to each stretch between two stations."""
        x, y = (points[:, axis, None] - self.stations[:-1, axis] for axis in (0, 1))
        dx, dy = np.diff(self.stations[:, :2].T)
        shares = np.clip((x * dx + y * dy) / self._spacing**2, 0.0, 1.0)
        return np.sqrt(np.square(x - shares * dx) + np.square(y - shares * dy))

    def direction(self, distance: float) -> np.ndarray:
        first = int(np.clip(distance / self._spacing, 0, len(self.stations) - 2))
        chord = (self.stations[first + 1] - self.stations[first]) * [1.0, 1.0, 0.0]
        return np.asarray(chord / (np.linalg.norm(chord) or 1.0))


PLANS_KEPT = 32  # and as many of all that they are made from: a scene of 16 cars needs two each
route_of = lru_cache(maxsize=PLANS_KEPT)(Route)
