"""The meshes that objects show, their instances' too, in world coordinates in the rest pose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...solver.geometry.mesh import SurfaceMesh
from ...solver.spatial.poses import placed_points
from ..animation.sampling import Poses
from ..animation.stepping import revealed
from ..host.arrays import column
from ..host.modifiers import own_modifiers, without_picture
from ..host.parts import SHAPED, Part
from .meshes import world_mesh

MOST_INSTANCES = 2000  # of one object: more are grass or gravel
ON_MESH = {"VERTS", "FACES"}  # these instance their children, which do not render themselves


@dataclass(frozen=True, eq=False)
class Source:
    object: Any
    mesh: SurfaceMesh
    instance: int | None = None  # its number among the object's

    @property
    def is_seen(self) -> bool:
        return bool(self.object.visible_get() and not self.object.hide_render)


def has_instances(each: Any) -> bool:
    has_nodes = each.type == "MESH" and any(m.type == "NODES" for m in own_modifiers(each))
    return bool(each.instance_type != "NONE" or has_nodes)


def originals_of(owner: Any) -> Sequence[Any]:
    """The objects that it shows copies of, other than by nodes."""
    if owner.instance_type in ON_MESH:
        return list(owner.children_recursive)
    return list(owner.instance_collection.all_objects) if owner.instance_collection else []


def instances(depsgraph: Any, owners: Sequence[Any]) -> Any:
    """Yields the owner, the number and the instance, which lasts only until the next."""
    counts = dict.fromkeys(owners, 0)
    for each in depsgraph.object_instances if owners else ():
        if each.is_instance and (owner := each.parent.original) in counts:
            counts[owner] += 1
            yield owner, counts[owner] - 1, each


def sources_of(rest: Poses, objects: Sequence[Any], material: Any = None) -> list[Source]:
    """Shapes are as Blender has them now. With a `material`, only its faces count."""
    scene, found = rest.animation.scene, []
    placed: dict[Any, list[Source]] = defaultdict(list)
    rest.prepare(map(Part, objects))
    with revealed(scene, objects), without_picture(objects):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for each in (each for each in objects if each.type in SHAPED):
            evaluated = each.evaluated_get(depsgraph)
            data = (
                evaluated.data
                if each.type == "MESH" and each.mode != "EDIT"
                else evaluated.to_mesh()
            )
            if each.instance_type not in ON_MESH:
                mesh = world_mesh(data, rest(Part(each))[0])
                found.append(Source(each, _painted(mesh, evaluated, data, material)))
            evaluated.to_mesh_clear()
        for owner, number, each in instances(depsgraph, list(filter(has_instances, objects))):
            if each.object.type == "MESH" and number <= MOST_INSTANCES:
                X, now = np.array(each.matrix_world), np.array(each.parent.matrix_world)
                if not np.allclose(now, rest(Part(owner))[0], 0.0, 1e-5):  # it is keyed or baked
                    X = rest(Part(owner))[0] @ np.linalg.pinv(now) @ X
                mesh = _painted(
                    world_mesh(each.object.data, X), each.object, each.object.data, material
                )
                placed[owner].append(Source(owner, mesh, number))
    found += [each for own in placed.values() if len(own) <= MOST_INSTANCES for each in own]
    return [
        each for each in found if len(each.mesh.triangles) and np.isfinite(each.mesh.vertices).all()
    ]


def _painted(mesh: SurfaceMesh, evaluated: Any, data: Any, material: Any) -> SurfaceMesh:
    if not (material and len(mesh.triangles)):
        return mesh
    slots = [slot.material for slot in evaluated.material_slots] or list(data.materials)
    numbers = [n for n, each in enumerate(slots) if each and each.original == material]
    is_painted = np.isin(column(data.loop_triangles, "material_index", np.int32)[:, 0], numbers)
    used, triangles = np.unique(mesh.triangles[is_painted], return_inverse=True)
    return SurfaceMesh(mesh.vertices[used], triangles.reshape(-1, 3))


def box_of(rest: Poses, each: Any) -> np.ndarray:
    """The lowest and the highest corner, without reading the mesh."""
    X = rest(Part(each))[0]
    corners = np.array(each.bound_box if each.type in SHAPED else [(0.0, 0.0, 0.0)])
    corners = placed_points(X, corners)
    return np.array([corners.min(axis=0), corners.max(axis=0)])
