"""Lays a mesh out for the routines: a record for each triangle, in a tree of boxes."""

from dataclasses import dataclass

import numpy as np

from ...geometry import mesh as geometry
from ...geometry.mesh import dots, sums, unit
from ...geometry.remembering import by_mesh
from ...geometry.trees import box_tree
from ...spatial.values import Mesh
from . import pad as at
from .walking import LONGEST_MITRE

FLAT = 1e-3  # radians between faces: less is rounding error
MOST_PLAIN_RIDGES = 100
STUD_SPACING = 0.4  # of the size, at most


@dataclass(frozen=True, eq=False)
class ShapeTree:
    words: np.ndarray  # in world axes, about the centre
    centre: np.ndarray
    size: float  # the radius of a ball around it
    thickness: float  # a typical one; 0 for an open surface
    is_faceted: bool  # it has many ridges, as where it stands for a curved surface


@by_mesh
def tree_of(mesh: Mesh, studded: bool) -> ShapeTree | None:
    """None if it has no area. `studded` puts tips all over it, for terrain's crests to meet."""
    used = mesh.vertices[mesh.triangles.ravel()]
    centre = 0.5 * (used.min(axis=0) + used.max(axis=0))
    size = float(np.linalg.norm(used - centre, axis=1).max())
    surface = geometry.SurfaceMesh(
        mesh.vertices - centre, mesh.triangles.astype(np.int64)
    ).cleaned()
    if not len(surface.triangles):
        return None
    records, is_closed = _records(surface)
    is_faceted = bool(records[:, at.RIDGES : at.TIPS].sum() > MOST_PLAIN_RIDGES)
    if studded:
        records = _studded(surface.vertices[surface.triangles], STUD_SPACING * size)
    volume = dots(surface.centres, surface.area_vectors).sum() / 3.0
    thickness = float(2.0 * volume / surface.areas.sum()) if is_closed else 0.0
    return ShapeTree(_in_boxes(records), centre, size, thickness, is_faceted)


def _records(surface: geometry.SurfaceMesh) -> tuple[np.ndarray, bool]:
    # Each edge and corner belongs to its first triangle, and a small one is near the fewest others.
    spans = np.ptp(surface.vertices[surface.triangles], axis=1).sum(axis=1)
    order = np.argsort(spans, kind="stable")
    surface = geometry.SurfaceMesh(surface.vertices, surface.triangles[order])
    vertices, triangles, sides = surface.vertices, surface.triangles, surface.sides
    corners, count = triangles.ravel(), len(vertices)
    keys = sides.min(axis=1) * count + sides.max(axis=1)
    _, first, edges, uses = np.unique(keys, True, True, True)
    is_closed = bool(np.all(uses % 2 == 0))

    # Where two faces meet in a ridge, each falls away from the sum of their normals.
    normals = np.repeat(surface.normals, 3, axis=0)
    along = vertices[sides[:, 1]] - vertices[sides[:, 0]]
    inwards = unit(np.cross(normals, along))
    fold = sums(edges, inwards)
    is_wound_alike = np.bincount(edges, np.sign(sides[:, 1] - sides[:, 0])) == 0
    is_valley = (dots(fold, sums(edges, normals)) > 0) & is_wound_alike & (uses == 2) & is_closed
    is_ridge = (np.linalg.norm(fold, axis=1) > FLAT) & ~is_valley
    ridges, tips = np.zeros(len(sides)), np.zeros(len(sides))
    ridges[first[is_ridge]] = 1.0
    numbers, owners = np.unique(corners, return_index=True)
    tips[owners[np.isin(numbers, sides[first[is_ridge]])]] = 1.0

    # Faces less edges plus the corner must count once, around every vertex.
    faces_at = np.bincount(corners, minlength=count)
    doubled_at = np.bincount(sides[first].ravel(), np.repeat(uses - 1, 2), count)
    columns = [
        vertices[corners],
        _mitres(corners, normals, along)[corners],
        1.0 - 1.0 / uses[edges],
        (1.0 - faces_at + doubled_at)[corners] / faces_at[corners],
        ridges,
        tips,
    ]
    return np.hstack([each.reshape(len(triangles), -1) for each in columns]), is_closed


def _mitres(corners: np.ndarray, normals: np.ndarray, along: np.ndarray) -> np.ndarray:
    """For each vertex, the move that takes all of its faces one unit inwards, as nearly as any."""
    leaving = unit(along).reshape(-1, 3, 3)
    angles = np.arccos(np.clip(-dots(leaving, np.roll(leaving, 1, axis=1)), -1.0, 1.0))
    weighted = normals * angles.reshape(-1, 1)
    spread = sums(corners, (weighted[:, :, None] * normals[:, None, :]).reshape(-1, 9))
    system = spread.reshape(-1, 3, 3) + 1e-5 * np.eye(3)
    mitres = -np.linalg.solve(system, sums(corners, weighted)[:, :, None])[:, :, 0]
    lengths = np.linalg.norm(mitres, axis=1, keepdims=True)
    return np.asarray(mitres * LONGEST_MITRE / np.maximum(lengths, LONGEST_MITRE))


def _studded(corners: np.ndarray, spacing: float) -> np.ndarray:
    """Records that hold only tips, from triangles that are halved until they are small."""
    small = []
    while len(corners):
        lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        is_long = lengths.max(axis=1) > spacing
        small.append(corners[~is_long])
        order = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners, order[:, :, None], axis=1)[is_long].swapaxes(0, 1)
        middle = 0.5 * (a + b)
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    points = np.concatenate(small).reshape(-1, 3)
    tips = np.zeros(len(points))
    tips[np.unique(points, axis=0, return_index=True)[1]] = 1.0
    records = np.zeros((len(points) // 3, at.TRIANGLE_WORDS))
    records[:, :9], records[:, at.TIPS :] = points.reshape(-1, 9), tips.reshape(-1, 3)
    return records


def _in_boxes(records: np.ndarray) -> np.ndarray:
    records, boxes = box_tree(records, leaf=1, axes=3)
    low, high = boxes[:, :3], boxes[:, 3:]
    words = np.hstack([0.5 * (low + high), 0.5 * (high - low)]).ravel()
    return np.concatenate([[len(boxes) // 2, at.BOXES + len(words)], words, records.ravel()])
