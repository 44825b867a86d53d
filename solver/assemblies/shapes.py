"""One part of an assembly, and lines that parts may turn about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.fitting import Feature, across, upright
from ..geometry.mesh import SurfaceMesh

TILT = np.sin(np.radians(1.5))
OFFSET = 0.06  # between two axes that are one, over the radius
ROUND = 0.84  # a hexagon's width over its corners' is more
_WAYS = np.exp(1j * np.linspace(0.0, 2.0 * np.pi, 12, endpoint=False) + 0.1j)


@dataclass(frozen=True, eq=False)
class Line:
    point: np.ndarray
    axis: np.ndarray
    radius: float

    def heights(self, points: np.ndarray) -> np.ndarray:
        return np.asarray((points - self.point) @ self.axis)

    def around(self, points: np.ndarray) -> np.ndarray:
        """As seen along it, in complex numbers."""
        x, y = self.across
        return np.asarray((points - self.point) @ (x + 1j * y))

    @cached_property
    def across(self) -> np.ndarray:
        return across(self.axis)

    def is_parallel(self, axis: np.ndarray) -> bool:
        return bool(1.0 - (self.axis @ axis) ** 2 < TILT**2)

    def holds(self, other: "Line") -> bool:
        miss = abs(self.around(other.point))
        return self.is_parallel(other.axis) and bool(
            miss < 2 * OFFSET * max(self.radius, other.radius)
        )


@dataclass(frozen=True, eq=False)
class Shape:
    mesh: SurfaceMesh  # facing outwards
    cylinders: list[Feature]

    @cached_property
    def box(self) -> np.ndarray:
        return np.array([self.mesh.vertices.min(axis=0), self.mesh.vertices.max(axis=0)])

    @cached_property
    def size(self) -> float:
        return float(np.linalg.norm(self.box[1] - self.box[0]))

    @cached_property
    def area(self) -> float:
        return float(self.mesh.areas.sum())

    @cached_property
    def centre(self) -> np.ndarray:
        return np.asarray(self.mesh.areas @ self.mesh.centres / self.area)

    @cached_property
    def columns(self) -> tuple[np.ndarray, ...]:
        """Of its cylinders: points, axes, radii, lengths, which are holes, and which are whole."""
        rows = [
            [*c.point, *c.axis, c.radius, c.length, c.kind == "hole", c.is_whole]
            for c in self.cylinders
        ]
        table = np.array(rows).reshape(-1, 10)
        return (
            table[:, :3],
            table[:, 3:6],
            table[:, 6],
            table[:, 7],
            table[:, 8] > 0,
            table[:, 9] > 0,
        )

    def reaches(self, line: Line) -> np.ndarray:
        """How far it goes from the line, in twelve directions."""
        x, y = across(line.axis)
        ways = np.outer(x, _WAYS.real) + np.outer(y, _WAYS.imag)
        return np.asarray((ways.T @ self.mesh.vertices.T).max(axis=1) - line.point @ ways)

    @cached_property
    def own_axes(self) -> list[Line]:
        """Those about which it is round, as a wheel or a shaft is."""
        whole = sorted(
            (c for c in self.cylinders if c.is_whole), key=lambda c: -c.radius * c.length
        )
        lines = [Line(each.point, each.axis, each.radius) for each in whole[:8]]
        if found := self._round_about(lines):
            return found
        spread = np.cov(self.mesh.centres.T, aweights=self.mesh.areas, ddof=0)
        return self._round_about(
            [
                Line(self.centre, upright(each), 0.02 * self.size)
                for each in np.linalg.eigh(spread)[1].T[::2]
            ]
        )

    def _round_about(self, lines: list[Line]) -> list[Line]:
        found: list[Line] = []
        for line in (each for each in lines if abs(each.around(self.centre)) < 0.1 * self.size):
            if not any(each.holds(line) for each in found) and is_round(self.reaches(line)):
                found.append(line)
        return found

    def section(self, line: Line, height: float) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each segment in which a plane across the line cuts it, as `around`."""
        above = (line.heights(self.mesh.vertices) - height)[self.mesh.triangles]
        is_above = above > 0.0
        cut = np.flatnonzero(is_above.any(axis=1) & ~is_above.all(axis=1))
        places, above = line.around(self.mesh.vertices[self.mesh.triangles[cut]]), above[cut]
        ends, beyond = np.roll(places, -1, axis=1), np.roll(above, -1, axis=1)
        crosses = (above > 0.0) != (beyond > 0.0)
        shares = above[crosses] / (above - beyond)[crosses]
        points = (places[crosses] + shares * (ends - places)[crosses]).reshape(-1, 2)
        return points[:, 0], points[:, 1]


def is_round(reaches: np.ndarray) -> bool:
    return bool(reaches.min() > ROUND * reaches.max())
