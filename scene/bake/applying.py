"""Puts back the Empties of a rig that Apply Transforms has sent to the origin.

A mesh takes an applied transform into its vertices, and stays where it is. An Empty cannot, so
Select All and Apply would pile up every joint in one place.
"""

from typing import Any

import bpy
from mathutils import Matrix

from ..host import memory


def watch(layer: Any) -> None:
    """Notes where the selected Empties are. Apply acts on no others."""
    found = (each for each in layer.objects.selected if each and each.type == "EMPTY")
    memory.selected_empties.clear()
    for each in found:
        if each.trunnion_role and not each.library:
            place = each.matrix_world.copy(), _resets(each), each.empty_display_size
            memory.selected_empties[each.session_uid] = place


def put_back(updated: set[Any]) -> bool:
    """Returns whether there were any. Clearing a transform differs in that it changes no data."""
    if not any(isinstance(each, bpy.types.Mesh | bpy.types.Armature) for each in updated):
        return False
    moved = {}
    for each in updated:
        if known := memory.selected_empties.get(each.session_uid):
            world, resets, size = known
            if _resets(each) > resets:
                moved[each] = each.matrix_world.inverted_safe() @ world, size
    for each, (X, size) in moved.items():
        memory.applied[_state(each)] = X, size
    _move_back(moved)
    return bool(moved)


def put_back_again(scene: Any) -> None:
    """After Undo, whose step was taken before they were put back."""
    found = {each: memory.applied.get(_state(each)) for each in scene.objects if each.trunnion_role}
    _move_back({each: known for each, known in found.items() if known})


def _move_back(moved: dict[Any, tuple[Matrix, float]]) -> None:
    for each, (X, size) in moved.items():
        each.matrix_basis, each.empty_display_size = each.matrix_basis @ X, size
        for child in each.children:  # Blender has kept these in place
            child.matrix_parent_inverse = X.inverted_safe() @ child.matrix_parent_inverse


def _resets(each: Any) -> set[str]:
    """The parts of its transform that do nothing."""
    location, turn, scale = each.matrix_basis.decompose()
    sizes = {"location": location.length, "rotation": turn.angle}
    sizes["scale"] = max(abs(each - 1.0) for each in scale[:])
    return {name for name, size in sizes.items() if size == 0}


def _state(each: Any) -> tuple[Any, ...]:
    return each.session_uid, repr(each.matrix_basis), repr(each.matrix_parent_inverse)
