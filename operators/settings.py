"""Small buttons inside the panels."""

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..scene.host.parts import scene_parts, select_only
from ..scene.session import status
from ..solver.errors import TrunnionError, listed
from .base import Operator, setting_at

INTERNAL: Any = {"UNDO", "INTERNAL"}


class TRUNNION_OT_key_value(Operator):
    bl_idname = "trunnion.key_value"
    bl_label = "Keyframe"
    bl_description = "Insert or remove a keyframe for this value on the current frame"
    bl_options = INTERNAL

    object: StringProperty(description="The object's name")
    path: StringProperty(description="The value's data path")
    index: IntProperty(description="The component of a vector, or -1 for all", default=-1)
    remove: BoolProperty(description="Remove the keyframe instead of inserting it")

    def run(self, context: bpy.types.Context) -> None:
        owner: Any = context.scene.objects.get(self.object)
        setting_at(owner, self.path)
        try:
            change = owner.keyframe_delete if self.remove else owner.keyframe_insert
            change(self.path, index=self.index)
        except (RuntimeError, TypeError):
            raise TrunnionError(
                f"Cannot change the keys of {self.path!r} on {owner.name!r}"
            ) from None


class TRUNNION_OT_edit_rows(Operator):
    bl_idname = "trunnion.edit_rows"
    bl_label = "Add or Remove"
    bl_description = "Add a row to this list, or remove this one"
    bl_options = INTERNAL

    path: StringProperty(description="The list's data path on the active object")
    remove: IntProperty(description="The row to remove, or -1 to add one", default=-1)

    def run(self, context: bpy.types.Context) -> None:
        rows = setting_at(context.active_object, self.path)
        if not hasattr(rows, "add") or self.remove >= len(rows):
            raise TrunnionError(f"{self.path!r} is not a list with such a row")
        if self.remove >= 0:
            rows.remove(self.remove)
        elif hasattr(row := rows.add(), "x") and len(rows) > 1:
            row.x, row.y = rows[-2].x + 0.01, rows[-2].y  # a curve needs distinct points
        context.active_object.update_tag()  # Blender does not report a change to a list


class TRUNNION_OT_select_parts(Operator):
    bl_idname = "trunnion.select_parts"
    bl_label = "Select"
    bl_description = "Select what this is about"
    bl_options = INTERNAL

    names: StringProperty(description="The parts' names, as a JSON list")

    def run(self, context: bpy.types.Context) -> None:
        try:
            names = [str(name) for name in json.loads(self.names)]
        except (TypeError, ValueError):
            raise TrunnionError(f"Expected a JSON list of names, not {self.names!r}") from None
        by_name = {part.name: part for part in scene_parts(context.scene)}
        parts = [by_name[name] for name in names if name in by_name]
        if not any(part.object.visible_get() for part in parts):
            raise TrunnionError(f"Cannot select {listed(names)}: it is hidden, or has gone")
        select_only(context, parts)


class TRUNNION_OT_check(Operator):
    bl_idname = "trunnion.check"
    bl_label = "Check"
    bl_description = "Count the degrees of freedom and look for problems now"
    bl_options = {"REGISTER"}

    def run(self, context: bpy.types.Context) -> None:
        self.warn(message for message, _ in status.refresh(context.scene, thorough=True).problems)


CLASSES = (
    TRUNNION_OT_key_value,
    TRUNNION_OT_edit_rows,
    TRUNNION_OT_select_parts,
    TRUNNION_OT_check,
)
