"""Making a car, driving it, and the settings of its terrain, tyres and air."""

from typing import Any

from ..scene.parts import Part, active_part
from ..scene.scaling.listing import is_listed
from ..scene.vehicles.finding import chassis_in, driver_of
from .base import Panel, draw_reference, draw_text
from .elements import _OfElement, _row_button
from .expressions import draw_signal
from .scaling import draw_suspension

ELEMENTS = {"tyre": "MESH_TORUS", "terrain": "RNDCURVE", "aero": "FORCE_WIND", "driver": "USER"}


class TRUNNION_PT_car(Panel):
    bl_label = "Car"
    bl_order = 40

    def fill(self, layout: Any, context: Any) -> None:
        layout.operator("trunnion.make_car", icon="AUTO")
        if not (chassis := chassis_in(context)):
            draw_text(layout, context, "Select a body, its wheels, and any road and curve", "INFO")
            return
        driver = driver_of(context.scene, chassis)
        if driver and driver != active_part(context):  # or its own panel shows these
            _draw_driving(layout, driver)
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


def _draw_driving(layout: Any, driver: Part) -> None:
    settings = driver.owner.trunnion_driver
    draw_reference(layout, settings.guide, "Follow Keys Of")
    if settings.guide.object:
        return
    layout.prop(settings, "path")
    if not settings.path:
        draw_signal(layout, driver, "trunnion_driver.steer", "Steer")
    layout.prop(settings, "use_speed")
    for name in ("speed",) if settings.use_speed else ("throttle", "brake"):
        draw_signal(layout, driver, f"trunnion_driver.{name}", name.title())


class TRUNNION_PT_driver(_OfElement):
    bl_label, role = "Driver", "DRIVER"

    def fill(self, layout: Any, context: Any) -> None:
        driver = active_part(context)
        settings = driver.owner.trunnion_driver
        draw_reference(layout, settings.body, "Body")
        _draw_driving(layout, driver)
        layout.prop(settings, "start_on_road")


class TRUNNION_PT_driver_wheels(_OfElement):
    bl_label, role = "Drive and Brakes", "DRIVER"
    bl_parent_id = "TRUNNION_PT_driver"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        for name, unit in (("power", "W"), ("traction", "N"), ("braking", "N")):
            layout.prop(settings, name, text=f"{name.title()} ({unit})")
        layout.use_property_split = False
        for index, wheel in enumerate(settings.wheels):
            column = layout.column(align=True)
            column.prop(wheel, "tyre", text="")
            row = column.row(align=True)
            row.prop(wheel, "drive")
            row.prop(wheel, "brake")
            _row_button(row, settings, "wheels", index)
        _row_button(layout, settings, "wheels", text="Add Wheel")


class TRUNNION_PT_driver_steering(_OfElement):
    bl_label, role = "Steering", "DRIVER"
    bl_parent_id = "TRUNNION_PT_driver"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        layout.prop(settings, "wheelbase")
        layout.prop(settings, "lock")
        for index, steering in enumerate(settings.steering):
            column = layout.box().column()
            draw_reference(column, steering.joint, "Joint")
            column.prop(steering, "ratio")
            column.prop(steering, "offset")
            _row_button(column, settings, "steering", index, "Remove")
        _row_button(layout, settings, "steering", text="Add Joint")


class TRUNNION_PT_tyre(_OfElement):
    bl_label, role = "Tyre", "TYRE"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Wheel")
        draw_reference(layout, settings.chassis, "Chassis", "Ground")
        layout.prop(settings, "terrain", placeholder="Flat")
        for name in ("radius", "width", "grip", "rolling_resistance"):
            layout.prop(settings, name)
        layout.prop(settings, "stiffness", text="Stiffness (N/m)")
        layout.prop(settings, "damping", text="Damping (N s/m)")


class TRUNNION_PT_tyre_slip(_OfElement):
    bl_label, role = "Magic Formula", "TYRE"
    bl_parent_id = "TRUNNION_PT_tyre"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        for name in ("longitudinal", "cornering", "camber"):
            layout.prop(settings, f"{name}_stiffness")
        for name in ("shape", "curvature", "relaxation_length", "load_sensitivity"):
            layout.prop(settings, name)
        layout.prop(settings, "rated_load", text="Rated Load (N)")


class TRUNNION_PT_terrain(_OfElement):
    bl_label, role = "Terrain", "TERRAIN"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        for index, source in enumerate(settings.sources):
            row = layout.row(align=True)
            row.prop(source, "object")
            _row_button(row, settings, "sources", index)
        _row_button(layout, settings, "sources", text="Add Mesh")
        layout.prop(settings, "collection")
        if not (settings.sources or settings.collection):
            layout.label(text="Flat, at this Empty's height", icon="INFO")
        for name in ("roughness", "seed", "grip"):
            layout.prop(settings, name)


class TRUNNION_PT_aero(_OfElement):
    bl_label, role = "Air", "AERO"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Body")
        layout.prop(settings, "area", text="Area (m²)")
        for name in ("drag", "side", "lift", "density"):
            layout.prop(settings, name)
        for index, text in enumerate(("Wind X", "Y", "Z")):
            draw_signal(layout, Part(settings.id_data), "trunnion_aero.wind", text, index)


CLASSES = (
    TRUNNION_PT_car,
    TRUNNION_PT_car_elements,
    TRUNNION_PT_driver,
    TRUNNION_PT_driver_wheels,
    TRUNNION_PT_driver_steering,
    TRUNNION_PT_tyre,
    TRUNNION_PT_tyre_slip,
    TRUNNION_PT_terrain,
    TRUNNION_PT_aero,
)
