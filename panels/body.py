"""The active body's settings."""

from typing import Any

from ..scene.host.parts import Part, active_part, with_role
from ..scene.properties.release import is_released
from ..scene.session import status
from .base import Panel, draw_optional


def _body(context: Any) -> Any:
    part = active_part(context)
    return part if part and part.role == "BODY" else None


class TRUNNION_PT_body(Panel):
    bl_label = "Body"
    bl_order = 20

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(_body(context))

    def draw_header_preset(self, context: Any) -> None:
        self.layout.operator("trunnion.remove_body", text="", icon="X", emboss=False)

    def fill(self, layout: Any, context: Any) -> None:
        part = _body(context)
        settings = part.owner.trunnion_body
        layout.prop(settings, "animated")
        if settings.animated and not is_released(part):
            return
        layout.prop(settings, "mass_from")
        if settings.mass_from == "DENSITY":
            layout.prop(settings, "material")
            layout.prop(settings, "density", text="Density (kg/m³)")
            found = status.current(context.scene)
            if found and part.name in found.masses:
                row = layout.split(factor=0.4)
                left = row.row()
                left.alignment = "RIGHT"
                left.label(text="Mass")
                row.label(text=f"{float(f'{found.masses[part.name]:.4g}'):,g} kg")
        elif settings.mass_from != "MASSLESS":
            layout.prop(settings, "mass", text="Mass (kg)")
        if not part.bone and settings.is_property_set("scale"):
            layout.prop(settings, "scale")
        tyres = (each.owner.trunnion_tyre for each in with_role(context.scene, "TYRE"))
        if any(Part.referred(each.chassis) == part for each in tyres):
            layout.prop(settings, "solid")
        if part.bone:
            layout.prop(part.owner.trunnion_joint, "to_parent")


class _OfSimulatedBody(Panel):
    bl_parent_id = "TRUNNION_PT_body"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        part = _body(context)
        return bool(part) and not part.owner.trunnion_body.animated


class TRUNNION_PT_body_inertia(_OfSimulatedBody):
    bl_label = "Centre and Inertia"

    def fill(self, layout: Any, context: Any) -> None:
        settings = _body(context).owner.trunnion_body
        draw_optional(layout, settings, "centre", "Set Centre")
        column = layout.column()
        column.active = settings.mass_from in {"DENSITY", "MASS"}
        column.row(heading="Set Inertia").prop(settings, "use_inertia", text="")
        if settings.use_inertia:
            column.prop(settings, "moments")
            column.prop(settings, "products")


class TRUNNION_PT_body_start(_OfSimulatedBody):
    bl_label = "Start"

    def fill(self, layout: Any, context: Any) -> None:
        settings = _body(context).owner.trunnion_body
        draw_optional(layout, settings, "velocity", "Velocity")
        draw_optional(layout, settings, "spin", "Spin (per s)")
        layout.row(heading="Displaced").prop(settings, "use_start", text="")
        if settings.use_start:
            layout.prop(settings, "start_shift")
            layout.prop(settings, "start_turn")


CLASSES = (TRUNNION_PT_body, TRUNNION_PT_body_inertia, TRUNNION_PT_body_start)
