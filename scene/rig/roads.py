"""The meshes of a terrain, as they render on the start frame."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...solver.geometry.remembering import by_mesh
from ...solver.spatial.values import Mesh, joined
from ..host import memory
from ..host.arrays import column
from ..host.modifiers import as_rendered, own_modifiers, rendered_settings
from ..host.parts import Part
from ..shapes.changing import held, is_changing
from ..shapes.mass.shapes import has_shape, made_of, needs_evaluating
from ..shapes.meshes import evaluated_meshes
from ..shapes.sources import sources_of
from .reader import Reader


def mesh_of(reader: Reader, objects: Iterable[Any], material: Any = None) -> Mesh:
    """All in one, in metres: every face, or a material's. A quick reading trusts earlier ones."""
    meshes = []
    for each in dict.fromkeys(filter(has_shape, objects)):
        placed = (
            "terrain",
            reader.rest(Part(each)).tobytes(),
            made_of(reader.rest, each),
            [value for _, _, value in rendered_settings(own_modifiers(each))],
            reader.quick and is_changing(reader.animation, each),
        )
        known = memory.shapes.get(each.session_uid)
        if not (known and known[0] == placed):
            known = memory.shapes[each.session_uid] = placed, {}
        which = material and material.session_uid
        if not (reader.quick and which in known[1]):
            known[1][which] = _mesh(reader, each, material)
        meshes.append(known[1][which])
    return _joined(tuple(meshes), reader.scale)


def _mesh(reader: Reader, each: Any, material: Any) -> Any:
    """Blender is quick to hand over a mesh's own arrays, but not its triangles."""
    if material or needs_evaluating(each) or each.modifiers or not each.data.polygons:
        shown = [] if each.library else own_modifiers(each)
        with as_rendered(shown), held(reader.animation, [each], reader.quick):
            sources = sources_of(reader.rest, [each], material)
        bpy.context.view_layer.update()  # now, or it would count as an edit to what was just read
        return joined([source.mesh for source in sources])
    data, attributes = each.data, each.data.attributes
    content = [
        reader.rest(Part(each)).tobytes(),
        column(attributes["position"].data, "vector", np.float32, 3).tobytes(),
        column(attributes[".corner_vert"].data, "value", np.int32).tobytes(),
        column(data.polygons, "loop_start", np.int32).tobytes(),
    ]
    known = memory.terrains.get(each.session_uid)
    if not (known and known[0] == content):
        for deleted in memory.terrains.keys() - {one.session_uid for one in bpy.data.objects}:
            del memory.terrains[deleted]
        mesh = evaluated_meshes(reader.scene, [each])[0]
        known = memory.terrains[each.session_uid] = content, mesh
    return known[1]


# Kept, since a Mesh knows its digest, which is slow to take.
_joined = by_mesh(joined)
