"""A driver's marks."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ..scene.tools.vehicles.active import chassis_in, driver_of
from ..solver.errors import TrunnionError
from .base import Operator, select_new


def _driver(context: Any, name: str) -> Any:
    if name in context.scene.objects:
        return context.scene.objects[name]
    if (chassis := chassis_in(context)) and (driver := driver_of(context.scene, chassis)):
        return driver.object
    raise TrunnionError("Select the car that the mark is for")


class TRUNNION_OT_add_mark(Operator):
    bl_idname = "trunnion.add_mark"
    bl_label = "Add Mark"
    bl_description = (
        "Have the car reach the 3D cursor on the current frame. Move the new Empty along the path "
        "to change the place"
    )

    driver: StringProperty(description="The driver's Empty", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        scene = context.scene
        if scene.frame_current <= scene.frame_start:
            raise TrunnionError("Go to the frame on which the car is to be at the 3D cursor")
        car = _driver(context, self.driver)
        select_new(context, api.add_mark(car, scene.cursor.location[:], scene.frame_current))


class TRUNNION_OT_remove_mark(Operator):
    bl_idname = "trunnion.remove_mark"
    bl_label = "Remove Mark"
    bl_description = "Take this mark off the driver's list. Its Empty stays in the scene"
    bl_options = {"INTERNAL", "UNDO"}

    driver: StringProperty(description="The driver's Empty")
    index: IntProperty(description="The mark's place in its list")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.remove_mark(_driver(context, self.driver), self.index)


CLASSES = (TRUNNION_OT_add_mark, TRUNNION_OT_remove_mark)
