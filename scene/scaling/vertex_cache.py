"""Plays vertex positions from a hidden mesh through Geometry Nodes, with no need of the add-on."""

from typing import Any

import bpy
import numpy as np

from ...solver.spatial.poses import Array
from ..host.graphs import Graph
from ..host.modifiers import CACHE_MARK, is_cache

NAME = "Scaled Deformation"
# Nodes work out a position's index in float32, which counts exactly up to here.
MOST_POSITIONS = 2**24


def caches(mesh_object: Any) -> list[Any]:
    return [modifier for modifier in mesh_object.modifiers if is_cache(modifier)]


def write(mesh_object: Any, points: Array, first_frame: float, place: int) -> None:
    """Shows `points` (frames, vertices, 3) in place of what the first `place` modifiers give."""
    layout = [float(first_frame), *map(float, points.shape[:2])]
    found = caches(mesh_object)
    fits = (
        len(found) == 1
        and mesh_object.modifiers.find(found[0].name) == place
        and found[0].node_group.users == 1
        and list(found[0].node_group[CACHE_MARK]) == layout
        and _store(found[0].node_group)
    )
    if not fits:
        remove(mesh_object)
        _add(mesh_object, layout, place)
    mesh = _store(caches(mesh_object)[0].node_group).data
    mesh.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
    mesh.update()


def remove(mesh_object: Any) -> None:
    for modifier in caches(mesh_object):
        group, store = modifier.node_group, _store(modifier.node_group)
        mesh_object.modifiers.remove(modifier)
        if not group.users:
            bpy.data.batch_remove([group, *((store, store.data) if store else ())])


def _store(group: Any) -> Any:
    sources = [node.inputs["Object"] for node in group.nodes if node.type == "OBJECT_INFO"]
    return sources[0].default_value if sources else None


def _add(mesh_object: Any, layout: list[float], place: int) -> None:
    name = f"{mesh_object.name} {NAME}"
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(int(layout[1] * layout[2]))
    modifier = mesh_object.modifiers.new(NAME, "NODES")
    modifier.node_group = _player(name, bpy.data.objects.new(name, mesh), *layout)
    modifier.node_group[CACHE_MARK] = layout
    mesh_object.modifiers.move(mesh_object.modifiers.find(modifier.name), place)


def _player(name: str, store: Any, first_frame: float, frames: float, vertices: float) -> Any:
    """Nodes that blend the positions of the frames before and after the current one."""
    graph = Graph(name)
    stored = graph.node("GeometryNodeObjectInfo", {"Object": store})["Geometry"]
    row = graph.math("SUBTRACT", graph.frame(), first_frame)
    blended = graph.player(stored, row, frames, vertices)(graph.node("GeometryNodeInputIndex")[0])
    # A mesh that has been edited since keeps its true shape, and is not scrambled.
    sizes = graph.node("GeometryNodeAttributeDomainSize", {"Geometry": graph.geometry})
    same = graph.math("COMPARE", sizes["Point Count"], vertices, 0.5)
    inputs = {"Geometry": graph.geometry, "Selection": same, "Position": blended}
    return graph.giving(graph.node("GeometryNodeSetPosition", inputs)[0])
