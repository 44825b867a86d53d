"""Objects that help to model a part, and are no part of it."""

from collections.abc import Collection, Iterator
from typing import Any

import bpy

from ..host import curves


def without_helpers(objects: Collection[Any]) -> list[Any]:
    """Of the objects that make one part. If none of them renders, that tells nothing."""
    cutters = cutters_in(objects)
    solid = [each for each in objects if _is_body(each) or each not in cutters]
    if len(solid) < 2:
        return solid
    hidden = (each for each in bpy.data.collections if each.hide_render)
    off = {inner for each in hidden for inner in (each, *each.children_recursive)}
    seen = {each for each in solid if _renders(each, off)}
    return [each for each in solid if _is_body(each) or each in seen or not seen]


def cutters_in(objects: Collection[Any]) -> set[Any]:
    """Those that Boolean modifiers of the others use, or that are drawn as cutters are."""
    drawn = {each for each in objects if each.display_type in {"WIRE", "BOUNDS"}}
    return drawn.union(*map(_operands, objects))


def _is_body(each: Any) -> bool:
    return each.trunnion_role == "BODY"


def _operands(each: Any) -> Iterator[Any]:
    for modifier in (m for m in each.modifiers if m.type == "BOOLEAN" and m.show_viewport):
        if modifier.operand_type == "OBJECT":
            yield modifier.object
        elif modifier.collection:
            yield from (other for other in modifier.collection.all_objects if other != each)


def _renders(each: Any, off: set[Any]) -> bool:
    if each.parent and each.parent.instance_type in {"VERTS", "FACES"}:
        return False  # only its instances do
    is_hidden = each.hide_render and not curves.find_curve(each, "hide_render")
    return not (is_hidden or (off and off.issuperset(each.users_collection)))
