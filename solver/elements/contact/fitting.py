"""Exact shapes for meshes that stand for them, and meshes to show exact shapes with."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...geometry import mesh as geometry
from ...spatial.frames import as_vector, axes_along
from ...spatial.values import Mesh, Vector
from .shapes import BOX_TRIANGLES, Shape, box_mesh

ON_SURFACE = 1e-3  # of the radius: how near to an exact shape each vertex must be
DEEPEST_FACET = {"box": 1e-4, "sphere": 0.07, "cylinder": 0.021, "capsule": 0.04}  # likewise
LEAST_FILL = 0.85  # of the exact shape's volume
SIDES = 48


@lru_cache(maxsize=256)
def fitted(mesh: Mesh, kind: str, axis: Vector, axis2: Vector) -> Shape:
    """A nameless shape of this type around the mesh, whose own Z and X are given.

    "auto" is the exact shape that the mesh is a solid model of, or else the mesh.
    """
    surface = geometry.SurfaceMesh(mesh.vertices, mesh.triangles)
    if kind == "mesh" or not surface.areas.any():
        return Shape("", "mesh", mesh=mesh)
    points = mesh.vertices[np.unique(mesh.triangles)]
    centre = surface.areas @ surface.centres / surface.areas.sum()
    own = axes_along(axis, axis2)
    if kind == "plane":
        top = centre + own[:, 2] * ((points - centre) @ own[:, 2]).max()
        return Shape("", "plane", point=as_vector(top), axis=axis)
    # A rotation that has been applied to the mesh still shows in how its vertices spread.
    principal = np.linalg.eigh(np.cov(points.T))[1]
    frames = [np.roll(axes, turn, axis=1) for axes in (own, principal) for turn in range(3)]
    volume = geometry.dots(surface.centres - centre, surface.area_vectors).sum() / 3.0
    for each in DEEPEST_FACET if kind == "auto" else [kind]:
        around = [_around(each, points, centre, axes) for axes in frames]
        least = min(map(_volume, around))
        shape = next(found for found in around if _volume(found) <= 1.0001 * least)
        if kind != "auto" or (volume > LEAST_FILL * least > 0 and _lies_on(shape, points, surface)):
            return shape
    return Shape("", "mesh", mesh=mesh)


def _around(kind: str, points: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> Shape:
    local = (points - centre) @ axes
    middle, sides = 0.5 * (local.min(axis=0) + local.max(axis=0)), np.ptp(local, axis=0)
    if kind == "sphere":
        radius = float(np.linalg.norm(local, axis=1).max())
        return Shape("", "sphere", point=as_vector(centre), radius=radius)
    shape = Shape("", "box", point=as_vector(centre + axes @ middle), axis=as_vector(axes[:, 2]))
    if kind == "box":
        return replace(shape, axis2=as_vector(axes[:, 0]), size=as_vector(sides))
    radius, length = float(np.hypot(*local[:, :2].T).max()), float(sides[2])
    shape = replace(shape, point=as_vector(centre + axes[:, 2] * middle[2]), radius=radius)
    if kind == "cylinder":
        return replace(shape, type="cylinder", length=length)
    return replace(shape, type="capsule", length=max(length - 2.0 * radius, 1e-6 * radius))


def _volume(shape: Shape) -> float:
    ends = 4.0 / 3.0 * shape.radius if shape.type in ("sphere", "capsule") else 0.0
    return float(np.prod(shape.size) + np.pi * shape.radius**2 * (shape.length + ends))


def _lies_on(shape: Shape, points: np.ndarray, surface: geometry.SurfaceMesh) -> bool:
    radius = shape.radius or 0.5 * max(shape.size)
    at_vertices, at_faces = (np.abs(_depths(shape, at)).max() for at in (points, surface.centres))
    limit = DEEPEST_FACET[shape.type]
    return bool(at_vertices < min(ON_SURFACE, limit) * radius and at_faces < limit * radius)


def _depths(shape: Shape, points: np.ndarray) -> np.ndarray:
    local = np.abs((points - shape.point) @ axes_along(shape.axis, shape.axis2))
    across, along = np.hypot(local[:, 0], local[:, 1]), local[:, 2] - 0.5 * shape.length
    if shape.type == "box":
        return np.asarray((0.5 * np.array(shape.size) - local).min(axis=1))
    if shape.type == "cylinder":
        return np.asarray(np.minimum(shape.radius - across, -along))
    return np.asarray(shape.radius - np.hypot(across, np.maximum(along, 0.0)))


def model_of(shape: Shape, plane_width: float) -> Mesh:
    """In the shape's own frame. Fitting the shape's type to it gives the shape again."""
    if shape.mesh and shape.type == "mesh":
        local = (shape.mesh.vertices - shape.point) @ axes_along(shape.axis, shape.axis2)
        return Mesh(local, shape.mesh.triangles)
    if shape.type == "box":
        return box_mesh(shape.size)
    if shape.type == "plane":
        return Mesh(box_mesh((plane_width, plane_width, 0.0)).vertices, BOX_TRIANGLES[-2:])
    half = 0.0 if shape.type == "sphere" else 0.5 * shape.length
    radii, heights = np.array([0.0, shape.radius]), np.array([half, half])
    if shape.type != "cylinder":
        angles = np.linspace(0.0, 0.5 * np.pi, SIDES // 4 + 1)
        radii, heights = shape.radius * np.sin(angles), half + shape.radius * np.cos(angles)
    lower = slice(None, None, -1) if half else slice(-2, None, -1)
    radii, heights = np.r_[radii, radii[lower]][:, None], np.r_[heights, -heights[lower]][:, None]
    turn = np.linspace(0.0, 2.0 * np.pi, SIDES, endpoint=False)
    rings = np.dstack(np.broadcast_arrays(radii * np.cos(turn), radii * np.sin(turn), heights))
    grid = np.arange(rings.size // 3).reshape(-1, SIDES)
    a, b, c, d = grid[:-1], grid[1:], np.roll(grid[1:], -1, 1), np.roll(grid[:-1], -1, 1)
    triangles = np.dstack([a, b, c, a, c, d]).reshape(-1, 3)
    welded = geometry.SurfaceMesh(rings.reshape(-1, 3), triangles).cleaned()
    used, triangles = np.unique(welded.triangles, return_inverse=True)
    return Mesh(welded.vertices[used], triangles)
