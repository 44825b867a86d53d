"""Tyres that are flat where they meet the road, by a modifier on each mesh of a wheel."""

from functools import partial
from typing import Any

import bpy
import numpy as np

from ...solver.spatial.poses import Array
from ...solver.vehicle.exaggeration import towed_by
from ..host.graphs import Graph
from ..host.parts import Part
from ..keys.shot import Shot
from ..rig.contact.shapes import rides_on
from ..scaling import extras
from ..scaling.listing import used_entries
from ..scaling.study import Study
from .added import Additions, store_in, store_of
from .wheels import PER_FRAME, Wheel

NAME = "Flat Tyre"
RIM = 0.78  # of the radius: all within it is rigid
BULGE = 0.55  # how far each wall swells, for the depth that is pressed in
COARSE = 300  # a mesh with fewer vertices is subdivided, or it would have none to flatten


def flatten(study: Study, shot: Shot, wheels: list[Wheel], additions: Additions) -> None:
    entries = used_entries(study.scene)
    cars = {part for part, e in entries.items() if e.type == "SUSPENSION" and e.use_tyres}
    for wheel in (each for each in wheels if each.part in shot.tracks and _is_on(each, cars)):
        table = _table(wheel, shot)
        sizes = wheel.radius, wheel.tyre.width / wheel.baked.rig.scale
        meshes = _meshes(study.scene, wheel.part)
        if not meshes:
            additions.notes.append(
                f"{wheel.part.name!r} has no mesh of its own to flatten: make it a local mesh"
            )
        for each in meshes:
            is_plain = not (wheel.part.bone or each.data.has_custom_normals)  # or shading breaks
            is_coarse = is_plain and len(each.data.vertices) < COARSE
            layout = float(wheel.frames[0]), len(table), *sizes, is_coarse
            make = partial(_flattener, wheel.empty, *layout)
            stamp = repr((NAME, wheel.bake, wheel.tyre.name, layout))
            mesh = store_of(additions.modifier(each, NAME, stamp, make).node_group).data
            mesh.attributes["position"].data.foreach_set("vector", table.ravel())
            mesh.update()


def _is_on(wheel: Wheel, cars: set[Part]) -> bool:
    """Or on a trailer of one."""
    mechanism = wheel.baked.motion.mechanism
    names = (name for name, part in wheel.baked.rig.bodies.items() if part in cars)
    return any(wheel.tyre.chassis in (name, *towed_by(mechanism, name)) for name in names)


def _meshes(scene: Any, wheel: Part) -> list[Any]:
    def is_on_wheel(each: Any) -> bool:
        skins = (m.object for m in each.modifiers if m.type == "ARMATURE")
        return rides_on(Part(each), wheel) or bool(wheel.bone and wheel.object in skins)

    meshes = (e for e in scene.objects if e.type == "MESH" and not (e.library or extras.kind_of(e)))
    return list(filter(is_on_wheel, meshes))


def _table(wheel: Wheel, shot: Shot) -> Array:
    """For each row the road's normal, and the centre's height, the tread's growth and the depth.

    A model is drawn as it stands under its load, so its tread grows to the unloaded radius first.
    """
    tread, rig, tyre, radius = wheel.tread, wheel.baked.rig, wheel.tyre, wheel.radius
    centre = np.linalg.pinv(rig.rest[tyre.body]) @ (*np.divide(tyre.point, rig.scale), 1.0)
    shown = (shot.tracks[wheel.part](wheel.frames) @ centre)[:, :3]
    rise = np.sum((shown - tread.centre / rig.scale) * tread.normal, axis=1)
    depth = tread.deflection / rig.scale - rise
    nearness = np.clip(1.0 + depth / (0.1 * radius), 0.0, 1.0)
    growth = (tyre.radius / rig.scale - radius) * nearness
    beyond = np.maximum(depth - (1.0 - RIM) * radius - growth, 0.0)  # the rim is never squashed
    height = np.minimum(tread.height / rig.scale + rise + beyond, 3.0 * radius)
    numbers = np.column_stack([height, growth, np.maximum(depth - beyond, 0.0)])
    return np.stack([tread.normal @ wheel.shift[:3, :3].T, numbers], 1).astype(np.float32)


def _flattener(
    tyre: Any, first_frame: float, rows: int, radius: float, width: float, is_coarse: bool
) -> Any:
    """It works in the world, about the tyre's Empty, so a skinned wheel will do too."""
    graph = Graph(f"{tyre.name} Flat")
    node, math, vectors, eased = graph.node, graph.math, graph.vector_math, graph.eased
    mesh = bpy.data.meshes.new(graph.group.name)
    mesh.vertices.add(2 * rows)
    stored = store_in(graph, mesh)
    row = math("MULTIPLY", math("SUBTRACT", graph.frame(), first_frame), PER_FRAME)
    played = graph.player(stored, row, rows, 2)
    normal = vectors("NORMALIZE", played(0))
    height, growth, depth = node("ShaderNodeSeparateXYZ", {0: played(1)})

    hub = node("GeometryNodeObjectInfo", {"Object": tyre})
    own = node("GeometryNodeObjectInfo", {"Object": node("GeometryNodeSelfObject")[0]})["Transform"]
    axle = node("FunctionNodeTransformDirection", {0: (0, 0, 1), 1: hub["Transform"]})[0]
    axle = vectors("NORMALIZE", axle)
    point = node("FunctionNodeTransformPoint", {0: node("GeometryNodeInputPosition")[0], 1: own})[0]
    arm = vectors("SUBTRACT", point, hub["Location"])
    along = vectors("DOT_PRODUCT", arm, axle)
    spoke = vectors("SUBTRACT", arm, vectors("MULTIPLY", axle, along))
    reach, outwards = vectors("LENGTH", spoke), vectors("NORMALIZE", spoke)
    downwards = math("MULTIPLY", vectors("DOT_PRODUCT", outwards, normal), -1.0)

    rubber = eased(reach, RIM * radius, 0.97 * radius)
    grown = math("MULTIPLY", math("MULTIPLY", growth, rubber), eased(downwards, -0.2, 0.85))
    offset = vectors("MULTIPLY", outwards, grown)
    wall = math("MULTIPLY", eased(reach, RIM * radius, 0.9 * radius), eased(downwards, 0.65, 1.0))
    swelling = math("MULTIPLY", math("MULTIPLY", depth, wall), 2.0 * BULGE / width)
    offset = vectors("MULTIPLY_ADD", axle, math("MULTIPLY", swelling, along), offset)
    above = math("ADD", vectors("DOT_PRODUCT", vectors("ADD", arm, offset), normal), height)
    offset = vectors("SUBTRACT", offset, vectors("MULTIPLY", normal, math("MINIMUM", above, 0.0)))

    is_tyre = math(
        "MULTIPLY", math("LESS_THAN", reach, 1.1 * radius), math("COMPARE", along, 0.0, 0.7 * width)
    )
    back = node("FunctionNodeInvertMatrix", {0: own})[0]
    offset = node("FunctionNodeTransformDirection", {0: offset, 1: back})[0]
    geometry = graph.geometry
    if is_coarse:
        geometry = node("GeometryNodeSubdivideMesh", {"Mesh": geometry, "Level": 2})[0]
    inputs = {"Geometry": geometry, "Selection": is_tyre, "Offset": offset}
    return graph.giving(node("GeometryNodeSetPosition", inputs)[0])
