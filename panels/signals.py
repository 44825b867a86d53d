"""The scene's variables and tables, and custom forces."""

from typing import Any

import bpy

from ..scene.host.parts import Part
from ..scene.properties.signals import expression_of, variables
from .base import ElementPanel, Panel, row_button, select_button
from .expressions import draw_signal

VALUE = "trunnion_variable.value"


class TRUNNION_PT_signals(Panel):
    bl_label = "Variables and Tables"
    bl_order = 45
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        layout.use_property_split = False
        for each in sorted(variables(context.scene), key=lambda each: each.name):
            settings, part = each.trunnion_variable, Part(each)
            column = layout.column(align=True)
            split = column.split(factor=0.42, align=True)
            name = split.row(align=True)
            select_button(name, [part.name], text="", icon="RESTRICT_SELECT_OFF")
            name.prop(each, "name", text="")
            if settings.use_table:
                split.label(text=f" Table of {len(settings.table.points)} rows")
            else:
                draw_signal(column if expression_of(part, VALUE) else split, part, VALUE, "")
        row = layout.row(align=True)
        row.operator("trunnion.add_variable", icon="ADD")
        row.operator("trunnion.load_table", icon="IMPORT")
        layout.operator("trunnion.import_motion", icon="IMPORT")
        layout.operator("trunnion.add_custom_force", icon="FORCE_FORCE")


class TRUNNION_UL_table(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        for column in "xy":
            layout.prop(item, column, text="", emboss=False)


class TRUNNION_PT_variable(ElementPanel):
    bl_label, role = "Variable", "VARIABLE"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        layout.prop(settings.id_data, "name")
        layout.prop(settings, "use_table")
        if not settings.use_table:
            draw_signal(layout, Part(settings.id_data), VALUE, "Value")
            return
        table, row = settings.table, layout.row()
        row.template_list("TRUNNION_UL_table", "", table, "points", table, "active", rows=4)
        buttons = row.column(align=True)
        row_button(buttons, table, "points")
        if table.points:
            row_button(buttons, table, "points", min(table.active, len(table.points) - 1))
        for name in ("extrapolate", "smooth", *(["noise"] if table.smooth else [])):
            layout.prop(table, name)
        button = layout.operator("trunnion.load_table", icon="IMPORT")
        button.variable = settings.id_data.name
        button.smooth, button.extrapolate = table.smooth, table.extrapolate


CLASSES = (
    TRUNNION_PT_signals,
    TRUNNION_UL_table,
    TRUNNION_PT_variable,
)
