"""Many meshes as one list of shells: the surfaces that hang together by their edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .mesh import SurfaceMesh, components

EXACT, LOOSE = 1e-6, 1e-4  # of a mesh's size: vertices that are this close are one
MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class Boxes:
    low: np.ndarray  # (N, 3)
    high: np.ndarray

    @property
    def sides(self) -> np.ndarray:
        return np.asarray(self.high - self.low)

    @property
    def middles(self) -> np.ndarray:
        return np.asarray(0.5 * (self.low + self.high))

    def __getitem__(self, chosen: np.ndarray) -> "Boxes":
        return Boxes(self.low[chosen], self.high[chosen])

    def around(self, margin: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """The corners of one box that holds them all."""
        return self.low.min(axis=0) - margin, self.high.max(axis=0) + margin

    def touch(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.asarray(((self.low <= high) & (self.high >= low)).all(axis=1))

    def within(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.asarray(((self.low >= low) & (self.high <= high)).all(axis=1))

    def merged(self, groups: np.ndarray) -> "Boxes":
        """For each box, the one around its whole group."""
        low, high = (np.full((groups.max() + 1, 3), each) for each in (np.inf, -np.inf))
        np.minimum.at(low, groups, self.low)
        np.maximum.at(high, groups, self.high)
        return Boxes(low[groups], high[groups])


@dataclass(frozen=True, eq=False)
class Moments:
    """Of each shell's surface."""

    areas: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray  # (N, 3, 3): the covariance of its points
    facings: np.ndarray  # (N, 3, 3): that of its normals


@dataclass(frozen=True, eq=False)
class Shells:
    """The vertices and the triangles of each shell lie together, in the order of the shells."""

    vertices: np.ndarray
    triangles: np.ndarray
    vertex_starts: np.ndarray  # with one more for the end
    triangle_starts: np.ndarray
    sources: np.ndarray  # for each shell, the number of its mesh
    origins: np.ndarray  # for each triangle, its number in its mesh

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def boxes(self) -> Boxes:
        starts = self.vertex_starts[:-1]
        return Boxes(*(each.reduceat(self.vertices, starts) for each in (np.minimum, np.maximum)))

    def seen_from(self, X_WF: np.ndarray) -> "Shells":
        """In the coordinates of another frame."""
        return replace(self, vertices=(self.vertices - X_WF[:3, 3]) @ X_WF[:3, :3])

    def cut(self, parts: np.ndarray) -> "Shells":
        """With each shell divided by these small numbers, one for each triangle."""
        shells = np.repeat(np.arange(len(self)), np.diff(self.triangle_starts))
        found = divided(
            SurfaceMesh(self.vertices, self.triangles), shells * (parts.max() + 1) + parts
        )
        sources = self.sources[shells[found.origins[found.triangle_starts[:-1]]]]
        return replace(found, sources=sources, origins=self.origins[found.origins])

    def only(self, chosen: np.ndarray) -> "Shells":
        """The shells with these numbers."""
        rows, counts = self.rows(chosen), np.diff(self.triangle_starts)[chosen]
        vertex_starts = np.concatenate([[0], np.cumsum(np.diff(self.vertex_starts)[chosen])])
        shifts = np.repeat(vertex_starts[:-1] - self.vertex_starts[chosen], counts)
        return Shells(
            self.points(chosen),
            self.triangles[rows] + shifts[:, None],
            vertex_starts,
            np.concatenate([[0], np.cumsum(counts)]),
            self.sources[chosen],
            self.origins[rows],
        )

    def points(self, chosen: np.ndarray) -> np.ndarray:
        """The vertices of the shells with these numbers."""
        return self.vertices.take(_ranges(self.vertex_starts, chosen), axis=0)

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """Where the triangles of these shells are."""
        return _ranges(self.triangle_starts, chosen)

    def mesh(self, chosen: np.ndarray) -> SurfaceMesh:
        return SurfaceMesh(self.vertices, self.triangles.take(self.rows(chosen), axis=0))

    def moments(self, chosen: np.ndarray) -> Moments:
        counts = np.diff(self.triangle_starts)[chosen]
        # A few at a time, so that the arrays stay in the processor's cache.
        cuts = np.flatnonzero(np.diff(np.cumsum(counts) // 8_000)) + 1
        found = [self._moments(each) for each in np.split(chosen, cuts)]
        return Moments(*map(np.concatenate, zip(*found, strict=True)))

    def _moments(self, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
        counts, middles = np.diff(self.triangle_starts)[chosen], self.boxes.middles[chosen]
        starts, near = np.cumsum(counts) - counts, np.repeat(middles.T, counts, axis=1)
        corners = self.triangles.take(self.rows(chosen), axis=0).T
        a, b, c = (
            np.subtract(self.vertices.take(each, axis=0).T, near, order="C") for each in corners
        )
        u, v, total = b - a, c - a, a + b + c
        normals = 0.5 * (u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]])
        weights = np.sqrt(np.einsum("it,it->t", normals, normals)) + 1e-300
        areas = np.add.reduceat(weights, starts)
        centres = np.add.reduceat(total * weights, starts, axis=1) / (3.0 * areas)
        spreads, facings = np.empty((2, len(chosen), 3, 3))
        for i, j in zip(*np.triu_indices(3), strict=True):
            squares = a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + total[i] * total[j]
            spread = np.add.reduceat(squares * weights, starts) / (12.0 * areas)
            spreads[:, i, j] = spreads[:, j, i] = spread - centres[i] * centres[j]
            facing = np.add.reduceat(normals[i] * normals[j] / weights, starts) / areas
            facings[:, i, j] = facings[:, j, i] = facing
        return areas, centres.T + middles, spreads, facings


def shells_of(mesh: SurfaceMesh, loosely: bool = False) -> Shells:
    """Importers split vertices along seams, so edges that lie together are one edge.

    Where more than two faces meet, a part is taken to touch another, unless `loosely` is set.
    """
    return divided(mesh, _shell_numbers(mesh, loosely))


def _shell_numbers(mesh: SurfaceMesh, loosely: bool = False) -> np.ndarray:
    """For each triangle, the lowest triangle of its shell."""
    if not len(mesh.triangles):
        return np.zeros(0, dtype=int)
    places = _hashed(mesh.vertices, LOOSE if loosely else EXACT)[mesh.triangles]
    if loosely:
        return components(len(places), _alike(places.ravel())[0] // 3)
    pairs, is_crowded = _alike((places + places[:, [1, 2, 0]]).ravel())
    # There, only the faces that share the very same edge belong together.
    sides = np.unique(pairs[is_crowded])
    ends = mesh.triangles[sides[:, None] // 3, (sides[:, None] + [0, 1]) % 3]
    shared, is_still_crowded = _alike(np.sort(ends).astype(np.uint64) @ MIXERS[:2])
    links = np.concatenate([pairs[~is_crowded], sides[shared[~is_still_crowded]]])
    return components(len(places), links // 3)


def divided(mesh: SurfaceMesh, numbers: np.ndarray) -> Shells:
    """One mesh, with a shell for each number that its triangles are given."""
    order = np.argsort(numbers, kind="stable")
    is_first = np.diff(numbers[order], prepend=-1) != 0
    shells, triangles = np.cumsum(is_first) - 1, mesh.triangles.take(order, axis=0)
    count = int(is_first.sum())
    owners = np.full(len(mesh.vertices), count)  # those of no triangle go last, and are dropped
    owners[triangles] = shells[:, None]
    # A vertex at which two shells touch is repeated.
    rows, corners = np.nonzero(owners[triangles] != shells[:, None])
    vertices = np.concatenate([mesh.vertices, mesh.vertices[triangles[rows, corners]]])
    triangles[rows, corners] = len(owners) + np.arange(len(rows))
    owners = np.concatenate([owners, shells[rows]])
    by_shell = np.argsort(owners, kind="stable")
    places = np.empty_like(by_shell)
    places[by_shell] = np.arange(len(by_shell))
    starts = np.searchsorted(owners[by_shell], np.arange(count + 1))
    firsts = np.append(np.flatnonzero(is_first), len(order))
    sources = np.zeros(count, dtype=int)
    return Shells(
        vertices.take(by_shell[: starts[-1]], axis=0),
        places[triangles],
        starts,
        firsts,
        sources,
        order,
    )


def joined(each_mesh: Sequence[Shells]) -> Shells:
    """Their sources are numbered in this order."""
    vertices = np.cumsum([0, *(len(each.vertices) for each in each_mesh)])
    triangles = np.cumsum([0, *(len(each.triangles) for each in each_mesh)])
    sources = np.cumsum([0, *(each.sources.max(initial=0) + 1 for each in each_mesh)])
    placed = list(zip(each_mesh, vertices, triangles, strict=False))
    return Shells(
        np.concatenate([each.vertices for each in each_mesh]),
        np.concatenate([each.triangles + first for each, first, _ in placed]),
        np.concatenate([*(e.vertex_starts[:-1] + first for e, first, _ in placed), vertices[-1:]]),
        np.concatenate([*(e.triangle_starts[:-1] + at for e, _, at in placed), triangles[-1:]]),
        np.concatenate(
            [each.sources + first for each, first in zip(each_mesh, sources, strict=False)]
        ),
        np.concatenate([each.origins for each in each_mesh]),
    )


def _hashed(vertices: np.ndarray, share: float) -> np.ndarray:
    """A number for each place. The sum of two stands for the edge between them."""
    offsets = vertices - vertices[0]
    step = share * np.abs(offsets).max() or 1.0
    # The odd shift keeps round coordinates off the walls of the cells.
    keys = np.floor(offsets / step + 0.37).astype(np.int64).view(np.uint64) @ MIXERS
    return np.asarray((keys ^ (keys >> np.uint64(31))) * MIXERS[0])


def _alike(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of places that hold the same hash, and whether yet others hold it too."""
    # Sorting is several times as quick as ordering, so each key carries its place in its low bits.
    bits = np.uint64(len(keys).bit_length())
    packed = np.sort((keys >> bits << bits) | np.arange(len(keys), dtype=np.uint64))
    order = (packed - (packed >> bits << bits)).view(np.int64)
    is_same = np.diff(keys.take(order)) == 0
    at, padded = np.flatnonzero(is_same), np.concatenate([[False], is_same, [False]])
    return np.column_stack([order[at], order[at + 1]]), padded[at] | padded[at + 2]


def _ranges(starts: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    counts = starts[chosen + 1] - starts[chosen]
    return np.asarray(
        np.repeat(starts[chosen] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    )
