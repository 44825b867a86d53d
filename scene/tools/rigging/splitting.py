"""One mesh object into an object for each of its loose parts."""

from typing import Any

import bmesh
import bpy
import numpy as np

from ....solver.errors import TrunnionError
from ....solver.geometry.mesh import loose_parts
from ...host.arrays import column
from ...host.parts import Part


def count_parts(each: Any) -> int:
    return len(np.unique(part_numbers(each.data))) if each.type == "MESH" else 1


def check_can_split(each: Any) -> None:
    for wrong, advice in (
        (each.type != "MESH", "is not a mesh. Convert it to one"),
        (each.library or each.override_library, "is linked from another file. Make it local"),
        (each.mode == "EDIT", "is in Edit Mode. Leave that"),
        (Part(each).role, "is already part of a mechanism. Remove it from that"),
    ):
        if wrong:
            raise TrunnionError(f"{each.name!r} {advice} before splitting it", [each.name])


def split(whole: Any) -> list[Any]:
    """The object itself keeps the first part. Other users of its mesh are not affected."""
    original, parts = whole.data, part_numbers(whole.data)
    if not parts.any():
        return [whole]
    whole.data, *others = _divide(original.copy(), parts)
    if not original.users:
        bpy.data.meshes.remove(original)
    pieces = [whole]
    for mesh in others:
        piece = whole.copy()
        piece.data = mesh
        for collection in whole.users_collection:
            collection.objects.link(piece)
        pieces.append(piece)
    return pieces


def part_numbers(mesh: Any) -> np.ndarray:
    edges = column(mesh.edges, "vertices", np.int32, 2).astype(np.int64)
    sides = edges[column(mesh.loops, "edge_index", np.int32)[:, 0]]
    return loose_parts(column(mesh.vertices, "co", np.float32, 3).astype(float), edges, sides)


def _divide(mesh: Any, parts: np.ndarray) -> list[Any]:
    """By halves, so that an assembly of hundreds of parts is copied only a few times."""
    if parts.min() == parts.max():
        return [mesh]
    low = parts <= (parts.min() + parts.max()) // 2
    meshes = []
    for half, kept in ((mesh, low), (mesh.copy(), ~low)):
        editable = bmesh.new()
        editable.from_mesh(half)
        unwanted = [vertex for vertex, keep in zip(editable.verts, kept, strict=True) if not keep]
        bmesh.ops.delete(editable, geom=unwanted)
        editable.to_mesh(half)
        editable.free()
        meshes += _divide(half, parts[kept])
    return meshes
