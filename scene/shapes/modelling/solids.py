"""Closed shapes. A solid is a list of shells, so `+` joins two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bmesh
import bpy
import numpy as np
from numpy.typing import ArrayLike

from ....solver.geometry.fitting import across
from ....solver.geometry.mesh import unit
from ....solver.spatial.poses import placed_points
from .paints import Paint

CREASE = np.radians(35)

Profile = Sequence[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Shell:
    vertices: np.ndarray
    faces: Sequence[Sequence[int]]
    paint: Paint


Solid = list[Shell]


def skin(rings: np.ndarray, paint: Paint, *, closed: bool = False) -> Solid:
    """The surface through (R, C, 3) rings of points. It is capped, or closed on its first ring."""
    grid = np.arange(rings.size // 3).reshape(rings.shape[:2])
    below, above = (grid, np.roll(grid, -1, axis=0)) if closed else (grid[:-1], grid[1:])
    quads = np.dstack([below, np.roll(below, -1, axis=1), np.roll(above, -1, axis=1), above])
    caps = [] if closed else [grid[0].tolist(), grid[-1].tolist()]
    return [Shell(rings.reshape(-1, 3), quads.reshape(-1, 4).tolist() + caps, paint)]


def revolved(profile: Profile, start: ArrayLike, axis: ArrayLike, angles: np.ndarray) -> np.ndarray:
    """(profile, angles, 3): the (radius, height) points turned about an axis through `start`."""
    direction = unit(np.array(axis, dtype=float))
    spokes = np.column_stack([np.cos(angles), np.sin(angles)]) @ across(direction)
    return np.array([radius * spokes + height * direction for radius, height in profile]) + start


def whole_turn(corners: int) -> np.ndarray:
    return np.linspace(0, 2 * np.pi, corners, endpoint=False)


def lathe(
    profile: Profile, start: ArrayLike, axis: ArrayLike, paint: Paint, corners: int = 32
) -> Solid:
    """A turned part, with flat ends."""
    return skin(revolved(profile, start, axis, whole_turn(corners)), paint)


def ring(
    section: Profile, start: ArrayLike, axis: ArrayLike, paint: Paint, corners: int = 48
) -> Solid:
    """A turned part with a hole through it."""
    return skin(revolved(section, start, axis, whole_turn(corners)), paint, closed=True)


def rod(start: ArrayLike, end: ArrayLike, radius: float, paint: Paint, corners: int = 32) -> Solid:
    """A round bar with chamfered ends."""
    span = np.subtract(end, start)
    length = float(np.linalg.norm(span))
    edge = 0.1 * min(radius, length)
    profile = [(radius - edge, 0), (radius, edge), (radius, length - edge), (radius - edge, length)]
    return lathe(profile, start, span, paint, corners)


def ball(centre: ArrayLike, radius: float, paint: Paint) -> Solid:
    angles = np.linspace(0.1, np.pi - 0.1, 12)
    profile = [(radius * np.sin(angle), radius * np.cos(angle)) for angle in angles]
    return lathe(profile, centre, (0, 0, 1), paint, 24)


def box(low: ArrayLike, high: ArrayLike, paint: Paint) -> Solid:
    corners = [[(x, y, z) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))] for z in (0, 1)]
    return skin(np.where(corners, high, low).astype(float), paint)


def transformed(solid: Solid, matrix: Any) -> Solid:
    X = np.array(matrix)
    return [replace(shell, vertices=placed_points(X, shell.vertices)) for shell in solid]


def new_mesh(name: str, solid: Solid) -> bpy.types.Mesh:
    """Smooth shaded, with sharp creases and outward normals."""
    paints = list(dict.fromkeys(shell.paint for shell in solid))
    editable = bmesh.new()
    for shell in solid:
        vertices = [editable.verts.new(vertex) for vertex in shell.vertices]
        for indices in shell.faces:
            face = editable.faces.new([vertices[index] for index in indices])
            face.material_index, face.smooth = paints.index(shell.paint), True
    bmesh.ops.recalc_face_normals(editable, faces=list(editable.faces))
    mesh = bpy.data.meshes.new(name)
    editable.to_mesh(mesh)
    editable.free()
    mesh.set_sharp_from_angle(angle=CREASE)
    for paint in paints:
        mesh.materials.append(paint.material())
    return mesh
