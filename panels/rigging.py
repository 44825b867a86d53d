"""The buttons that make joints from geometry."""

from typing import Any

import bpy

from .base import Panel


class TRUNNION_PT_rigging(Panel):
    bl_label = "Rigging"
    bl_order = 10

    def fill(self, layout: bpy.types.UILayout, context: Any) -> None:
        column = layout.column(align=True)
        column.operator("trunnion.detect_joints", icon="VIEWZOOM")
        column.operator("trunnion.split_loose_parts", icon="MOD_EXPLODE")

        column = layout.column(align=True)
        column.operator_menu_enum("trunnion.add_joint", "type", icon="PIVOT_CURSOR")
        column.operator("trunnion.add_joint_at_selection", icon="EDITMODE_HLT")
        column.operator("trunnion.mate", icon="SNAP_ON")

        row = layout.row(align=True)
        row.operator("trunnion.add_coil", icon="MOD_SCREW")
        row.operator("trunnion.add_ram", icon="MESH_CYLINDER")

        row = layout.row()
        row.enabled = context.mode in {"OBJECT", "POSE"}
        tool = context.workspace.tools.from_space_view3d_mode(context.mode)
        dragging = bool(tool) and tool.idname == "trunnion.drag_linkage"
        button = row.operator(
            "wm.tool_set_by_id", text="Drag Linkage", icon="VIEW_PAN", depress=dragging
        )
        button.name = "builtin.select_box" if dragging else "trunnion.drag_linkage"


CLASSES = (TRUNNION_PT_rigging,)
