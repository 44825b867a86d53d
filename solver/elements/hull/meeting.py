"""Finds what hulls have met in a motion, and gives them forces for it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...spatial.frames import axes_along
from ...spatial.poses import inverse
from ...spatial.values import UP, Mesh
from ..contact.shapes import Shape
from ..terrain.index import boxes_and_leaves, index_of
from .element import Hull

RATE = 60.0  # poses a second that are looked at
MARGIN = 1e-3  # of the hull's length
POSES_AT_ONCE, TRIANGLES_AT_ONCE = 4096, 2048


def armed(motion: Any) -> tuple[Hull, ...]:
    """The motion's hulls, with what they have come to touch added."""
    mechanism = motion.mechanism
    met: dict[Hull, set[str]] = {each: set(each.touching) for each in mechanism.hulls}
    passed = {hull: {each.name for each in hull.starts_inside(motion)} for hull in met}
    times = np.append(np.arange(0.0, motion.end, 1.0 / RATE), motion.end)
    for first in range(0, len(times) if met else 0, POSES_AT_ONCE):
        sample = motion.at(times[first : first + POSES_AT_ONCE], mended=False)
        for hull, names in met.items():
            D = sample.displacement(hull.body)
            known = names | passed[hull]
            for each in (each for each in hull.obstacles(mechanism) if each.name not in known):
                if _meets(hull.mesh, inverse(sample.displacement(each.body)) @ D, each):
                    names.add(each.name)
    return tuple(replace(hull, touching=tuple(sorted(names))) for hull, names in met.items())


def _meets(hull: Mesh, X: np.ndarray, obstacle: Shape) -> bool:
    """In any of these poses, which are seen from the obstacle. It may err towards yes."""
    margin = MARGIN * np.ptp(hull.vertices, axis=0).max()
    if obstacle.mesh is None:
        lowest = (X[:, 2, :3] @ hull.vertices.T).min(axis=1) + X[:, 2, 3]
        return bool(lowest.min() < obstacle.point[2] + margin)
    x, y = np.linalg.eigh(np.cov(hull.vertices[:, :2].T))[1][:, 1]
    axes = axes_along(UP, (x, y, 0.0))
    own = hull.vertices @ axes
    middle, halves = 0.5 * (own.max(axis=0) + own.min(axis=0)), 0.5 * np.ptp(own, axis=0) + margin
    R, centres = X[:, :3, :3] @ axes, X[:, :3, :3] @ axes @ middle + X[:, :3, 3]
    pose, corners = _near(obstacle.mesh, R, centres, halves)
    solid = SurfaceMesh(own - middle, hull.triangles)
    for first in range(0, len(pose), TRIANGLES_AT_ONCE):
        rows = slice(first, first + TRIANGLES_AT_ONCE)
        seen = (corners[rows] - centres[pose[rows], None]) @ R[pose[rows]]
        is_near = np.all((seen.min(axis=1) < halves) & (seen.max(axis=1) > -halves), axis=1)
        if is_near.any() and _any_within(seen[is_near], solid, margin):
            return True
    return False


def _near(
    mesh: Mesh, R: np.ndarray, centres: np.ndarray, halves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a pose and a triangle whose leaf meets the hull's box."""
    boxes, leaves = boxes_and_leaves(index_of(mesh).breaks)
    sizes = np.abs(R)
    reaches = sizes @ halves
    lows, highs = centres - reaches, centres + reaches
    pose, box = np.arange(len(R)), np.ones(len(R), dtype=int)
    for level in range((len(boxes) // 2).bit_length()):
        if level:
            pose, box = np.tile(pose, 2), np.concatenate([2 * box, 2 * box + 1])
        low, high = boxes[box, :3], boxes[box, 3:]
        near = np.flatnonzero(np.all((low < highs[pose]) & (high > lows[pose]), axis=1))
        pose, box, low, high = pose[near], box[near], low[near], high[near]
        apart = np.einsum("ni,nij->nj", 0.5 * (low + high) - centres[pose], R[pose])
        room = halves + np.einsum("ni,nij->nj", 0.5 * (high - low), sizes[pose])
        near = np.flatnonzero(np.all(np.abs(apart) < room, axis=1))
        pose, box = pose[near], box[near]
    return np.repeat(pose, leaves.shape[1]), leaves[box - len(boxes) // 2].reshape(-1, 3, 3)


def _any_within(corners: np.ndarray, solid: SurfaceMesh, margin: float) -> bool:
    """Whether some triangle is parted from the solid by neither its own plane nor a face's."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    heights = normals @ solid.vertices.T - np.sum(normals * corners[:, 0], axis=1, keepdims=True)
    slack = margin * np.linalg.norm(normals, axis=1)
    corners = corners[(heights.min(axis=1) < slack) & (heights.max(axis=1) > -slack)]
    levels = np.sum(solid.normals * solid.centres, axis=1)
    outside = (corners @ solid.normals.T).min(axis=1) - levels
    return bool(np.any(outside.max(axis=1) < margin))
