"""How deep two moving parts are in each other."""

from collections.abc import Callable, Sequence

import numpy as np

from ..geometry.mesh import SurfaceMesh, dots
from ..spatial.poses import affine_inverse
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
    for own, other, X in ((a, b, X_ba), (b, a, affine_inverse(X_ba))):
        mesh, points = meshes[other], _probes(meshes[own])
        low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        # A point needs no new look until it has moved as far as it was clear.
        room, before = np.zeros(len(points)), points
        for row, each in enumerate(X):
            moved = points @ each[:3, :3].T + each[:3, 3]
            room, before = room - np.linalg.norm(moved - before, axis=1), moved
            near = np.flatnonzero(((moved > low) & (moved < high)).all(axis=1) & (room <= 0.0))
            near = near[np.argsort(room[near])[: MOST_POINTS if row else None]]
            rows, found, faces = nearest(other, moved[near], float((high - low).max()))
            gaps = found - moved[near[rows]]
            sunk = np.linalg.norm(gaps, axis=1) * np.sign(dots(gaps, mesh.normals[faces]))
            room[near[rows]] = -sunk
            for index in np.argsort(-sunk)[:DOUBTS]:
                point = near[rows[index]]
                if sunk[index] > depths[row] and is_inside(other, moved[point]):
                    depths[row], places[row] = sunk[index], (moved if own == a else points)[point]
    return depths, places


def _probes(mesh: SurfaceMesh) -> np.ndarray:
    spread = Surface(mesh).within(np.full(3, -np.inf), np.full(3, np.inf), 3 * MOST_CORNERS)[0]
    return np.vstack([mesh.vertices[:: len(mesh.vertices) // MOST_CORNERS + 1], spread])
