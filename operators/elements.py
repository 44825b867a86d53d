"""Adding springs, couplers and the like to the selection."""

from typing import Any

import bpy

from ..scene.parts import Part, select_only, selected_parts
from .base import Operator

SPRING_HERTZ = 1.5
BUSHING_HERTZ = 5.0


class _Adding(Operator):
    """Subclasses define `add`, and how many parts may be selected."""

    fewest, most, wanted = 1, 1, "one body"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        fits = cls.fewest <= len(selected_parts(context)) <= cls.most
        return None if fits else f"Select {cls.wanted}"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        from .. import api
        from ..scene import suggestions

        made = self.add(api, suggestions, context.scene, selected_parts(context))
        if context.mode == "OBJECT":
            select_only(context, [Part(made)])


class TRUNNION_OT_add_spring(_Adding):
    bl_idname = "trunnion.add_spring"
    bl_label = "Spring"
    bl_description = (
        "Add a spring and damper between two selected parts, or from the 3D cursor to one. "
        "Move its two Empties to place its ends"
    )
    most, wanted = 2, "one or two bodies"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        a, b = [None, *parts][-2:]
        point_a, point_b = (
            suggest.rest_point(scene, p, p.matrix_world.translation if p else scene.cursor.location)
            for p in (a, b)
        )
        stiffness, damping, *_ = suggest.spring_rates(scene, parts, SPRING_HERTZ)
        return api.add_spring(
            a, b, point_a=point_a, point_b=point_b, stiffness=stiffness, damping=damping
        )


class TRUNNION_OT_add_bushing(_Adding):
    bl_idname = "trunnion.add_bushing"
    bl_label = "Bushing"
    bl_description = "Add a rubber mount at the 3D cursor, between two parts or one and the ground"
    most, wanted = 2, "one or two bodies"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        a, b = [None, *parts][-2:]
        names = ("stiffness", "damping", "angular_stiffness", "angular_damping")
        rates = zip(names, suggest.spring_rates(scene, parts, BUSHING_HERTZ), strict=True)
        point = suggest.rest_point(scene, b, scene.cursor.location)
        return api.add_bushing(a, b, point=point, **{name: [rate] * 3 for name, rate in rates})


class TRUNNION_OT_add_coupler(_Adding):
    bl_idname = "trunnion.add_coupler"
    bl_label = "Gears"
    bl_description = "Tie the joints of the selected parts together as gears, a belt or a rack"
    fewest, most, wanted = 2, 100, "two jointed bodies, or their joints"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        joints = suggest.joints_to_couple(scene, parts)
        return api.add_coupler(joints=joints, **suggest.coupling(scene, joints))


class TRUNNION_OT_add_force(_Adding):
    bl_idname = "trunnion.add_force"
    bl_label = "Force"
    bl_description = "Add a force and a torque on the selected body, at the 3D cursor"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        return api.add_force(*parts, point=suggest.rest_point(scene, *parts, scene.cursor.location))


class TRUNNION_OT_add_goal(_Adding):
    bl_idname = "trunnion.add_goal"
    bl_label = "Goal"
    bl_description = "Make the selected body's point at the 3D cursor follow an Empty that you key"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        goal = api.add_goal(*parts, point=suggest.rest_point(scene, *parts, scene.cursor.location))
        return goal.trunnion_goal.target.object


class TRUNNION_OT_add_probe(_Adding):
    bl_idname = "trunnion.add_probe"
    bl_label = "Probe"
    bl_description = "Mark the selected body's point at the 3D cursor, for an exported mechanism"

    def add(self, api: Any, suggest: Any, scene: bpy.types.Scene, parts: list[Part]) -> Any:
        return api.add_probe(*parts, point=suggest.rest_point(scene, *parts, scene.cursor.location))


CLASSES = (
    TRUNNION_OT_add_spring,
    TRUNNION_OT_add_bushing,
    TRUNNION_OT_add_coupler,
    TRUNNION_OT_add_force,
    TRUNNION_OT_add_goal,
    TRUNNION_OT_add_probe,
)
