"""Adding springs, couplers and the like to the selection."""

from typing import Any

import bpy

from ..scene.host.parts import selected_parts
from .base import AddElement, at_cursor

SPRING_HERTZ = 1.5
BUSHING_HERTZ = 5.0


class TRUNNION_OT_add_spring(AddElement):
    bl_idname = "trunnion.add_spring"
    bl_label = "Spring"
    bl_description = (
        "Add a spring and damper between two selected parts, or from the 3D cursor to one. "
        "Move its two Empties to place its ends"
    )
    most_parts = 2

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api
        from ..scene.tools.suggestions import rest_point, spring_rates

        a, b = [None, *parts][-2:]
        point_a, point_b = (
            rest_point(scene, each, each.matrix_world.translation)
            if each
            else at_cursor(scene, None)
            for each in (a, b)
        )
        stiffness, damping, *_ = spring_rates(scene, list(parts), SPRING_HERTZ)
        return api.add_spring(
            a, b, point_a=point_a, point_b=point_b, stiffness=stiffness, damping=damping
        )


class TRUNNION_OT_add_bushing(AddElement):
    bl_idname = "trunnion.add_bushing"
    bl_label = "Bushing"
    bl_description = "Add a rubber mount at the 3D cursor, between two parts or one and the ground"
    most_parts = 2

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api
        from ..scene.tools.suggestions import spring_rates

        a, b = [None, *parts][-2:]
        names = ("stiffness", "damping", "angular_stiffness", "angular_damping")
        rates = zip(names, spring_rates(scene, list(parts), BUSHING_HERTZ), strict=True)
        point = at_cursor(scene, b)
        triples: dict[str, Any] = {name: [rate] * 3 for name, rate in rates}
        return api.add_bushing(a, b, point=point, **triples)


class TRUNNION_OT_add_coupler(AddElement):
    bl_idname = "trunnion.add_coupler"
    bl_label = "Gears"
    bl_description = "Tie the joints of the selected parts together as gears, a belt or a rack"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        is_enough = sum(bool(part.body or part.role) for part in selected_parts(context)) >= 2
        return None if is_enough else "Select two jointed bodies, or their joints"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api
        from ..scene.tools.suggestions import coupling, joints_to_couple

        joints = joints_to_couple(scene, list(parts))
        return api.add_coupler(joints=[each.owner for each in joints], **coupling(scene, joints))


class TRUNNION_OT_add_force(AddElement):
    bl_idname = "trunnion.add_force"
    bl_label = "Force"
    bl_description = "Add a force and a torque on the selected body, at the 3D cursor"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api

        return api.add_force(*parts, point=at_cursor(scene, *parts))


class TRUNNION_OT_add_goal(AddElement):
    bl_idname = "trunnion.add_goal"
    bl_label = "Goal"
    bl_description = "Make the selected body's point at the 3D cursor follow an Empty that you key"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api

        goal = api.add_goal(*parts, point=at_cursor(scene, *parts))
        return goal.trunnion_goal.target.object


class TRUNNION_OT_add_probe(AddElement):
    bl_idname = "trunnion.add_probe"
    bl_label = "Probe"
    bl_description = "Mark the selected body's point at the 3D cursor, for an exported mechanism"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api

        return api.add_probe(*parts, point=at_cursor(scene, *parts))


CLASSES = (
    TRUNNION_OT_add_spring,
    TRUNNION_OT_add_bushing,
    TRUNNION_OT_add_coupler,
    TRUNNION_OT_add_force,
    TRUNNION_OT_add_goal,
    TRUNNION_OT_add_probe,
)
