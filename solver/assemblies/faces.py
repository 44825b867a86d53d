"""Round faces on which two parts meet, as the links of a robot do where no bearing is modelled."""

import numpy as np

from ..geometry.fitting import principal_axes, upright
from ..geometry.mesh import dots, unit
from .shapes import OFFSET, TILT, Line, Shape
from .touches import NEAR, Touch

FEWEST_POINTS = 12
OUT_OF_ROUND = 0.03  # of the radius
FACING = 0.97
LEAST_BOSS = 0.05  # its radius, over the size of the smaller part
SHARE = 0.3  # of the places where they meet, that are beside a boss
_ANGLES = np.linspace(0.0, 2.0 * np.pi, 24, endpoint=False)
_TERMS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.ones(24)])
_FIT = np.linalg.pinv(_TERMS)


def round_face(first: Shape, second: Shape, touch: Touch) -> Line | None:
    points = touch.points if len(touch.points) >= FEWEST_POINTS else touch.near
    if len(points) < FEWEST_POINTS:
        return None
    if points is touch.points:
        axis = np.linalg.eigh(touch.normals.T @ touch.normals)[1][:, 2]
        points = points[np.abs(touch.normals @ axis) > 0.8]
    else:
        axis = principal_axes(points - points.mean(axis=0))[1][0]
    depth = NEAR * min(first.size, second.size)
    if len(points):  # a fork has two such faces, and one will do
        heights = points @ axis
        points = points[np.abs(heights - np.sort(heights)[len(heights) // 2]) < depth]
    if len(points) < FEWEST_POINTS // 2:
        return None
    middle = points.mean(axis=0)
    seen = Line(middle, axis, float(np.linalg.norm(points - middle, axis=1).max()))
    found = (_outline(each, seen, depth) for each in sorted((first, second), key=lambda s: s.size))
    return next((e for e in found if e and touch.stops_turning(e.point, e.axis) < 2), None)


def shared_boss(first: Shape, second: Shape, touch: Touch) -> Line | None:
    """An axis about which both are rounded, where they meet and could turn."""
    smaller = min(first.size, second.size)
    if not (first.cylinders and second.cylinders) or len(touch.near) < FEWEST_POINTS:
        return None
    (p, u, r, length, _, _), (q, v, s, other_length, _, _) = first.columns, second.columns
    apart, radii = q - p[:, None], np.maximum(r[:, None], s)
    misses = dots(apart, apart) - dots(apart, u[:, None]) ** 2
    is_shared = (1.0 - (u @ v.T) ** 2 < TILT**2) & (misses < (OFFSET * radii) ** 2)
    is_shared &= radii > LEAST_BOSS * smaller
    merits = np.sqrt((r * length)[:, None] * s * other_length)
    for row, column in sorted(np.argwhere(is_shared).tolist(), key=lambda e: -merits[e[0], e[1]]):
        line = Line(p[row], u[row], float(radii[row, column]))
        beside = touch.near[np.abs(line.around(touch.near)) < 2.0 * line.radius]
        if len(beside) > SHARE * len(touch.near) and touch.stops_turning(p[row], u[row]) < 2:
            return Line(p[row] + u[row] * np.median(line.heights(beside)), u[row], line.radius)
    return None


def _outline(shape: Shape, seen: Line, depth: float) -> Line | None:
    """Of the part's own face around the place where it was seen to touch, if that is round."""
    mesh = shape.mesh
    near = np.flatnonzero(np.abs(seen.heights(mesh.centres)) < depth)
    cosines = mesh.normals[near] @ seen.axis
    is_face = (np.abs(cosines) > FACING) & (
        np.abs(seen.around(mesh.centres[near])) < 1.4 * seen.radius
    )
    if not is_face.any():
        return None
    axis = upright(unit(np.sign(cosines[is_face]) @ mesh.area_vectors[near[is_face]]))
    plane = Line(seen.point, axis, 0.0)
    places = plane.around(mesh.vertices[mesh.triangles[near[is_face]].ravel()])
    reaches = (_TERMS[:, :2] @ [places.real, places.imag]).max(axis=1)
    x, y, radius = terms = _FIT @ reaches
    is_round = np.abs(_TERMS @ terms - reaches).max() < OUT_OF_ROUND * radius
    if not (is_round and np.hypot(x, y) < 0.5 * radius and radius > 0.6 * seen.radius):
        return None
    return Line(seen.point + (x, y) @ plane.across, axis, float(radius))
