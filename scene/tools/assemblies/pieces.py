"""The parts of an assembly. One may be no object yet: a loose part of a mesh, or an instance."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ....solver.geometry.shells import divided
from ....solver.spatial.values import joined
from ...animation.sampling import Animation, Poses
from ...host.parts import SHAPED, Part
from ...shapes.helpers import without_helpers
from ...shapes.mass.bodies import has_mass
from ...shapes.meshes import world_mesh
from ...shapes.sources import instances, sources_of
from ..rigging import splitting


class Piece(NamedTuple):
    object: Any
    number: int | None = None  # among its object's loose parts or instances


def pieces_of(scene: bpy.types.Scene, objects: Sequence[Any]) -> dict[Piece, SurfaceMesh]:
    """Of these objects and all below them, in the rest pose. A lone mesh is taken apart."""
    given = set(objects)
    below = (
        e
        for e in scene.objects
        if has_mass(e) and not given.isdisjoint(p.object for p in Part(e).lineage())
    )
    chosen = given.intersection(filter(has_mass, given)).union(without_helpers(list(below)))
    ordered = sorted(chosen, key=lambda each: each.name_full)
    rest = Poses(Animation(scene), scene.frame_start)
    if len(ordered) == 1 and splitting.count_parts(whole := ordered[0]) > 1:
        mesh, parts = (
            world_mesh(whole.data, rest(Part(whole))[0]),
            splitting.part_numbers(whole.data),
        )
        return _divided(whole, mesh, parts[mesh.triangles[:, 0]])
    found = defaultdict(list)
    for source in sources_of(rest, ordered):
        is_instanced = source.object.type not in SHAPED
        found[Piece(source.object, source.instance if is_instanced else None)].append(source.mesh)
    return {
        piece: meshes[0] if len(meshes) == 1 else _joined(meshes) for piece, meshes in found.items()
    }


def _joined(meshes: list[SurfaceMesh]) -> SurfaceMesh:
    whole = joined(meshes)
    return SurfaceMesh(whole.vertices, whole.triangles.astype(np.int64))


def _divided(whole: Any, mesh: SurfaceMesh, parts: np.ndarray) -> dict[Piece, SurfaceMesh]:
    shells, numbers = divided(mesh, parts), np.unique(parts).tolist()
    own = (shells.only(np.array([index])) for index in range(len(shells)))
    return {
        Piece(whole, n): SurfaceMesh(e.vertices, e.triangles)
        for n, e in zip(numbers, own, strict=True)
    }


def objects_for(owner: Any) -> dict[int, Any]:
    """Makes an object of each of its pieces, by their numbers."""
    if owner.type == "MESH":
        return dict(enumerate(splitting.split(owner)))
    found = instances(bpy.context.evaluated_depsgraph_get(), [owner])
    placed = {n: (each.object.original, each.matrix_world.copy()) for _, n, each in found}
    made = {}
    for number, (original, world) in placed.items():
        if original.type != "EMPTY":
            piece = made[number] = original.copy()
            piece.animation_data_clear()
            piece.constraints.clear()
            piece.parent, piece.parent_type = owner, "OBJECT"
            piece.matrix_parent_inverse = owner.matrix_world.inverted_safe()
            piece.matrix_basis = world
            for collection in owner.users_collection:
                collection.objects.link(piece)
    owner.instance_type = "NONE"
    return made
