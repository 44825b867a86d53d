"""The settings of the active tyre or terrain."""

from typing import Any

import bpy

from ..scene.host.parts import Part, with_role
from ..scene.tools.vehicles.listing import objects_of
from .base import ElementPanel, draw_reference, row_button


class TRUNNION_PT_tyre(ElementPanel):
    bl_label, role = "Tyre", "TYRE"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Wheel")
        draw_reference(layout, settings.chassis, "Chassis", "Ground")
        layout.prop(settings, "terrain", placeholder="Flat")
        for name in ("radius", "width", "grip"):
            layout.prop(settings, name)
        layout.prop(settings, "rolling_resistance", text="Rolling Drag")
        layout.prop(settings, "stiffness", text="Stiffness (N/m)")
        layout.prop(settings, "damping", text="Damping (Ns/m)")


class TRUNNION_PT_tyre_slip(ElementPanel):
    bl_label, role = "Magic Formula", "TYRE"
    bl_parent_id = "TRUNNION_PT_tyre"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        for name in ("longitudinal", "cornering", "camber"):
            layout.prop(settings, f"{name}_stiffness")
        layout.prop(settings, "shape")
        layout.prop(settings, "curvature")
        layout.prop(settings, "relaxation_length", text="Relaxation")
        layout.prop(settings, "trail")
        layout.prop(settings, "load_sensitivity")
        layout.prop(settings, "rated_load", text="Rated Load (N)")


def _draw_objects(layout: Any, settings: Any, field: str, adding: str) -> None:
    for index, each in enumerate(getattr(settings, field)):
        row = layout.row(align=True)
        row.prop(each, "object")
        row_button(row, settings, field, index)
    row_button(layout, settings, field, text=adding)


class TRUNNION_PT_terrain(ElementPanel):
    bl_label, role = "Terrain", "TERRAIN"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        _draw_objects(layout, settings, "sources", "Add Mesh")
        layout.prop(settings, "collection")
        if not (settings.sources or settings.collection):
            layout.label(text="Flat, at this Empty's height", icon="INFO")
        else:
            layout.prop(settings, "use_floor")
        for name in ("roughness", "seed", "show_roughness", "show_marks", "grip"):
            layout.prop(settings, name)
        slots = (
            slot for each in objects_of(Part(settings.id_data)) for slot in each.material_slots
        )
        column = layout.column(align=True)
        for material in dict.fromkeys(slot.material for slot in slots if slot.material):
            column.prop(material, "trunnion_grip", text=material.name)


class TRUNNION_PT_terrain_walls(ElementPanel):
    bl_label, role = "Walls", "TERRAIN"
    bl_parent_id = "TRUNNION_PT_terrain"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        _draw_objects(layout, settings, "walls", "Add Wall")


class TRUNNION_PT_material_grip(bpy.types.Panel):
    bl_label = "Tyre Grip"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "material"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(getattr(context, "material", None) and with_role(context.scene, "TERRAIN"))

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(context.material, "trunnion_grip")


CLASSES = (
    TRUNNION_PT_tyre,
    TRUNNION_PT_tyre_slip,
    TRUNNION_PT_terrain,
    TRUNNION_PT_terrain_walls,
    TRUNNION_PT_material_grip,
)
