"""Searches of many meshes, by Blender's trees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...solver.geometry.mesh import SurfaceMesh

RAYS = ((0.6, 0.5, 0.62), (-0.6, -0.5, 0.62), (0.6, -0.5, -0.62), (-0.6, 0.5, -0.62))


class Trees:
    """Each is built when first wanted, about its mesh's own middle, since Blender's are float32."""

    def __init__(self, meshes: Sequence[SurfaceMesh]) -> None:
        self._meshes = meshes
        self._trees: dict[int, tuple[Any, np.ndarray]] = {}

    def nearest(
        self, index: int, points: np.ndarray, reach: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of the points that are within reach, and the nearest points and triangles."""
        if not len(points):
            return np.zeros(0, dtype=int), np.zeros((0, 3)), np.zeros(0, dtype=int)
        tree, middle = self._tree(index)
        hits = (tree.find_nearest(each, reach) for each in (points - middle).tolist())
        rows = [(row, *hit[0], hit[2]) for row, hit in enumerate(hits) if hit[2] is not None]
        found = np.array(rows).reshape(-1, 5)
        return found[:, 0].astype(int), found[:, 1:4] + middle, found[:, 4].astype(int)

    def is_inside(self, index: int, point: np.ndarray) -> bool:
        """Whether rays from it meet the backs of faces. Most will do, as a mesh may be open."""
        tree, middle = self._tree(index)
        hits = ((way, tree.ray_cast((point - middle).tolist(), way)[1]) for way in RAYS)
        return sum(normal is not None and normal.dot(way) > 0.0 for way, normal in hits) >= 3

    def _tree(self, index: int) -> tuple[Any, np.ndarray]:
        if index not in self._trees:
            mesh = self._meshes[index]
            middle = mesh.vertices.mean(axis=0)
            lists = (mesh.vertices - middle).tolist(), mesh.triangles.tolist()
            self._trees[index] = BVHTree.FromPolygons(*lists, all_triangles=True), middle
        return self._trees[index]
