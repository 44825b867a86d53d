"""Where parts touch, as points with normals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.mesh import SurfaceMesh, dots

# For a part's number, points and a reach: the rows of those within it, their nearest points on the
# part, and its triangles there.
Nearest = Callable[[int, np.ndarray, float], tuple[np.ndarray, np.ndarray, np.ndarray]]

SAMPLES = 400  # on the smaller of two parts, where their boxes overlap
TOUCHING, NEAR = 0.005, 0.02  # gaps, as shares of the smaller part's size
OPPOSED = -0.85
BLOCKING = 0.55  # the cosine at which a face is in a motion's way, and is not merely a facet
FEWEST_BLOCKING = 2


@dataclass(frozen=True, eq=False)
class Touch:
    """Of one part or group with another. Normals point out of the first."""

    points: np.ndarray
    normals: np.ndarray
    areas: np.ndarray
    near: np.ndarray  # points at which they come close, whichever way they face

    @staticmethod
    def joined(several: "list[Touch]") -> "Touch":
        columns = (
            (each.points, each.normals, each.areas, each.near) for each in (NO_TOUCH, *several)
        )
        return Touch(*map(np.concatenate, zip(*columns, strict=True)))

    def reversed(self) -> "Touch":
        return Touch(self.points, -self.normals, self.areas, self.near)

    @cached_property
    def area(self) -> float:
        return float(self.areas.sum())

    def stops(self, velocities: np.ndarray) -> int:
        """In how many of its two senses it blocks the motion that has these at its points."""
        speeds = np.linalg.norm(velocities, axis=-1)
        cosines = dots(self.normals, velocities) / (speeds + 1e-300)
        return sum(int(np.sum(sense * cosines > BLOCKING) >= FEWEST_BLOCKING) for sense in (1, -1))

    def stops_turning(self, point: np.ndarray, axis: np.ndarray) -> int:
        return self.stops(np.cross(axis, self.points - point))


NO_TOUCH = Touch(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 3)))


def neighbours(boxes: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """The pairs of (N, 2, 3) boxes that come within the lesser of their margins."""
    low, high = boxes[:, 0], boxes[:, 1]
    if not len(boxes):
        return np.zeros((0, 2), dtype=int)
    along = int(np.argmax(low.std(axis=0)))
    order = np.argsort(low[:, along], kind="stable")
    ends = np.searchsorted(low[order, along], (high[:, along] + margins)[order], side="right")
    pairs = [np.zeros((0, 2), dtype=int)]
    for place, (first, end) in enumerate(zip(order, ends, strict=True)):
        others = order[place + 1 : end]
        gaps = np.maximum(low[others] - high[first], low[first] - high[others]).max(axis=1)
        others = others[gaps <= np.minimum(margins[others], margins[first])]
        pairs.append(np.column_stack([np.minimum(others, first), np.maximum(others, first)]))
    return np.unique(np.concatenate(pairs), axis=0)


def touches(
    meshes: Sequence[SurfaceMesh],
    boxes: np.ndarray,
    sizes: np.ndarray,
    pairs: np.ndarray,
    nearest: Nearest,
) -> Iterator[tuple[int, int, Touch]]:
    """For each pair in turn. The meshes must face outwards."""
    smaller = np.where(sizes[pairs[:, 0]] <= sizes[pairs[:, 1]], *pairs.T)
    surface, last = None, -1
    for row in np.argsort(smaller, kind="stable"):
        (a, b), own = pairs[row].tolist(), int(smaller[row])
        if own != last or surface is None:
            surface, last = Surface(meshes[own]), own
        other, reach = a + b - own, NEAR * sizes[own]
        points, normals, area = surface.within(boxes[other, 0] - reach, boxes[other, 1] + reach)
        rows, found, faces = nearest(other, points, reach)
        points, normals = points[rows], normals[rows]
        gaps = found - points
        is_close = np.linalg.norm(gaps, axis=1) < TOUCHING * sizes[own]
        is_touch = is_close & (dots(normals, meshes[other].normals[faces]) < OPPOSED)
        touch = Touch(
            points[is_touch],
            normals[is_touch],
            np.full(is_touch.sum(), area),
            0.5 * (points + found),
        )
        yield a, b, touch if own == a else touch.reversed()


class Surface:
    def __init__(self, mesh: SurfaceMesh) -> None:
        self._mesh, self._corners = mesh, mesh.vertices[mesh.triangles]
        a, b, c = self._corners.swapaxes(0, 1)
        self._low, self._high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    def within(
        self, low: np.ndarray, high: np.ndarray, wanted: int = SAMPLES
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Even samples of what is in a box, their normals, and the area that each stands for."""
        near = np.flatnonzero(((self._low <= high) & (self._high >= low)).all(axis=1))
        if not len(near):
            return np.zeros((0, 3)), np.zeros((0, 3)), 0.0
        areas, count = np.cumsum(self._mesh.areas[near]), wanted
        while True:
            faces = near[np.searchsorted(areas, (np.arange(count) + 0.5) * areas[-1] / count)]
            points = np.einsum("nk,nki->ni", _WEIGHTS[:count], self._corners[faces])
            is_inside = ((points >= low) & (points <= high)).all(axis=1)
            if count > wanted or is_inside.mean() > 0.4:
                return points[is_inside], self._mesh.normals[faces[is_inside]], areas[-1] / count
            count = int(min(wanted / (is_inside.mean() + 1e-9), len(_WEIGHTS)))


# The same on every run, so that the proposals are too.
_WEIGHTS = np.random.RandomState(0).dirichlet((1.0, 1.0, 1.0), 10 * SAMPLES)
