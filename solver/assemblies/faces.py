"""Round faces on which two parts meet, as the links of a robot do where no bearing is modelled."""

import numpy as np

from ..geometry.fitting import principal_axes, upright
from ..geometry.mesh import unit
from .shapes import Line, Shape
from .touches import NEAR, Touch

FEWEST_POINTS = 12
OUT_OF_ROUND = 0.03  # of the radius
FACING = 0.97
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
