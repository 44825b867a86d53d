"""Measures the objects or bones that are given as wheels."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ....solver.spatial.poses import placed_points
from ....solver.vehicle.axles import WheelShape, fit_wheel
from ...host.arrays import column
from ...host.parts import SHAPED, Part, scene_parts
from ...rig.reader import Reader, body_name
from ...shapes.mass.shapes import skeleton
from ...shapes.meshes import evaluated_meshes
from .listing import CALLIPER


def surface(reader: Reader, part: Part, others: Collection[Part]) -> SurfaceMesh:
    """All that rides on a part and not on one of the `others`, in metres."""

    def is_ours(rider: Part) -> bool:
        return (
            next((each for each in rider.lineage() if each == part or each in others), None) == part
        )

    shaped = [each for each in reader.scene.objects if each.type in SHAPED]
    skinned = [each for each in shaped if part.bone and skeleton(each) == part.object]
    riding = [each for each in shaped if each not in skinned and is_ours(Part(each))]
    corners = [mesh.vertices[mesh.triangles] for mesh in evaluated_meshes(reader.scene, riding)]
    for each in skinned:
        bones = {
            g.index: Part(part.object, g.name)
            for g in each.vertex_groups
            if g.name in part.object.pose.bones
        }
        corners.append(
            _weighted(reader, each, part, {i for i, bone in bones.items() if is_ours(bone)})
        )
    vertices = np.concatenate([np.zeros((0, 3, 3)), *corners]).reshape(-1, 3) * reader.scale
    return SurfaceMesh(vertices, np.arange(len(vertices)).reshape(-1, 3))


def _weighted(reader: Reader, each: Any, bone: Part, groups: set[int]) -> np.ndarray:
    """The triangles that are weighted mostly to these groups, as the bone poses them."""
    data = each.data
    weights = [
        sum(m.weight for m in vertex.groups if m.group in groups) for vertex in data.vertices
    ]
    triangles = column(data.loop_triangles, "vertices", np.int32, 3)
    bound = reader.rest(Part(bone.object))[0] @ np.array(bone.owner.bone.matrix_local)
    X = reader.rest(bone)[0] @ np.linalg.inv(bound) @ reader.rest(Part(each))[0]
    vertices = placed_points(X, column(data.vertices, "co", np.float32, 3))
    return np.asarray(vertices[triangles[np.array(weights)[triangles].min(axis=1) > 0.5]])


def named_callipers(reader: Reader) -> list[Part]:
    found = [each for each in scene_parts(reader.scene) if CALLIPER.search(each.bone or each.name)]
    return [each for each in found if not each.role and each.parent not in found]


def measure_wheels(reader: Reader, wheels: Sequence[Part], others: set[Part]) -> list[WheelShape]:
    surfaces = {body_name(each): surface(reader, each, others) for each in wheels}
    return [fit_wheel(name, mesh.vertices, mesh.triangles) for name, mesh in surfaces.items()]
