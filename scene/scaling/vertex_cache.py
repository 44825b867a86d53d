"""Plays vertex positions from a hidden mesh through Geometry Nodes, with no need of the add-on."""

from typing import Any

import bpy
import numpy as np

from ...solver.spatial.poses import Array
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
    groups: Any = bpy.data.node_groups
    group = groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        added = group.nodes.new(kind)
        added.location = 200 * len(group.nodes), -220 * (len(group.nodes) % 3)
        for setting, value in settings.items():
            setattr(added, setting, value)
        for socket, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                group.links.new(value, added.inputs[socket])
            else:
                added.inputs[socket].default_value = value
        return added.outputs

    def math(operation: str, *values: Any, kind: str = "ShaderNodeMath") -> Any:
        return node(kind, dict(enumerate(values)), operation=operation)[0]

    def vector_math(operation: str, *values: Any) -> Any:
        return math(operation, *values, kind="ShaderNodeVectorMath")

    def positions(row: Any) -> Any:
        index = math("MULTIPLY_ADD", row, vertices, node("GeometryNodeInputIndex")[0])
        value = node("GeometryNodeInputPosition")[0]
        inputs = {"Geometry": stored, "Value": value, "Index": index}
        return node("GeometryNodeSampleIndex", inputs, data_type="FLOAT_VECTOR", clamp=True)[0]

    geometry = node("NodeGroupInput")[0]
    stored = node("GeometryNodeObjectInfo", {"Object": store})["Geometry"]
    elapsed = math("SUBTRACT", node("GeometryNodeInputSceneTime")["Frame"], first_frame)
    row = math("MINIMUM", math("MAXIMUM", elapsed, 0.0), frames - 1)
    before, after = positions(math("FLOOR", row)), positions(math("CEIL", row))
    step = vector_math("SUBTRACT", after, before)
    blended = vector_math("MULTIPLY_ADD", step, math("FRACT", row), before)
    # A mesh that has been edited since keeps its true shape, and is not scrambled.
    count = node("GeometryNodeAttributeDomainSize", {"Geometry": geometry})["Point Count"]
    same = math("COMPARE", count, vertices, 0.5)
    inputs = {"Geometry": geometry, "Selection": same, "Position": blended}
    node("NodeGroupOutput", {0: node("GeometryNodeSetPosition", inputs)[0]})
    return group
