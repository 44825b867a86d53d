"""The Measures panel, and the drawing of plots, trails and arrows."""

from typing import Any

import bpy

from ..scene.overlay import measures as drawing
from ..scene.properties.measures import MOST_SWITCHES
from ..scene.session import measures as live
from .base import Panel, draw_problem, draw_reference, draw_text

_handlers: list[Any] = []


class TRUNNION_UL_measures(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        result = live.result_of(item)
        layout.alert = bool(result and result.problem)
        layout.label(text=item.label, icon="AXIS_SIDE" if item.across else "GRAPH")
        icon = "HIDE_OFF" if item.plot else "HIDE_ON"
        layout.prop(item, "plot", text="", icon=icon, emboss=False)


class TRUNNION_PT_measures(Panel):
    bl_label = "Measures"
    bl_order = 65
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        settings = context.scene.trunnion_measures
        if not settings.entries:
            layout.operator_menu_enum("trunnion.add_measure", "quantity", icon="ADD")
            return
        row = layout.row()
        row.template_list(
            "TRUNNION_UL_measures", "", settings, "entries", settings, "active", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("trunnion.add_measure", "quantity", text="", icon="ADD")
        buttons.operator("trunnion.remove_measure", text="", icon="REMOVE")
        if entry := settings.active_entry:
            _settings(layout, entry)
            _result(layout, context, entry, live.result_of(entry))
        row = layout.row(align=True)
        row.operator("trunnion.export_measures", icon="EXPORT")
        row.operator("trunnion.save_plot", icon="IMAGE_DATA")


def _settings(layout: Any, entry: Any) -> None:
    column = layout.column()
    column.prop(entry, "name", placeholder=entry.label)
    column.prop(entry, "quantity")
    if entry.uses("expression"):
        wide = column.row()
        wide.use_property_split = False
        wide.prop(entry, "expression", text="", icon="CONSOLE")
        column.prop(entry, "unit")
    defaults = {
        "action": "All" if entry.quantity in ("ENERGY", "GAP") else "",
        "base": "World",
        "reference": "Base" if entry.is_turn else "World",
    }
    for name, default in defaults.items():
        if entry.uses(name):
            draw_reference(column, getattr(entry, name), name.title(), default)
    for name in filter(entry.uses, ("coordinate", "report")):
        column.prop(entry, name, placeholder="First")
    switches = column.column(align=True)
    for name in filter(entry.uses, ("moving_frame", "trail", "arrow")):
        switches.prop(entry, name)
    switches.prop(entry, "across")
    if entry.uses("slope"):
        switches.prop(entry, "slope")


def _result(layout: Any, context: Any, entry: Any, result: Any) -> None:
    if result is None:
        layout.label(text="Measuring…")
        return
    if result.problem:
        draw_problem(layout, context, result.problem, [])
        return
    table = layout.box().column(align=True)
    table.use_property_split = False
    series = result.series
    _table_row(table, ("Min", "Max", "RMS")).label(text=series.unit)
    for index, (name, figures) in enumerate(zip(series.columns, result.statistics, strict=True)):
        cell = _table_row(table, [_figure(each, result.statistics) for each in figures])
        text = "size" if name == "magnitude" else name
        if len(series.columns) > 1 and index < MOST_SWITCHES:
            cell.prop(entry, "columns", index=index, text=text)
        else:
            cell.label(text=text)
    for note in series.notes:
        draw_text(layout, context, note, "ERROR")
    row = layout.row(align=True)
    row.operator("trunnion.bake_measure")
    if entry.uses("trail"):
        row.operator("trunnion.make_trail")


def _figure(value: float, among: Any) -> str:
    """What is rounding error beside the other figures shows as zero."""
    if abs(value) <= 1e-7 * abs(among).max():
        return "0"
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e6 else f"{value:.4g}"


def _table_row(table: Any, texts: Any) -> Any:
    """Returns its first cell, which is left to fill."""
    split = table.split(factor=0.27, align=True)
    first, rest = split.row(), split.split(align=True)
    for text in texts:
        cell = rest.row()
        cell.alignment = "RIGHT"
        cell.label(text=text)
    return first


class TRUNNION_PT_plot(Panel):
    bl_label = "Plot"
    bl_parent_id = "TRUNNION_PT_measures"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.trunnion_measures.entries)

    def draw_header(self, context: Any) -> None:
        self.layout.prop(context.scene.trunnion_measures, "show_plot", text="")

    def fill(self, layout: Any, context: Any) -> None:
        settings = context.scene.trunnion_measures
        column = layout.column(align=True)
        column.prop(settings, "plot_width")
        column.prop(settings, "plot_height")
        for name in ("previous", "rate", "arrow_size"):
            layout.prop(settings, name)


CLASSES = (TRUNNION_UL_measures, TRUNNION_PT_measures, TRUNNION_PT_plot)


def register() -> None:
    add = bpy.types.SpaceView3D.draw_handler_add
    _handlers.append(add(drawing.draw_in_space, (), "WINDOW", "POST_VIEW"))
    _handlers.append(add(drawing.draw_plot, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
