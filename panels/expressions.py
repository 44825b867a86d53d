"""Draws values that an expression can replace."""

from typing import Any

import bpy

from ..scene.host.parts import Part
from ..scene.host.units import metres_per_unit
from ..scene.properties.signals import expression_of
from .base import draw_keyable


def draw_signal(layout: Any, part: Part, path: str, text: str, index: int = -1) -> None:
    """A keyable number, with a button that puts an expression in its place."""
    inner, _, name = path.rpartition(".")
    settings = part.owner.path_resolve(inner)
    value = getattr(settings, name) if index < 0 else getattr(settings, name)[index]
    if settings.bl_rna.properties[name].unit in ("LENGTH", "VELOCITY"):
        value *= metres_per_unit(bpy.context.scene)
    if not draw_expression(layout, part, path, max(index, 0), text):
        row = layout.row(align=True)
        draw_keyable(row, part, path, text=text, index=index)
        expression_button(row, part, path, max(index, 0), value, text="")


def draw_expression(layout: Any, part: Part, path: str, index: int, text: str) -> bool:
    """Over the panel's whole width, if the value has one."""
    if expression := expression_of(part, path, index):
        column = layout.column(align=True)
        column.use_property_split = False
        if text:
            column.label(text=text)
        row = column.row(align=True)
        row.prop(expression, "text", text="")
        expression_button(row, part, path, index, 0.0, text="", depress=True)
    return bool(expression)


def expression_button(
    layout: Any, part: Part, path: str, index: int, value: float, **options: Any
) -> None:
    button = layout.operator("trunnion.toggle_expression", icon="CONSOLE", **options)
    button.object, button.bone, button.path = part.object.name, part.bone, path
    button.index, button.text = index, f"{value:.6g}"
