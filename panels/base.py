"""What every panel shares."""

import textwrap
from typing import Any

import bpy

from ..scene.parts import Part


class Panel(bpy.types.Panel):
    """A panel of the Trunnion tab. Subclasses define `fill`, and `bl_order` for their place."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Trunnion"

    def fill(self, layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.fill(self.layout, context)


def draw_text(
    layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: Any = "NONE"
) -> None:
    """A label that wraps to the sidebar's width."""
    width = context.region.width / (context.preferences.system.ui_scale or 1.0)
    column = layout.column(align=True)
    column.scale_y = 0.8
    margin = 60 if icon == "NONE" else 85
    for line in textwrap.wrap(text, max(16, int((width - margin) / 5.8))):
        column.label(text=line, icon=icon)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def draw_reference(layout: bpy.types.UILayout, reference: Any, text: str) -> None:
    """The fields of a `PartReference`: an object and, for an armature, a bone."""
    column = layout.column(align=True)
    column.alert = Part.is_lost(reference)
    column.prop(reference, "object", text=text)
    if reference.object and reference.object.type == "ARMATURE":
        column.prop_search(reference, "bone", reference.object.data, "bones", text="Bone")
