"""A simple convex solid around many points."""

import numpy as np

from .mesh import SurfaceMesh, sums, unit


def convex_hull(points: np.ndarray, tolerance: float) -> tuple[SurfaceMesh, float] | None:
    """With few corners, and how far it leaves a point outside: at most `tolerance`.

    None if the points are flat.
    """
    corners = _tetrahedron(points, tolerance)
    if corners is None:
        return None
    faces = np.array([(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)])
    planes = _planes(corners, faces)
    is_kept = np.ones(4, dtype=bool)
    points, heights, owners = _outside(points, planes, 0)
    while len(points) and heights.max() > tolerance:
        tip = points[heights.argmax()]
        is_seen = is_kept & (planes[:, :3] @ tip - planes[:, 3] > 1e-6 * tolerance)
        sides = {
            (a, b)
            for face in faces[is_seen].tolist()
            for a, b in zip(face, face[1:] + face[:1], strict=True)
        }
        new = np.array([(a, b, len(corners)) for a, b in sorted(sides) if (b, a) not in sides])
        corners, first = np.vstack([corners, tip]), len(faces)
        faces, planes = np.vstack([faces, new]), np.vstack([planes, _planes(corners, new)])
        is_kept = np.append(is_kept & ~is_seen, np.ones(len(new), dtype=bool))
        is_orphan = is_seen[owners]
        adopted = _outside(points[is_orphan], planes[first:], first)
        points, heights, owners = (
            np.concatenate([each[~is_orphan], more])
            for each, more in zip((points, heights, owners), adopted, strict=True)
        )
    used, triangles = np.unique(faces[is_kept], return_inverse=True)
    return SurfaceMesh(corners[used], triangles.reshape(-1, 3)), float(heights.max(initial=0.0))


def swollen(hull: SurfaceMesh, by: float) -> SurfaceMesh:
    normals = unit(sums(hull.triangles.ravel(), np.repeat(hull.normals, 3, axis=0)))
    return SurfaceMesh(hull.vertices + by * normals, hull.triangles)


def _tetrahedron(points: np.ndarray, tolerance: float) -> np.ndarray | None:
    if len(points) < 4:
        return None
    corners = [points[np.argmax(points @ (0.8, 0.5, 0.3))]]
    rest = points - corners[0]
    for _ in range(3):
        farthest = np.einsum("ni,ni->n", rest, rest).argmax()
        if np.linalg.norm(rest[farthest]) <= tolerance:
            return None
        corners.append(points[farthest])
        along = unit(rest[farthest])
        rest = rest - np.outer(rest @ along, along)
    a, b, c, d = corners
    return np.array([a, c, b, d] if np.cross(b - a, c - a) @ (d - a) > 0 else corners)


def _planes(corners: np.ndarray, faces: np.ndarray) -> np.ndarray:
    normals = SurfaceMesh(corners, faces).normals
    return np.column_stack([normals, np.sum(normals * corners[faces[:, 0]], axis=1)])


def _outside(points: np.ndarray, planes: np.ndarray, first: int) -> tuple[np.ndarray, ...]:
    """The points that are outside any of these faces, how far, and outside which."""
    heights = points @ planes[:, :3].T - planes[:, 3]
    owners, most = heights.argmax(axis=1), heights.max(axis=1)
    return points[most > 0.0], most[most > 0.0], owners[most > 0.0] + first
