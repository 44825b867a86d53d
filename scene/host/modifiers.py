"""What a mesh object's modifiers do to its shape."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

CACHE_MARK = "trunnion_vertex_cache"
PICTURE_MARK = "trunnion_picture"
# These only dress a shape, and may do it more finely in a render, so they stay after the cache.
FINISHING = {
    *("SUBSURF", "SOLIDIFY", "BEVEL", "WIREFRAME", "TRIANGULATE", "EDGE_SPLIT", "MIRROR", "ARRAY"),
    *("WEIGHTED_NORMAL", "NORMAL_EDIT", "COLLISION", "PARTICLE_SYSTEM", "DECIMATE", "WELD"),
}
NEED_OWN_MESH = {"MULTIRES", "SOFT_BODY"}  # Blender allows no nodes before these
SIMULATIONS = {"CLOTH", "SOFT_BODY"}
# These move by the scene's clock, whatever their object's keys do.
CLOCKED = {*SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE", "WAVE", "OCEAN"}
# A modifier's settings for the viewport, and their like for a render.
RENDERED = {"show_viewport": "show_render", "levels": "render_levels", "steps": "render_steps"}


def is_cache(modifier: Any) -> bool:
    return modifier.type == "NODES" and CACHE_MARK in (modifier.node_group or ())


def is_picture(modifier: Any) -> bool:
    """Whether it flattens a tyre or roughens a road."""
    return modifier.type == "NODES" and PICTURE_MARK in (modifier.node_group or ())


def is_added(modifier: Any) -> bool:
    """Whether it shows a result, which no reading may take for the user's own shape."""
    return is_cache(modifier) or is_picture(modifier)


def own_modifiers(mesh_object: Any) -> list[Any]:
    return [each for each in mesh_object.modifiers if not is_added(each)]


@contextmanager
def without_picture(objects: Iterable[Any]) -> Iterator[None]:
    found = (m for each in objects if not each.library for m in each.modifiers if is_picture(m))
    shown = [each for each in found if each.show_viewport]
    try:
        for each in shown:
            each.show_viewport = False
        yield
    finally:
        for each in shown:
            each.show_viewport = True


def shaping_modifiers(mesh_object: Any) -> list[Any]:
    """The object's modifiers, as far as the last that may deform it."""
    stack = own_modifiers(mesh_object)
    while stack and (stack[-1].type in FINISHING or not stack[-1].show_viewport):
        stack.pop()
    return stack


def is_modal(mesh_object: Any) -> bool:
    mode = mesh_object.trunnion_scaling.deformation_mode
    if mode == "AUTO":
        return bool(mesh_object.data.shape_keys) and not shaping_modifiers(mesh_object)
    return mode == "MODAL"


def is_clocked(mesh_object: Any) -> bool:
    keys = mesh_object.data.shape_keys
    modifiers = shaping_modifiers(mesh_object)
    return bool(keys and keys.animation_data) or any(each.type in CLOCKED for each in modifiers)


def rendered_settings(modifiers: Sequence[Any]) -> list[tuple[Any, str, Any]]:
    """Each one's settings for the viewport, with the values that a render has for them."""
    return [(m, a, getattr(m, b)) for m in modifiers for a, b in RENDERED.items() if hasattr(m, b)]


@contextmanager
def as_rendered(shown: Sequence[Any], hidden: Sequence[Any] = ()) -> Iterator[None]:
    """Has Blender evaluate these modifiers as a render would."""
    changes = [*((each, "show_viewport", False) for each in hidden), *rendered_settings(shown)]
    if (render := bpy.context.scene.render).use_simplify:
        changes.append((render, "simplify_subdivision", render.simplify_subdivision_render))
    with ExitStack() as undo:
        for struct, name, value in changes:
            if getattr(struct, name) != value:
                undo.callback(setattr, struct, name, getattr(struct, name))
                setattr(struct, name, value)
        yield
