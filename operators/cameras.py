"""Cameras that film a vehicle."""

from typing import Any

import bpy

from ..scene.properties import fields
from ..scene.properties.cameras import KINDS
from ..scene.tools.vehicles.active import chassis_in
from .base import Operator

SIDES = (("LEFT", "Left", "On the car's left"), ("RIGHT", "Right", "On the car's right"))


class TRUNNION_OT_add_camera(Operator):
    bl_idname = "trunnion.add_camera"
    bl_label = "Add Car Camera"
    bl_description = "Film the car with a camera that is steady against its enlarged motion"

    kind: fields.choice("Kind", "Where the camera is", KINDS)
    side: fields.choice("Side", "Of the car", SIDES)
    rear: fields.switch("Rear Wheel", "A wheel-arch camera is by a rear wheel, not a front one")
    distance: fields.number("Distance", "1 suits the car", default=1, min=0.2, max=20, soft_max=4)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        tip = next(each[2] for each in KINDS if each[0] == properties.kind)
        return f"Add a camera that is steady against the enlarged motion. {tip}"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if chassis_in(context) else "Make a car, and select it"

    def run(self, context: Any) -> None:
        from .. import api

        scene = context.scene
        is_chosen = scene.frame_start < scene.frame_current <= scene.frame_end
        api.add_camera(
            chassis_in(context).owner,
            self.kind,
            side=self.side,
            rear=self.rear,
            distance=self.distance,
            frame=scene.frame_current if is_chosen else None,
        )
        if view := getattr(context.space_data, "region_3d", None):
            view.view_perspective = "CAMERA"


CLASSES = (TRUNNION_OT_add_camera,)
