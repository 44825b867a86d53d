"""The Overlays panel, and the drawing that it switches."""

from typing import Any

import bpy

from ..scene.overlay import cars, drawing, plans, review
from .base import Panel

_handlers: list[Any] = []


class TRUNNION_PT_overlay(Panel):
    bl_label = "Overlays"
    bl_order = 70
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Any) -> None:
        self.layout.prop(context.scene.trunnion_overlay, "show", text="")

    def fill(self, layout: bpy.types.UILayout, context: Any) -> None:
        settings = context.scene.trunnion_overlay
        layout.active = settings.show
        column = layout.column(align=True)
        column.use_property_split = False
        for name in ("joints", "limits", "springs", "centres", "cars", "plans"):
            column.prop(settings, name)
        layout.prop(settings, "size")


CLASSES = (TRUNNION_PT_overlay,)


def register() -> None:
    for draw in (cars.draw, plans.draw, review.draw, drawing.draw):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW"))
    _handlers.append(
        bpy.types.SpaceView3D.draw_handler_add(plans.label, (), "WINDOW", "POST_PIXEL")
    )


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
