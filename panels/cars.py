"""Making a car, driving it and exaggerating its suspension."""

from typing import Any

from ..scene.parts import active_part
from ..scene.scaling.listing import is_listed
from ..scene.vehicles.finding import chassis_in, driver_of
from .base import Panel, draw_text
from .scaling import draw_suspension
from .vehicles import draw_driving

ELEMENTS = {"tyre": "MESH_TORUS", "terrain": "RNDCURVE", "aero": "FORCE_WIND", "driver": "USER"}


class TRUNNION_PT_car(Panel):
    bl_label = "Car"
    bl_order = 40
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        layout.operator("trunnion.make_car", icon="AUTO")
        if not (chassis := chassis_in(context)):
            draw_text(layout, context, "Select a body, its wheels, and any road and curve", "INFO")
            return
        driver = driver_of(context.scene, chassis)
        if driver and driver != active_part(context):  # or its own panel shows these
            draw_driving(layout, driver)
        if is_listed(chassis) and chassis.owner.trunnion_scaling.type == "SUSPENSION":
            layout.separator()
            draw_suspension(layout, chassis)
        else:
            layout.operator("trunnion.exaggerate_suspension", icon="FULLSCREEN_ENTER")


class TRUNNION_PT_car_elements(Panel):
    bl_label = "For Other Vehicles"
    bl_parent_id = "TRUNNION_PT_car"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind, icon in ELEMENTS.items():
            grid.operator(f"trunnion.add_{kind}", icon=icon)


CLASSES = (TRUNNION_PT_car, TRUNNION_PT_car_elements)
