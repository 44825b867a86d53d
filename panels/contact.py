"""The active contact's settings, an object's shape, and letting go."""

from typing import Any

from ..scene.host.parts import SHAPED, Part, active_part
from ..scene.properties.joint import is_joint
from ..scene.properties.release import is_animated_body
from .base import ElementPanel, Panel, draw_optional, draw_reference


def _draw_side(layout: Any, settings: Any, kind: str, prefix: str) -> None:
    if kind == "COLLECTION":
        layout.prop(settings, f"{prefix}collection", text=" ")
    elif kind == "PART":
        reference = getattr(settings, f"{prefix}part")
        draw_reference(layout, reference, " ")
        part = Part.referred(reference)
        if part and part.object.type in SHAPED:
            layout.prop(part.object, "trunnion_shape")


class TRUNNION_PT_contact(ElementPanel):
    bl_label, role = "Contact", "CONTACT"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        column = layout.column()
        column.prop(settings, "between")
        _draw_side(column, settings, settings.between, "")
        column = layout.column()
        column.prop(settings, "against")
        _draw_side(column, settings, settings.against, "other_")
        if settings.against == "FLOOR":
            column.prop(settings, "floor")
        layout.separator()
        layout.prop(settings, "friction")
        draw_optional(layout, settings, "static_friction", "Static")
        column = layout.column(align=True)
        column.active = settings.friction > 0 or settings.use_static_friction
        column.prop(settings, "rolling")
        column.prop(settings, "spinning")
        layout.prop(settings, "bounce")
        draw_optional(layout, settings, "give", "Give")


class TRUNNION_PT_contact_shape(Panel):
    bl_label = "Contact Shape"
    bl_order = 31
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_shaped = context.active_object is not None and context.active_object.type in SHAPED
        return is_shaped and any(each.trunnion_role == "CONTACT" for each in context.scene.objects)

    def fill(self, layout: Any, context: Any) -> None:
        layout.prop(context.active_object, "trunnion_shape")


class TRUNNION_PT_release(Panel):
    bl_label = "Let Go"
    bl_order = 32
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        part = active_part(context)
        if part is None:
            return False
        return is_joint(part) or is_animated_body(part)

    def fill(self, layout: Any, context: Any) -> None:
        part = active_part(context)
        settings = part.owner.trunnion_release
        draw_optional(layout, settings, "frame", "On Frame")
        if is_joint(part):
            draw_optional(layout, settings, "force", "Break at (N)")
            draw_optional(layout, settings, "torque", "Break at (N m)")


CLASSES = (TRUNNION_PT_contact, TRUNNION_PT_contact_shape, TRUNNION_PT_release)
