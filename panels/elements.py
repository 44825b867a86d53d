"""The settings of the active spring, coupler, bushing, force, Goal or probe."""

from typing import Any

import bpy

from ..scene.host.parts import Part
from ..scene.host.units import metres_per_unit
from .base import (
    ElementPanel,
    draw_optional,
    draw_reference,
    row_button,
    select_button,
    strut_buttons,
)
from .expressions import draw_expression, draw_signal, expression_button

SIZE_LABELS = {"WORM": ("Starts", "Teeth"), "RACK": ("Radius (m)", ""), "BELT": ("Radius",) * 2}


class TRUNNION_PT_spring(ElementPanel):
    bl_label, role = "Spring", "SPRING"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.a, "Body A", "Ground")
        draw_reference(layout, settings.b, "Body B", "Ground")
        layout.prop(settings, "end")
        layout.prop(settings, "stiffness", text="Stiffness (N/m)")
        layout.prop(settings, "damping", text="Damping (Ns/m)")
        layout.prop(settings, "preload", text="Preload (N)")
        draw_optional(layout, settings, "rest_length", "Rest Length")
        strut_buttons(layout)


class TRUNNION_PT_spring_curves(ElementPanel):
    bl_label, role = "Non-Linear", "SPRING"
    bl_parent_id = "TRUNNION_PT_spring"
    bl_options = {"DEFAULT_CLOSED"}

    def fill_settings(self, layout: Any, settings: Any) -> None:
        layout.use_property_split = False
        for curve, text, unit in (
            (settings.curve, "Tension by Extension", "m"),
            (settings.damping_curve, "Tension by Speed", "m/s"),
        ):
            column = layout.column(align=True)
            column.label(text=text)
            for index, point in enumerate(curve.points):
                row = column.row(align=True)
                row.prop(point, "x", text=unit)
                row.prop(point, "y", text="N")
                row_button(row, curve, "points", index)
            row_button(column, curve, "points", text="Add Point")
            if curve.points:
                row = layout.row()
                row.prop(curve, "smooth")
                row.prop(curve, "extrapolate")


class TRUNNION_PT_coupler(ElementPanel):
    bl_label, role = "Coupler", "COUPLER"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        layout.prop(settings, "type")
        is_linear = settings.type == "LINEAR"
        labels = SIZE_LABELS.get(settings.type, ("Teeth or Radius",) * 2)
        for index, row in enumerate(settings.joints if is_linear else settings.joints[:2]):
            column = layout.box().column()
            draw_reference(column, row.joint, "Joint")
            joint = Part.referred(row.joint)
            is_joint = joint and joint.role in {"JOINT", "BODY"}
            if is_joint and len(joint.owner.trunnion_joint.coordinates) > 1:
                column.prop(row, "coordinate")
            if is_linear:
                column.prop(row, "coefficient")
                row_button(column, settings, "joints", index, "Remove")
            elif labels[index]:
                column.prop(row, "size", text=labels[index])
        if is_linear or len(settings.joints) < 2:
            row_button(layout, settings, "joints", text="Add Joint")
        if not is_linear:
            layout.prop(settings, "reverse")
        draw_optional(layout, settings, "stiffness", "Elastic")
        if settings.use_stiffness:
            layout.prop(settings, "damping")


class TRUNNION_PT_bushing(ElementPanel):
    bl_label, role = "Bushing", "BUSHING"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.a, "Body A", "Ground")
        draw_reference(layout, settings.b, "Body B", "Ground")
        for name in ("stiffness", "damping", "angular_stiffness", "angular_damping"):
            layout.prop(settings, name)


class TRUNNION_PT_force(ElementPanel):
    bl_label, role = "Force", "FORCE"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Body")
        for name in ("force", "torque"):
            column = layout.column(align=True)
            for index, axis in enumerate("XYZ"):
                path, text = f"trunnion_force.{name}", f"{name.title()} {axis}"
                draw_signal(column, Part(settings.id_data), path, text, index)
        draw_reference(layout, settings.axes, "Turns With", "Ground")
        draw_reference(layout, settings.reaction, "Reaction On", "Ground")


class TRUNNION_PT_goal(ElementPanel):
    bl_label, role = "Goal", "GOAL"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Body")
        draw_reference(layout, settings.target, "Target")
        part, path = Part(settings.id_data), "trunnion_goal.position"
        point = part.matrix_world.translation * metres_per_unit(bpy.context.scene)
        for index, axis in enumerate("XYZ"):
            if not draw_expression(layout, part, path, index, f"Target {axis} (m)"):
                expression_button(
                    layout, part, path, index, point[index], text=f"{axis} by Expression"
                )


class TRUNNION_PT_probe(ElementPanel):
    bl_label, role = "Probe", "PROBE"

    def fill_settings(self, layout: Any, settings: Any) -> None:
        draw_reference(layout, settings.body, "Body")


class TRUNNION_PT_end(ElementPanel):
    bl_label, role = "End", "END"

    def fill(self, layout: Any, context: Any) -> None:
        for each in context.scene.objects:
            kind = each.trunnion_role.lower()
            if (
                kind in {"spring", "joint"}
                and getattr(each, f"trunnion_{kind}").end == context.object
            ):
                text = f"Select {each.name}"
                select_button(layout, [each.name_full], text=text, icon="RESTRICT_SELECT_OFF")


CLASSES = (
    TRUNNION_PT_spring,
    TRUNNION_PT_spring_curves,
    TRUNNION_PT_coupler,
    TRUNNION_PT_bushing,
    TRUNNION_PT_force,
    TRUNNION_PT_goal,
    TRUNNION_PT_probe,
    TRUNNION_PT_end,
)
