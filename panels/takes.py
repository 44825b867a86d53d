"""The list of kept bakes."""

from typing import Any

import bpy

from ..scene.session import status
from .base import Panel


class TRUNNION_UL_takes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        found, row = status.current(context.scene), layout.row(align=True)
        mark = "RADIOBUT_ON" if found and item.identifier in found.takes else "RADIOBUT_OFF"
        row.operator("trunnion.show_take", text="", icon=mark, emboss=False).name = item.name
        row.prop(item, "name", text="", emboss=False)
        row.prop(item, "ghost", text="", icon="GHOST_ENABLED" if item.ghost else "GHOST_DISABLED")
        row.prop(item, "plot", text="", icon="GRAPH" if item.plot else "DOT")


class TRUNNION_PT_takes(Panel):
    bl_label = "Takes"
    bl_parent_id = "TRUNNION_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        if not (listed := context.scene.trunnion_takes).entries:
            layout.operator("trunnion.keep_take", icon="ADD")
            return
        row = layout.row()
        row.template_list("TRUNNION_UL_takes", "", listed, "entries", listed, "active", rows=3)
        buttons = row.column(align=True)
        buttons.operator("trunnion.keep_take", text="", icon="ADD")
        buttons.operator("trunnion.remove_take", text="", icon="REMOVE")
        layout.operator("trunnion.show_take", text="Bring Back Settings").settings = True
        row = layout.row(align=True)
        for format, text in (("GLTF", "All to glTF"), ("FBX", "All to FBX")):
            button = row.operator("trunnion.export_clip", text=text, icon="EXPORT")
            button.format, button.every_take = format, True


CLASSES = (TRUNNION_UL_takes, TRUNNION_PT_takes)
