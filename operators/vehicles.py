"""Adding tyres, terrain, air and drivers to any mechanism."""

from typing import Any

import bpy

from ..scene.host.parts import Part, selected_parts, with_role
from ..scene.tools.rigging.linkage import linked_to
from .base import AddElement, Operator, at_cursor, select_new

FORWARD = (0, -1, 0)  # the way that models face in Blender's front view
WHEELBASE = 2.7


class TRUNNION_OT_add_tyre(AddElement):
    bl_idname = "trunnion.add_tyre"
    bl_label = "Tyre"
    bl_description = "Put a tyre on the selected wheel, sized from its mesh"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api

        terrain = next((each.object for each in with_role(scene, "TERRAIN")), None)
        return api.add_tyre(parts[0].body, terrain=terrain)


class TRUNNION_OT_add_driver(AddElement):
    bl_idname = "trunnion.add_driver"
    bl_label = "Driver"
    bl_description = (
        "Give the selected body a driver. Put the 3D cursor on the road between the rear wheels, "
        "and turn the driver's X to the front"
    )

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api

        body, point = parts[0].body, at_cursor(scene, *parts)
        tyres = _tyres_of(scene, body)
        return api.add_driver(body, point=point, forward=FORWARD, wheelbase=WHEELBASE, tyres=tyres)


class TRUNNION_OT_add_terrain(Operator):
    bl_idname = "trunnion.add_terrain"
    bl_label = "Terrain"
    bl_description = "Make the selected meshes a terrain for tyres. With none selected, it is flat"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        meshes = [each for each in selected_parts(context) if not (each.body or each.role)]
        select_new(context, api.add_terrain(meshes))


def _tyres_of(scene: bpy.types.Scene, body: Part) -> list[Any]:
    """Those whose chassis it is, and those with no chassis whose wheels are jointed to it."""
    jointed = linked_to(scene, body) - {None}

    def belongs(tyre: Part) -> bool:
        chassis = Part.referred(tyre.owner.trunnion_tyre.chassis)
        return chassis.body == body if chassis else tyre.body in jointed

    return [each.object for each in with_role(scene, "TYRE") if belongs(each)]


CLASSES = (
    TRUNNION_OT_add_tyre,
    TRUNNION_OT_add_driver,
    TRUNNION_OT_add_terrain,
)
