"""Objects' geometry in world coordinates, in the rest pose."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ...solver.geometry.fitting import Feature
from ...solver.geometry.mesh import SurfaceMesh
from ...solver.geometry.selection import recognise
from ...solver.spatial.poses import placed_points
from ..animation.sampling import rest_matrix, true_matrices
from ..animation.stepping import revealed
from ..host.arrays import column
from ..host.modifiers import without_picture
from ..host.parts import Part


def evaluated_meshes(scene: bpy.types.Scene, objects: Sequence[Any]) -> list[SurfaceMesh]:
    """With modifiers applied, so that a hole cut by a Boolean counts."""
    rest = true_matrices(scene, map(Part, objects), [scene.frame_start])
    meshes = []
    with revealed(scene, objects), without_picture(objects):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for each in objects:
            source = each.evaluated_get(depsgraph)
            meshes.append(world_mesh(source.to_mesh(), rest[Part(each)][0]))
            source.to_mesh_clear()
    return meshes


def has_selection(each: Any) -> bool:
    return each.type == "MESH" and bool(_selected(each).any())


def selected_feature(scene: bpy.types.Scene, each: Any) -> Feature:
    """What the selected vertices of a mesh object stand for."""
    advice = "select a circle, hole, cylinder, sphere, edge or flat face"
    if not has_selection(each):
        raise TrunnionError(f"Nothing is selected on {each.name!r}: {advice}", [each.name])
    chosen = _selected(each)
    whole = world_mesh(each.data, rest_matrix(scene, Part(each)))
    triangles = whole.triangles[chosen[whole.triangles].all(axis=1)]
    feature = recognise(SurfaceMesh(whole.vertices[chosen], (np.cumsum(chosen) - 1)[triangles]))
    if feature is None:
        message = f"The selection on {each.name!r} has no centre and axis: {advice}"
        raise TrunnionError(message, [each.name])
    return feature


def _selected(each: Any) -> np.ndarray:
    each.update_from_editmode()
    return column(each.data.vertices, "select", bool)[:, 0]


def world_mesh(data: Any, X: np.ndarray) -> SurfaceMesh:
    if data is None or not data.vertices:
        return SurfaceMesh(np.zeros((0, 3)), np.zeros((0, 3), dtype=np.int64))
    # The attribute is much quicker to read, but is not there in Edit Mode.
    source = (
        (data.vertices, "co") if data.is_editmode else (data.attributes["position"].data, "vector")
    )
    vertices = placed_points(X, column(*source, np.float32, 3))
    return SurfaceMesh(
        vertices, column(data.loop_triangles, "vertices", np.int32, 3).astype(np.int64)
    )
