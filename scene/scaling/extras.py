"""The objects that scaling adds to a scene and takes away again: ghosts and the caption."""

from typing import Any

import bpy

from ..animation import actions
from . import vertex_cache

MARK = "trunnion_extra"
COLLECTIONS = {"TAKE": "Take Ghosts", "PICTURE": "Road Picture"}


def kind_of(block: Any) -> str:
    return block.get(MARK, "")


def find(scene: Any, kind: str) -> list[Any]:
    return [each for each in scene.objects if kind_of(each) == kind]


def add(scene: Any, kind: str, name: str, data: Any) -> Any:
    """A new object that only the camera sees, in a collection of its kind."""
    collection = next((each for each in scene.collection.children if kind_of(each) == kind), None)
    if collection is None:
        collection = bpy.data.collections.new(COLLECTIONS.get(kind, f"Scaling {kind.title()}"))
        collection[MARK] = kind
        scene.collection.children.link(collection)
    added = bpy.data.objects.new(name, data)
    added[MARK] = kind
    added.hide_select = True
    added.visible_shadow = added.visible_diffuse = added.visible_glossy = False
    added.display.show_shadows = False
    collection.objects.link(added)
    return added


def remove(scene: Any, kind: str, only: list[Any] | None = None) -> None:
    for each in find(scene, kind) if only is None else only:
        if actions.is_taken(each):
            actions.give_back(each)
        vertex_cache.remove(each)
        bpy.data.batch_remove([each, each.data] if each.data.users == 1 else [each])
    for collection in list(scene.collection.children):
        if kind_of(collection) == kind and not (collection.objects or collection.children):
            bpy.data.collections.remove(collection)


def material(name: str, color: tuple[float, float, float, float]) -> Any:
    """A colour that needs no light. The file's own is used if it has one, so that edits last."""
    found: Any = bpy.data.materials.get(f"Trunnion {name}")
    if found is None:
        found = bpy.data.materials.new(f"Trunnion {name}")
        found.diffuse_color, found.roughness = color, 1.0
        found.surface_render_method = "BLENDED"
        if found.node_tree is None:
            found.use_nodes = True
        shader = next(node for node in found.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = (0.0, 0.0, 0.0, 1.0)
        shader.inputs["Specular IOR Level"].default_value = 0.0
        shader.inputs["Emission Color"].default_value = color
        shader.inputs["Emission Strength"].default_value = 1.0
        shader.inputs["Alpha"].default_value = color[3]
    return found
