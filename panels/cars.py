"""Making a car, checking what was found, driving it and exaggerating its suspension."""

from typing import Any

from ..scene.host.parts import active_part
from ..scene.properties.cameras import KINDS
from ..scene.scaling.listing import is_listed
from ..scene.tools.vehicles.active import car_in, chassis_in, driver_of, terrains_under
from ..scene.tools.vehicles.listing import ROLES, Group, groups_of, size_sentence
from .base import Panel, draw_text
from .driver import draw_driving
from .scaling import draw_suspension

ELEMENTS = {"tyre": "MESH_TORUS", "terrain": "RNDCURVE", "aero": "FORCE_WIND", "driver": "USER"}
# As near to the viewport's colours as Blender's icons come.
SWATCHES = {"BODY": "05", "WHEEL": "02", "CALLIPER": "03", "STRUT": "06", "ROAD": "04"}
SWATCHES |= {"FORK": "07", "TRAILER": "08"}


class TRUNNION_PT_car(Panel):
    bl_label = "Car"
    bl_order = 8

    def fill(self, layout: Any, context: Any) -> None:
        layout.operator("trunnion.make_car", icon="AUTO")
        if not (chassis := chassis_in(context)):
            draw_text(layout, context, "Select the whole model, and any road and curve", "INFO")
            return
        if car := car_in(context):
            draw_text(layout, context, size_sentence(car), "INFO")
            row = layout.row(align=True)
            row.operator("trunnion.change_car", text="Change…", icon="PREFERENCES")
            row.operator("trunnion.remove_car", text="Remove", icon="X")
        driver = driver_of(context.scene, chassis)
        if driver and driver != active_part(context):  # or its own panel shows these
            draw_driving(layout, driver)
        if is_listed(chassis) and chassis.owner.trunnion_scaling.type == "SUSPENSION":
            layout.separator()
            draw_suspension(layout, chassis)
        else:
            layout.operator("trunnion.exaggerate_suspension", icon="FULLSCREEN_ENTER")
        layout.label(text="Add a steady camera:", icon="CAMERA_DATA")
        row = layout.row(align=True)
        for kind, label, _ in KINDS:
            row.operator("trunnion.add_camera", text=label).kind = kind


class TRUNNION_PT_car_road(Panel):
    bl_label = "On the Road"
    bl_parent_id = "TRUNNION_PT_car"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(terrains_under(context.scene, chassis_in(context)))

    def fill(self, layout: Any, context: Any) -> None:
        settings = terrains_under(context.scene, chassis_in(context))[0].trunnion_terrain
        layout.prop(settings, "roughness")
        column = layout.column()
        column.use_property_split = False
        row = column.row()
        row.active = settings.roughness != "NONE"
        row.prop(settings, "show_roughness")
        column.prop(settings, "show_marks")


class TRUNNION_PT_car_parts(Panel):
    bl_label = "What Was Found"
    bl_parent_id = "TRUNNION_PT_car"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(car_in(context))

    def fill(self, layout: Any, context: Any) -> None:
        column = layout.column(align=True)
        for group in groups_of(context.scene, car_in(context)):
            row = column.split(factor=0.42, align=True)
            row.label(text=group.label, icon=f"COLLECTION_COLOR_{SWATCHES[group.role]}")
            row = row.row(align=True)
            row.enabled = bool(group.objects)
            row.operator("trunnion.select_in_car", text=_summary(group)).group = group.label
        layout.operator(
            "trunnion.change_car", text="Flip Front and Rear", icon="ARROW_LEFTRIGHT"
        ).flip = True
        layout.label(text="The selected objects are:")
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for role, label, _ in ROLES:
            grid.operator("trunnion.assign_to_car", text=label).role = role


def _summary(group: Group) -> str:
    if len(group.objects) > 1:
        return f"{len(group.objects)} objects"
    nothing = "Flat ground" if group.role == "ROAD" else "No mesh"
    return group.objects[0].name if group.objects else group.bone or nothing


class TRUNNION_PT_car_elements(Panel):
    bl_label = "For Other Vehicles"
    bl_parent_id = "TRUNNION_PT_car"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind, icon in ELEMENTS.items():
            grid.operator(f"trunnion.add_{kind}", icon=icon)


CLASSES = (TRUNNION_PT_car, TRUNNION_PT_car_road, TRUNNION_PT_car_parts, TRUNNION_PT_car_elements)
