"""Making the selection touch, or run on a curve."""

import bpy

from ..scene.host.parts import Part, selected_parts
from .base import Operator, select_new


class TRUNNION_OT_add_contact(Operator):
    bl_idname = "trunnion.add_contact"
    bl_label = "Contact"
    bl_description = "Make the selected parts touch one another, or a single one touch the floor"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        is_on_body = any(part.body or part.object.pose for part in selected_parts(context))
        return None if is_on_body else "Select a body, and what it touches"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        owners = [part.owner for part in sorted(selected_parts(context), key=lambda p: not p.body)]
        made = api.add_contact(*(owners if len(owners) <= 2 else (owners, owners)))
        select_new(context, made)


class TRUNNION_OT_add_curve_joint(Operator):
    bl_idname = "trunnion.add_curve_joint"
    bl_label = "On Curve"
    bl_description = (
        "Make the selected body's origin run along the selected curve. "
        "Move the new Empty to choose another point of the body"
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if _curve_and_body(context) else "Select a curve and a body"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api
        from ..scene.animation.sampling import rest_matrix

        curve, body = _curve_and_body(context)
        point = rest_matrix(context.scene, body)[:3, 3].tolist()
        made = api.add_joint("curve", curve.owner, body.owner, point=point)
        select_new(context, made)


def _curve_and_body(context: bpy.types.Context) -> list[Part]:
    parts = selected_parts(context)
    if context.mode == "POSE":
        parts += [Part(each) for each in context.selected_objects if each.type == "CURVE"]
    parts.sort(key=lambda part: part.object.type != "CURVE")
    return parts if len(parts) == 2 and parts[0].object.type == "CURVE" and parts[1].body else []


CLASSES = (TRUNNION_OT_add_contact, TRUNNION_OT_add_curve_joint)
