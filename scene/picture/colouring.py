"""Colours a flexible solid by its true stress or displacement, with a modifier that adds up modes.

The modifier holds a few fields and their weights through the shot, and not each frame's colours.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...solver.measures.deformation import Deformation, condensed, sizes_of
from ...solver.spatial.poses import Array, ValueFunction
from ..host.graphs import Graph
from ..host.modifiers import PICTURE_MARK
from .added import Additions, store_in, store_of

NAME, ATTRIBUTE, LEVEL = "Solid Colours", "Trunnion Colour", "trunnion_level"
PER_FRAME = 4
ERROR = 2e-3  # of the field, that fewer shapes may miss
HOTTEST = 0.995  # of the vertices are within the scale: a sharp corner's stress has no limit
RAMP = (
    (0.02, 0.04, 0.45, 1.0),
    (0.0, 0.4, 0.8, 1.0),
    (0.03, 0.6, 0.1, 1.0),
    (0.95, 0.7, 0.0, 1.0),
    (0.8, 0.02, 0.02, 1.0),
)


@dataclass(frozen=True, eq=False)
class Field:
    weights: Array  # (rows, shapes)
    shapes: Array  # (shapes, vertices, components)
    peak: float


def field_of(deformation: Deformation, kind: str, true: ValueFunction, whole: Array) -> Field:
    frames = np.linspace(whole[0], whole[-1], (len(whole) - 1) * PER_FRAME + 1)
    field = deformation.stresses if kind == "STRESS" else deformation.deflections
    weights, shapes = condensed(true(frames), field, ERROR)
    peaks = np.max([each.max(axis=0) for each in sizes_of(weights[::PER_FRAME], shapes)], axis=0)
    return Field(weights, shapes, float(np.quantile(peaks, HOTTEST if kind == "STRESS" else 1.0)))


def colour(
    each: Any, field: Field, limit: float, first_frame: float, stamp: str, additions: Additions
) -> None:
    if ATTRIBUTE not in each.data.color_attributes:  # so that Solid view can show it too
        each.data.color_attributes.new(ATTRIBUTE, "FLOAT_COLOR", "POINT")
        each.data.color_attributes.active_color_name = ATTRIBUTE
    # Nodes are slow to add, so a new motion gets only new numbers where it can.
    rows, rank = field.weights.shape
    form = rows, rank, -(-field.shapes.shape[2] // 3), first_frame
    make = partial(_colourer, each.name, *form)
    mesh = store_of(additions.modifier(each, NAME, repr((NAME, form)), make).node_group).data
    if mesh.get(PICTURE_MARK) != (stamp := repr((stamp, limit))):
        _fill(mesh, field, limit)
        mesh[PICTURE_MARK] = stamp


def uncolour(each: Any) -> None:
    if each.mode != "EDIT" and (found := each.data.color_attributes.get(ATTRIBUTE)):
        each.data.color_attributes.remove(found)


def _fill(mesh: Any, field: Field, limit: float) -> None:
    shapes = np.pad(field.shapes / limit, ((0, 0), (0, 0), (0, -field.shapes.shape[2] % 3)))
    mesh.clear_geometry()
    mesh.vertices.add(max(field.weights.size, shapes.shape[1]))
    _put(mesh.attributes["position"], np.repeat(field.weights, 3))
    for index, half in np.ndindex(len(shapes), shapes.shape[2] // 3):
        attribute = mesh.attributes.new(_label(index, half), "FLOAT_VECTOR", "POINT")
        _put(attribute, shapes[index, :, 3 * half : 3 * half + 3])
    mesh.update()


def _label(index: int, half: int) -> str:
    return f"shape {index} {half}"


def _colourer(name: str, rows: int, rank: int, halves: int, first_frame: float) -> Any:
    graph = Graph(f"{name} Colours")
    node, math, vectors = graph.node, graph.math, graph.vector_math
    stored = store_in(graph, bpy.data.meshes.new(graph.group.name))
    row = math("MULTIPLY", math("SUBTRACT", graph.frame(), first_frame), PER_FRAME)
    index, position = node("GeometryNodeInputIndex")[0], node("GeometryNodeInputPosition")[0]

    # Each shape needs few nodes of its own, as the time to add them goes with their number squared.
    played = graph.player(stored, row, rows, rank)(index)
    weights = node("GeometryNodePoints", {"Count": rank, "Position": played})[0]
    sums = [(0.0, 0.0, 0.0)] * halves
    for shape in range(rank):
        weight = graph.vector_at(weights, position, shape)
        for half in range(halves):
            label = _label(shape, half)
            value = node("GeometryNodeInputNamedAttribute", {0: label}, data_type="FLOAT_VECTOR")[0]
            sums[half] = vectors("MULTIPLY_ADD", value, weight, sums[half])
    sums = [graph.vector_at(stored, each, index) for each in sums]
    squares = [vectors("DOT_PRODUCT", each, each) for each in sums]
    level = math("SQRT", math("ADD", *squares, *[0.0] * (2 - halves)))
    ramp = node("ShaderNodeValToRGB", {0: level})
    _set_ramp(ramp[0].node.color_ramp)
    geometry = graph.geometry
    for label, value, kind in ((ATTRIBUTE, ramp[0], "FLOAT_COLOR"), (LEVEL, level, "FLOAT")):
        inputs = {"Geometry": geometry, "Name": label, "Value": value}
        geometry = node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]
    painted = {"Geometry": geometry, "Material": material(is_lit=True)}
    return graph.giving(node("GeometryNodeSetMaterial", painted)[0])


def _put(attribute: Any, values: Array) -> None:
    padded = np.zeros(3 * len(attribute.data), dtype=np.float32)
    padded[: values.size] = values.ravel()
    attribute.data.foreach_set("vector", padded)


def _set_ramp(ramp: Any) -> None:
    for index in range(1, len(RAMP) - 1):
        ramp.elements.new(index / (len(RAMP) - 1))
    for element, value in zip(ramp.elements, RAMP, strict=True):
        element.color = value


def material(is_lit: bool) -> Any:
    """It ramps the level at each pixel. The file's own is used, so that edits last."""
    name = "Trunnion Colours" if is_lit else "Trunnion Legend"
    found: Any = bpy.data.materials.get(name)
    if found is None:
        found = bpy.data.materials.new(name)
        if found.node_tree is None:
            found.use_nodes = True
        tree = found.node_tree
        shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        level, ramp = tree.nodes.new("ShaderNodeAttribute"), tree.nodes.new("ShaderNodeValToRGB")
        level.attribute_name, level.location, ramp.location = LEVEL, (-600, 200), (-350, 200)
        _set_ramp(ramp.color_ramp)
        tree.links.new(level.outputs[2], ramp.inputs[0])
        shader.inputs["Base Color"].default_value = (0.0, 0.0, 0.0, 1.0)
        for socket in ("Emission Color", "Base Color")[: 1 + is_lit]:
            tree.links.new(ramp.outputs[0], shader.inputs[socket])
        shader.inputs["Emission Strength"].default_value = 0.25 if is_lit else 1.0
        shader.inputs["Specular IOR Level"].default_value = 0.15 * is_lit
    return found
