"""Puts a terrain's roughness on its meshes: a modifier shows a finer copy in the place of each."""

from collections import defaultdict
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...solver.spatial.poses import Array, placed_points
from ...solver.vehicle.bumps import FINEST, Bumpy, bumpy
from ...solver.vehicle.treads import tread_of
from ..animation.sampling import rest_matrix
from ..animation.stepping import revealed
from ..host.arrays import column
from ..host.graphs import Graph
from ..host.modifiers import as_rendered, own_modifiers, without_picture
from ..host.parts import Part
from ..rig.elements.terrain import roads_of
from ..shapes.meshes import world_mesh
from ..shapes.sources import has_instances
from .added import Additions, material, new_mesh, store_in, store_of
from .wheels import Wheel

NAME = "Road Roughness"
MARGIN = 60.0  # m of ground around the tracks, where a terrain has no mesh
RATE = 60  # places a second, along the tracks
CREASE = np.radians(35.0)
COARSENESS = "trunnion_longest_edge"
# Of the attributes that are carried over: the name of a value, its width and its type.
LAYERS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def roughen(wheels: list[Wheel], additions: Additions) -> None:
    carried: dict[Any, list[Wheel]] = defaultdict(list)  # by a road, or by a flat terrain's Empty
    for wheel in wheels:
        if not (wheel.terrain and wheel.terrain.trunnion_terrain.show_roughness):
            continue
        if not _waves(wheel):
            additions.notes.append(
                f"{wheel.terrain.name!r} was baked with no Roughness to show: choose one, and bake"
            )
            continue
        for each in roads_of(wheel.terrain.trunnion_terrain) or [wheel.terrain]:
            carried[each].append(wheel)
    terrains = {each.terrain for each in wheels if carried and each.terrain}
    roads = {each: set(roads_of(each.trunnion_terrain)) for each in terrains}
    for road, own in carried.items():
        on_it = (each for each in wheels if road in roads.get(each.terrain, ()))
        if len({(_waves(each), each.baked.rig.scale) for each in on_it}) > 1:
            additions.notes.append(
                f"Vehicles feel different bumps on {road.name!r}, which shows those of"
                f" {own[0].terrain.name!r}: give them one terrain"
            )
        stamp = repr((NAME, road.name, sorted({each.bake for each in own})))
        if road == own[0].terrain:
            ground = additions.object(f"{road.name} Ground", stamp, partial(_ground, own))
            ground.visible_shadow = ground.visible_diffuse = ground.visible_glossy = True
            additions.notes += _coarseness(road, ground.data)
        elif road.type in {"MESH", "CURVE"} and not road.library and road.mode != "EDIT":
            make = partial(_replacer, additions.scene, road, own)
            group = additions.modifier(road, NAME, stamp, make).node_group
            if has_instances(road) and not len(store_of(group).data.polygons):
                additions.notes.append(
                    f"{road.name!r} is made of instances, which show no roughness: realize them"
                )
            additions.notes += _coarseness(road, group)
        else:
            additions.notes.append(
                f"{road.name!r} cannot show roughness: use a local mesh or curve, in Object Mode"
            )


def _coarseness(road: Any, made: Any) -> list[str]:
    if (longest := made[COARSENESS]) < 2.0 * FINEST:
        return []
    return [f"The drive on {road.name!r} is too long to show bumps under {2 * longest:.1f} m long"]


def _waves(wheel: Wheel) -> Any:
    return next(iter(wheel.road.surfaces.values())).waves


def _tracks(wheels: list[Wheel]) -> Array:
    """Of the whole motion, so that they do not depend on Time Scale."""
    ends = {each.baked.motion: each.baked.motion.end for each in wheels}
    samples = {m: m.at(np.linspace(0.0, end, 2 + int(RATE * end))) for m, end in ends.items()}
    return np.vstack([tread_of(e.tyre, e.road, samples[e.baked.motion]).foot for e in wheels])


def _ground(wheels: list[Wheel]) -> Any:
    tracks, height = _tracks(wheels), next(iter(wheels[0].road.surfaces.values())).height
    (x0, y0, _), (x1, y1, _) = tracks.min(axis=0) - MARGIN, tracks.max(axis=0) + MARGIN
    corners = np.array([(x0, y0, height), (x1, y0, height), (x1, y1, height), (x0, y1, height)])
    found = bumpy(corners, np.array([(0, 1, 2), (0, 2, 3)], np.int64), _waves(wheels[0]), tracks)
    mesh = new_mesh(NAME, found.points / wheels[0].baked.rig.scale, found.triangles)
    mesh[COARSENESS] = found.finest
    mesh.materials.append(material("Ground", (0.2, 0.19, 0.18, 1.0)))
    return mesh


def _replacer(scene: Any, road: Any, wheels: list[Wheel]) -> Any:
    X = np.diag([*[wheels[0].baked.rig.scale] * 3, 1.0]) @ rest_matrix(scene, Part(road))
    with revealed(scene, [road]), without_picture([road]), as_rendered(own_modifiers(road)):
        evaluated = road.evaluated_get(bpy.context.evaluated_depsgraph_get())
        data = evaluated.to_mesh()
        smooth, back = world_mesh(data, X), np.linalg.pinv(X)
        found = bumpy(smooth.vertices, smooth.triangles, _waves(wheels[0]), _tracks(wheels))
        points = placed_points(back, found.points)
        mesh = new_mesh(f"{road.name} Rough", points, found.triangles)
        for slot in evaluated.material_slots:
            mesh.materials.append(slot.material and slot.material.original)
        if len(found.triangles):
            _copy_layers(data, mesh, found)
        evaluated.to_mesh_clear()
    mesh.set_sharp_from_angle(angle=CREASE)
    graph = Graph(mesh.name)
    graph.group[COARSENESS] = found.finest
    parts = graph.node("GeometryNodeSeparateComponents", {0: graph.geometry})
    joined = graph.node("GeometryNodeJoinGeometry", {0: store_in(graph, mesh)})[0]
    for each in ("Instances", "Point Cloud", "Volume", *["Curve"] * (road.type == "MESH")):
        graph.group.links.new(parts[each], joined.node.inputs[0])
    return graph.giving(joined)


def _copy_layers(source: Any, mesh: Any, found: Bumpy) -> None:
    """UV maps, colours, materials and the like."""
    triangles = source.loop_triangles
    places = {
        "POINT": column(triangles, "vertices", np.int32, 3),
        "CORNER": column(triangles, "loops", np.int32, 3),
        "FACE": column(triangles, "polygon_index", np.int32),
    }
    for layer in source.attributes:
        is_built_in = layer.name.startswith(".") or layer.name in {"position", "custom_normal"}
        if is_built_in or layer.domain not in places or layer.data_type not in LAYERS:
            continue
        name, width, dtype = LAYERS[layer.data_type]
        values = column(layer.data, name, dtype, width)[places[layer.domain][found.sources]]
        domain = "FACE" if layer.domain == "FACE" else "CORNER"
        values = values if domain == "FACE" else found.shares @ values
        copy = mesh.attributes.new(layer.name, layer.data_type, domain)
        copy.data.foreach_set(name, values.astype(dtype).ravel())
    for layer in (each for each in source.uv_layers if each.active_render):
        mesh.uv_layers.active = mesh.uv_layers[layer.name]
        mesh.uv_layers.active.active_render = True
    if name := source.attributes.default_color_name:
        mesh.attributes.default_color_name = mesh.attributes.active_color_name = name
