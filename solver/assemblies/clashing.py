"""How deep two moving parts are in each other."""

from collections.abc import Callable, Sequence

import numpy as np

from ..geometry.mesh import SurfaceMesh, dots
from ..spatial.poses import affine_inverse, placed_points
from .touches import Nearest, Surface

MOST_CORNERS, MOST_POINTS = 1000, 300  # of a part, and of those that are tried in one pose
DOUBTS = 4  # the deepest that seem to be inside, which are then made sure of


def deepest(
    meshes: Sequence[SurfaceMesh],
    a: int,
    b: int,
    X_ba: np.ndarray,
    nearest: Nearest,
    is_inside: Callable[[int, np.ndarray], bool],
) -> tuple[np.ndarray, np.ndarray]:
    """For each displacement of `a` as seen from `b`: the depth, and where on `b` that is."""
    depths, places = np.zeros(len(X_ba)), np.zeros((len(X_ba), 3))

    def sink(other: int, points: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Which of these points were placed, and how deep each seems to be. Keeps the deepest."""
        rows, found, faces = nearest(other, points, float(np.ptp(boxes[other], axis=0).max()))
        gaps = found - points[rows]
        sunk = np.linalg.norm(gaps, axis=1) * np.sign(dots(gaps, meshes[other].normals[faces]))
        for index in np.argsort(-sunk)[:DOUBTS]:
            point = points[rows[index]]
            if sunk[index] > depths[row] and is_inside(other, point):
                depths[row] = sunk[index]
                places[row] = point if other == b else placed_points(X_ba[row], point)
        return rows, sunk

    boxes = {n: (meshes[n].vertices.min(axis=0), meshes[n].vertices.max(axis=0)) for n in (a, b)}
    X_ab = affine_inverse(X_ba)
    for own, other, X in ((a, b, X_ba), (b, a, X_ab)):
        surface, (low, high) = Surface(meshes[own]), boxes[other]
        points = _probes(meshes[own], surface)
        # A point needs no new look until it has moved as far as it was clear.
        room, before = np.zeros(len(points)), points
        for row, each in enumerate(X):
            moved = placed_points(each, points)
            room, before = room - np.linalg.norm(moved - before, axis=1), moved
            near = np.flatnonzero(((moved > low) & (moved < high)).all(axis=1) & (room <= 0.0))
            near = near[np.argsort(room[near])[: MOST_POINTS if row else None]]
            rows, sunk = sink(other, moved[near], row)
            room[near[rows]] = -sunk
        if depths[row := int(np.argmax(depths))]:  # the worst gets a closer look
            place = places[row] if own == b else placed_points(X_ab[row], places[row])
            close = surface.within(place - depths[row], place + depths[row], MOST_POINTS)[0]
            sink(other, placed_points(X[row], close), row)
    return depths, places


def _probes(mesh: SurfaceMesh, surface: Surface) -> np.ndarray:
    spread = surface.within(np.full(3, -np.inf), np.full(3, np.inf), 3 * MOST_CORNERS)[0]
    return np.vstack([mesh.vertices[:: len(mesh.vertices) // MOST_CORNERS + 1], spread])
