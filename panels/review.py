"""The proposals of Detect Joints, and the clashes of a bake."""

from typing import Any

import bpy

from .base import Panel, draw_text
from .status import counted

GEARS = {"GEAR", "INTERNAL_GEAR", "BEVEL", "WORM"}


class TRUNNION_UL_proposals(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
    ) -> None:
        layout.use_property_split = False
        row = layout.split(factor=0.74, align=True)
        left = row.row(align=True)
        left.prop(item, "use", text="")
        left.label(text=item.name, icon="QUESTION" if item.is_doubtful else "NONE")
        row.prop(item, "type", text="", emboss=False)

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        wanted = self.filter_name.lower()
        return [
            self.bitflag_filter_item
            * (
                wanted in row.name.lower()
                and (data.show_fixed or row.is_doubtful or row.type != "FIXED" or n == data.active)
            )
            for n, row in enumerate(data.rows)
        ], []


class TRUNNION_PT_review(Panel):
    bl_label = "Proposals"
    bl_order = 2

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.trunnion_review.rows)

    def fill(self, layout: Any, context: Any) -> None:
        settings = context.scene.trunnion_review
        freedoms = counted(settings.freedoms, "degree of freedom", "degrees of freedom")
        draw_text(layout, context, f"{counted(settings.groups, 'rigid group')}, {freedoms}", "INFO")
        layout.template_list(
            "TRUNNION_UL_proposals", "", settings, "rows", settings, "active", rows=6
        )
        if 0 <= settings.active < len(settings.rows):
            row = settings.rows[settings.active]
            about = f"{row.name}: {row.reason}" + ". It is the likely input" * row.is_input
            draw_text(layout, context, about)
            if row.type in GEARS:
                teeth = layout.row(align=True)
                teeth.prop(row, "sizes", index=0, text="Teeth")
                teeth.prop(row, "sizes", index=1, text="")
        buttons = layout.row(align=True)
        buttons.use_property_split = False
        buttons.prop(settings, "show_fixed", toggle=True, icon="HIDE_OFF")
        buttons.operator("trunnion.merge_groups")
        buttons.operator("trunnion.split_group")
        layout.prop(settings, "ground")
        layout.prop(settings, "size")
        if abs(settings.size / settings.length - 1e-3) < 1e-6:
            draw_text(layout, context, "It seems to be drawn in millimetres")
        buttons = layout.row(align=True)
        buttons.scale_y = 1.4
        buttons.operator("trunnion.add_proposals", icon="CHECKMARK")
        buttons.operator("trunnion.discard_proposals")


class TRUNNION_UL_clashes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
    ) -> None:
        row = layout.split(factor=0.7)
        row.label(text=item.name)
        row.label(text=f"{1e3 * item.depth:.3g} mm")


class TRUNNION_PT_clashes(Panel):
    bl_label = "Clashes"
    bl_parent_id = "TRUNNION_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        settings = context.scene.trunnion_review
        layout.operator("trunnion.find_clashes", icon="SELECT_INTERSECT")
        if settings.clashes:
            layout.template_list(
                "TRUNNION_UL_clashes", "", settings, "clashes", settings, "clash", rows=3
            )
        if 0 <= settings.clash < len(settings.clashes):
            draw_text(layout, context, f"Frames {settings.clashes[settings.clash].frames}")


CLASSES = (TRUNNION_UL_proposals, TRUNNION_PT_review, TRUNNION_UL_clashes, TRUNNION_PT_clashes)
