"""The meshes that objects show, their instances' too, in world coordinates in the rest pose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...solver.geometry.mesh import SurfaceMesh
from ..animation.sampling import Poses
from ..animation.stepping import revealed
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
    has_nodes = each.type == "MESH" and any(m.type == "NODES" for m in each.modifiers)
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


def sources_of(rest: Poses, objects: Sequence[Any]) -> list[Source]:
    """The scene must be on its start frame, without its bake. Those with no faces are left out."""
    scene, found = rest.animation.scene, []
    placed: dict[Any, list[Source]] = defaultdict(list)
    rest.prepare(map(Part, objects))
    with revealed(scene, objects):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for each in (each for each in objects if each.type in SHAPED):
            evaluated = each.evaluated_get(depsgraph)
            data = (
                evaluated.data
                if each.type == "MESH" and each.mode != "EDIT"
                else evaluated.to_mesh()
            )
            if each.instance_type not in ON_MESH:
                found.append(Source(each, world_mesh(data, rest(Part(each))[0])))
            evaluated.to_mesh_clear()
        for owner, number, each in instances(depsgraph, list(filter(has_instances, objects))):
            if each.object.type == "MESH" and number <= MOST_INSTANCES:
                mesh = world_mesh(each.object.data, np.array(each.matrix_world))
                placed[owner].append(Source(owner, mesh, number))
    found += [each for own in placed.values() if len(own) <= MOST_INSTANCES for each in own]
    return [
        each for each in found if len(each.mesh.triangles) and np.isfinite(each.mesh.vertices).all()
    ]


def box_of(rest: Poses, each: Any) -> np.ndarray:
    """The lowest and the highest corner, without reading the mesh."""
    X = rest(Part(each))[0]
    corners = np.array(each.bound_box if each.type in SHAPED else [(0.0, 0.0, 0.0)])
    corners = corners @ X[:3, :3].T + X[:3, 3]
    return np.array([corners.min(axis=0), corners.max(axis=0)])
