"""Terrain: evaluated meshes, or flat ground at the height of its Empty."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ....solver.elements.terrain.element import Terrain
from ....solver.spatial.values import Mesh
from ...host import memory
from ...host.arrays import column, joined
from ...host.parts import Part
from ...shapes.mass.shapes import has_shape, made_of, needs_evaluating
from ...shapes.meshes import evaluated_meshes
from ...shapes.sources import sources_of
from ..builder import Builder
from ..reader import Reader, refuse, tidy


def key(name: str) -> str:
    """Under which a Builder knows the terrain's Empty."""
    return f"terrain: {name}"


def read(part: Part, reader: Reader) -> Terrain:
    settings = part.owner.trunnion_terrain
    objects = [row.object for row in settings.sources]
    if not all(each and each.users_scene for each in objects):
        raise refuse(
            part, "one of its meshes is not set, or is no longer in the scene: choose another"
        )
    if settings.collection:
        members = (each for each in settings.collection.all_objects if not Part(each).body)
        objects += filter(has_shape, members)
    for each in objects:
        if Part(each).body:
            raise refuse(part, f"{each.name!r} is on a body, but terrain cannot move")
    is_flat = not (objects or settings.collection)
    return Terrain(
        part.name,
        None if is_flat else mesh_of(reader, objects),
        reader.point(part)[2] if is_flat else 0.0,
        "" if settings.roughness == "NONE" else settings.roughness,
        settings.seed,
        tidy(settings.grip),
    )


def mesh_of(reader: Reader, objects: Iterable[Any]) -> Mesh:
    """All in one, in metres. A quick reading trusts earlier ones."""
    meshes = []
    for each in dict.fromkeys(filter(has_shape, objects)):
        placed = ("terrain", reader.rest(Part(each)).tobytes(), made_of(reader.rest, each))
        known = memory.shapes.get(each.session_uid)
        if not (reader.quick and known and known[0] == placed):
            known = memory.shapes[each.session_uid] = placed, [_mesh(reader, each)]
        meshes += known[1]
    return _joined(tuple(meshes), reader.scale)


def _mesh(reader: Reader, each: Any) -> Any:
    """Blender is quick to hand over a mesh's own arrays, but not its triangles."""
    if each.type == "EMPTY":
        return joined([source.mesh for source in sources_of(reader.rest, [each])])
    if needs_evaluating(each) or each.modifiers or not each.data.polygons:
        return evaluated_meshes(reader.scene, [each])[0]
    data, attributes = each.data, each.data.attributes
    content = [
        reader.rest(Part(each)).tobytes(),
        column(attributes["position"].data, "vector", np.float32, 3).tobytes(),
        column(attributes[".corner_vert"].data, "value", np.int32).tobytes(),
        column(data.polygons, "loop_start", np.int32).tobytes(),
    ]
    if not (found := next((mesh for known, mesh in memory.terrains if known == content), None)):
        memory.terrains.append((content, found := evaluated_meshes(reader.scene, [each])[0]))
    return found


# Kept, since a Mesh knows its digest, which is slow to take.
_joined = lru_cache(maxsize=3)(joined)


def write(terrain: Terrain, builder: Builder, objects: Iterable[Any] = ()) -> Any:
    """Its mesh becomes a new object, unless `objects` stand for it."""
    empty = builder.empty(terrain.name, "TERRAIN", (0.0, 0.0, terrain.height))
    settings, objects = empty.trunnion_terrain, list(objects)
    settings.roughness, settings.seed = terrain.roughness or "NONE", terrain.seed
    settings.grip = terrain.grip
    if terrain.mesh and not objects:
        data = bpy.data.meshes.new(f"{terrain.name} Mesh")
        data.from_pydata(terrain.mesh.vertices / builder.scale, [], terrain.mesh.triangles.tolist())
        objects = [builder.new_object(data.name, data)]
    if objects:
        empty.location.xy = objects[0].matrix_world.translation.xy
    for each in objects:
        settings.sources.add().object = each
    builder.parts[key(terrain.name)] = Part(empty)
    return empty
